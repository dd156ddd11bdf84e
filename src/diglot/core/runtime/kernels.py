"""How hot loops are compiled: by Numba, for this processor, cached, and free of the GIL."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash
from numba.core import event

from diglot.core.progress import log

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a module-level function. Indexing is unchecked, and division by zero gives inf."""
    return _compile(function)


def inline_kernel(function: _Function) -> _Function:
    """A `kernel` that is pasted into its callers, for small helpers of inner loops."""
    return _compile(function, forceinline=True)


def bare_kernel(function: _Function) -> _Function:
    """An `inline_kernel` that can make no array, and so counts no references to those it is given.

    Numba counts with atomic instructions, which cost a short inner loop more than its own work.
    """
    return _compile(function, forceinline=True, _nrt=False)


def _compile(function: _Function, **options: bool) -> _Function:
    # Numba renews a cache entry only when the kernel's own file changes, yet the entry holds the
    # code of all that the kernel calls. Entries are filed by name, so the name carries the rest.
    function.__qualname__ += f"_{_imported_sources(function.__module__):016x}"
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        _say_once(
            "No folder for compiled code can be written; set NUMBA_CACHE_DIR to start faster."
        )
    return cast(_Function, compiled)


@cache
def _imported_sources(module: str) -> int:
    """A hash of the diglot modules that `module` takes functions or classes from, at any depth."""
    homes = {getattr(value, "__module__", None) for value in vars(sys.modules[module]).values()}
    digest = xxhash.xxh3_64()
    for home in sorted(h for h in homes if h and h.startswith("diglot.") and h != module):
        digest.update(Path(sys.modules[home].__file__ or "").read_bytes())
        digest.update(_imported_sources(home).to_bytes(8))
    return digest.intdigest()


@cache
def _say_once(message: str) -> None:
    log.info(message)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("diglot."):
            _say_once("Compiling for this processor. Later runs reuse the result.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
