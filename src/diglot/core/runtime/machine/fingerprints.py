"""A hash of all that goes into a kernel's machine code.

Numba pastes in the kernels that it calls and the values of the globals that they read, from any
module. The hash follows the same names, so it changes with those and with nothing else.
"""

import sys
from collections.abc import Iterator
from enum import Enum
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import xxhash

from diglot.core.runtime.lanes import Intrinsic
from diglot.core.runtime.machine.sources import KernelSource

_PLAIN = int | float | complex | str | bytes | Enum | np.generic | np.dtype | Intrinsic | None
_LIBRARIES = {"numpy", *sys.stdlib_module_names}


def fingerprint(*values: object) -> bytes:
    """Of kernels, classes and constants. It is the same in every process."""
    return xxhash.xxh3_128_digest(repr(_described(values, {})).encode())


def _described(value: Any, seen: dict[object, int]) -> object:
    """Plain data whose `repr` says what the compiler can see of a value."""
    if isinstance(value, _PLAIN):
        return type(value), value
    if isinstance(value, tuple | list):
        return _described(type(value), seen), [_described(item, seen) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, xxhash.xxh3_128_digest(value.tobytes())
    if isinstance(value, type):
        members = getattr(value, "__members__", None)
        return value, getattr(value, "_fields", ()), getattr(value, "_field_defaults", ()), members
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_argcount
        return value.co_code, names, _described(value.co_consts, seen)
    if isinstance(value, KernelSource):
        return value.options, _function(value.function, seen)
    return type(value), getattr(value, "__name__", None)


def _function(function: Any, seen: dict[object, int]) -> object:
    if function in seen:
        return seen[function]
    seen[function] = len(seen)
    names = sorted(set(_names(function.__code__)))
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    used = function.__code__, function.__defaults__, cells, *_values(function.__globals__, names)
    return _described(used, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _values(scope: dict[str, Any], names: list[str]) -> Iterator[object]:
    """What the names mean in a module, and in the modules that they lead to."""
    for name in names:
        if name in scope:
            yield (value := scope[name])
            if isinstance(value, ModuleType) and _is_own(value.__name__):
                yield from _values(vars(value), [other for other in names if other != name])


def _is_own(module: str) -> bool:
    """The libraries' versions stand for their code."""
    return module.partition(".")[0] not in _LIBRARIES
