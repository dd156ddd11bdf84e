"""The types of a kernel's arguments, as plain data that is the same in every process.

A number is its dtype's name, and an array `["array", dtype, dimensions, is contiguous]`. A tuple is
the name of its class, and then its items.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.lib.format import dtype_to_descr

Signature: TypeAlias = str | list[Any] | None


def signature_of(value: Any) -> Signature:
    if isinstance(value, np.ndarray):
        return ["array", dtype_to_descr(value.dtype), value.ndim, value.flags.c_contiguous]
    if isinstance(value, tuple):
        return [f"{type(value).__module__}:{type(value).__qualname__}", *map(signature_of, value)]
    if isinstance(value, np.number | np.bool_):
        return value.dtype.name
    for kind in (bool, int, float):
        if isinstance(value, kind):
            return np.dtype(kind).name
    if value is not None:
        raise TypeError(f"a kernel cannot take {type(value).__name__}")
    return None


def pattern_of(value: Any) -> tuple[Any, ...]:
    """What an entry compares its arguments with: a class, and then a dtype or a tuple's items."""
    if isinstance(value, np.ndarray):
        return type(value), value.dtype
    return type(value), *map(pattern_of, value if isinstance(value, tuple) else ())
