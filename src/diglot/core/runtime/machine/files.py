"""Compiled kernels on the disk: a file for each kernel and signature.

A file's name is a hash of all that goes into its code. One that is damaged is compiled again.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import llvmlite
import numpy as np
from llvmlite import binding as llvm

from diglot.core.cache import cache_folder, read_cached, write_cached
from diglot.core.progress import log
from diglot.core.runtime.machine.fingerprints import fingerprint
from diglot.core.runtime.machine.loading import Code, numba_folder
from diglot.core.runtime.machine.signatures import Signature
from diglot.core.runtime.machine.sources import KernelSource

_COMPILER = "boundary.py", "compiler.py", "intrinsics.py"
_NUMBA_SETTINGS = "BOUNDSCHECK", "CPU_FEATURES", "CPU_NAME", "ENABLE_AVX", "OPT"


def kernel_folder() -> Path:
    if "DIGLOT_CACHE" not in os.environ and (chosen := os.environ.get("NUMBA_CACHE_DIR")):
        return Path(chosen, "diglot")
    return cache_folder("kernels")


class CodeFile:
    def __init__(self, kernel: KernelSource, signature: Signature) -> None:
        self.kernel, self.signature = kernel, signature
        key = fingerprint(kernel, repr(signature), *_classes(signature), _toolchain()).hex()
        self._name = f"{kernel.function.__name__}_{key}"

    @property
    def path(self) -> Path:
        return kernel_folder() / f"{self._name}.kernel"

    def read(self) -> Code | None:
        fields = read_cached(self.path)
        return Code(*fields) if fields else None

    @contextmanager
    def claim(self, *, wait: bool) -> Iterator[bool]:
        """Whether this process may compile it, so that no two do."""
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            is_ours = True
            try:
                stack.enter_context(FileLock(self.path.with_suffix(".lock"), blocking=wait))
            except Timeout:
                is_ours = False
            except OSError:  # then no process can save it either
                pass
            yield is_ours

    def compile(self) -> Code:
        from diglot.core.runtime.machine.compiler import compile_kernel

        code = compile_kernel(self.kernel, self.signature, self._name)
        try:
            write_cached(self.path, tuple(code))
        except OSError:
            say_once(
                "Compiled code cannot be saved. To start faster, make room on the disk, "
                "or set DIGLOT_CACHE to a folder that can be written."
            )
        return code


def _classes(signature: Signature) -> Iterator[type]:
    """Those of its tuples, whose fields the code depends on."""
    if isinstance(signature, list) and signature[0] != "array":
        yield resolve_name(signature[0])
        for item in signature[1:]:
            yield from _classes(item)


@cache
def _toolchain() -> bytes:
    sources = [numba_folder() / "_version.py", *map(Path(__file__).with_name, _COMPILER)]
    versions = sys.implementation.cache_tag, np.__version__, llvmlite.__version__
    settings = [os.environ.get(f"NUMBA_{name}") for name in _NUMBA_SETTINGS]
    processor = [llvm.get_process_triple(), llvm.get_host_cpu_name()]
    with suppress(RuntimeError):  # some systems cannot list them
        processor.append(llvm.get_host_cpu_features().flatten())
    return fingerprint([path.read_bytes() for path in sources], versions, settings, processor)


@cache
def say_once(message: str) -> None:
    log.info(message)
