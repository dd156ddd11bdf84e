"""How hot loops are compiled: by Numba, for this processor, cached, and free of the GIL."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numba.core import event, serialize
from numba.core.caching import CompileResultCacheImpl, NullCache

from diglot.core.drafts import draft_beside
from diglot.core.progress import log
from diglot.core.runtime.fingerprints import fingerprint

_SEAL_BYTES = 16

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
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = _KernelCache(compiled)
    return cast(_Function, compiled)


class _KernelCache(NullCache):  # type: ignore[misc]
    """A file for each signature: a seal, then the machine code. An unfit one is compiled again.

    Numba's own cache misses changes in other modules, runs damaged code, and has an index in which
    two processes can give one file to two signatures. Here the seal is a hash of the kernel's
    fingerprint and the code, and a file is whole when it takes its name, so no lock is needed.
    """

    def __init__(self, compiled: Any) -> None:
        self._kernel = compiled

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(Exception):  # unpickling can raise anything, as for a module that has moved
            content = self._path(signature, context.codegen()).read_bytes()
            seal, code = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
            if seal == self._seal(signature, code):
                return self._numba.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            if self._numba.check_cachable(result):
                code = serialize.dumps(self._numba.reduce(result))
                _write(self._path(signature, result.codegen), self._seal(signature, code) + code)
        except (OSError, RuntimeError):  # the second, if Numba finds no folder to write in
            _say_once(
                "Compiled code cannot be saved. To start faster, make room on the disk, "
                "or set NUMBA_CACHE_DIR to a folder that can be written."
            )

    @cached_property
    def _numba(self) -> Any:
        """Chooses the folder, and turns compiled code into plain data and back."""
        return CompileResultCacheImpl(self._kernel.py_func)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """The name lacks the fingerprint, so that new code takes the place of the old."""
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__
        settings = numba.config.BOUNDSCHECK, numba.config.OPT
        variant = repr((signature, codegen.magic_tuple(), versions, settings)).encode()
        module = self._kernel.__module__.rpartition(".")[2]
        name = f"{module}.{self._kernel.__name__}.{xxhash.xxh3_64_hexdigest(variant)}.kernel"
        return Path(self._numba.locator.get_cache_path(), name)

    def _seal(self, signature: Any, code: bytes) -> bytes:
        return xxhash.xxh3_128_digest(fingerprint(self._kernel, signature) + code)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(path)
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
