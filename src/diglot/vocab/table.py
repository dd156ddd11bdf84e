"""A hash table from 64-bit keys to their positions, for kernels to look things up in."""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.vocab.strings import Strings, frozen

_MULTIPLIER = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed number


class Table(NamedTuple):
    keys: Int64s
    slots: Int32s  # a position in `keys`, or -1

    @classmethod
    def of(cls, keys: Int64s) -> "Table":
        """Of keys that are equal, the first is found."""
        table = cls(frozen(keys), np.full(4 << len(keys).bit_length(), -1, np.int32))
        _fill(table)
        return table


@bare_kernel
def _slot_of(table: Table, key: int) -> int:
    mask = len(table.slots) - 1
    slot = (key * _MULTIPLIER >> 32) & mask
    while table.slots[slot] >= 0 and table.keys[table.slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@bare_kernel
def look_up(table: Table, key: int) -> int:
    return int(table.slots[_slot_of(table, key)])


@kernel
def _fill(table: Table) -> None:
    for position in range(len(table.keys) - 1, -1, -1):
        table.slots[_slot_of(table, table.keys[position])] = position


@bare_kernel
def extend_key(key: int, point: int) -> int:
    """The key of a string with one more character. The empty string's is 0."""
    key = (key + point) * _MULTIPLIER
    return key ^ (key >> 29)


@kernel
def string_keys(strings: Strings) -> Int64s:
    keys = np.zeros(len(strings.offsets) - 1, np.int64)
    for n in range(len(keys)):
        for i in range(strings.offsets[n], strings.offsets[n + 1]):
            keys[n] = extend_key(keys[n], strings.points[i])
    return keys
