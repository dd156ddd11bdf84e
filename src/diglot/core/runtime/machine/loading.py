"""Machine code into a callable, with LLVM's linker and Numba's C helpers, but not Numba itself.

Importing Numba and starting its compiler would take half a second and 90 MB.
"""

import builtins
import ctypes
import math
import pickle
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

from llvmlite import binding as llvm

_ENTRY = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.py_object, ctypes.py_object)
_linking = threading.Lock()


class Code(NamedTuple):
    """An object file, the name of its entry, and the Python objects that the entry uses."""

    name: str
    content: bytes
    constants: tuple[Any, ...]


def load(code: Code, pattern: tuple[Any, ...]) -> Callable[[tuple[Any, ...]], Any]:
    """The entry takes a tuple of arguments, and gives NotImplemented if they do not fit."""
    with _linking:
        return partial(_ENTRY(_address(code.name, code.content)), code.constants, pattern)


def raise_pickled(error: bytes) -> NoReturn:
    kind, arguments, _place = pickle.loads(error)
    raise kind(*arguments or ())


def numba_folder() -> Path:
    spec = find_spec("numba")
    assert spec
    return Path(str(spec.origin)).parent


@cache
def _address(name: str, content: bytes) -> int:
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(content))
    engine.finalize_object()
    return int(engine.get_function_address(name))


@cache
def _engine() -> Any:
    """With the symbols that Numba gives its own code."""
    memory = _extension("numba.core.runtime._nrt_python")
    memory.memsys_use_cpython_allocator()
    for name, address in memory.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
    for name, address in _extension("numba._helperlib").c_helpers.items():
        llvm.add_symbol(f"numba_{name}", address)
        if hasattr(math, name.removesuffix("f")):  # from Python's C library, of several on Windows
            llvm.add_symbol(name, address)
    for name, value in vars(builtins).items():
        if isinstance(value, type) and issubclass(value, BaseException):
            llvm.add_symbol(f"PyExc_{name}", id(value))
    llvm.add_symbol("_Py_NoneStruct", id(None))
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


def _extension(name: str) -> ModuleType:
    """A compiled module, without the packages above it."""
    if name in sys.modules:
        return sys.modules[name]
    spec = PathFinder.find_spec(name, [str(numba_folder().joinpath(*name.split(".")[1:-1]))])
    assert spec
    module = module_from_spec(spec)
    sys.modules.pop(name, None)  # so that Numba, if it loads later, finds it in the usual way
    return module
