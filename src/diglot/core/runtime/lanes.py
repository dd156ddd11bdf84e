"""Sixteen float32 values as one, for kernels whose loops are too short to vectorise by themselves.

LLVM maps each operation onto the widest registers that the processor has. The functions here exist
only inside kernels, and `machine/intrinsics.py` defines them. `+`, `-` and `*` work lane by lane,
also with a number on the right.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

LANES = 16
COPIED_BYTES = LANES


@dataclass(frozen=True)
class Intrinsic:
    """Stands for a function of that module, so that only compiling imports it."""

    name: str

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.name} exists only inside kernels")

    @property
    def _numba_type_(self) -> Any:
        return import_module("diglot.core.runtime.machine.intrinsics").type_of(self.name)


load = Intrinsic("load")
store = Intrinsic("store")
splat = Intrinsic("splat")
total = Intrinsic("total")
positive_part = Intrinsic("positive_part")
shared_bits = Intrinsic("shared_bits")
probe_table = Intrinsic("probe_table")
prefetch = Intrinsic("prefetch")
copy_bytes = Intrinsic("copy_bytes")
leading_zeros = Intrinsic("leading_zeros")
trailing_zeros = Intrinsic("trailing_zeros")
