"""Many strings at once, as Arrow columns, so that splitting and hashing run without the GIL.

`pyarrow.compute` is slow to import, so the modules of quick commands import it where they use it.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Array, Bools, Int64s, UInt8s, offsets_of
from diglot.core.errors import InputError

Column: TypeAlias = pa.Array  # of large_string, with no nulls


def column_of(strings: Iterable[str]) -> Column:
    """Not by `pa.array`, which imports pandas if it can: 0.3 s and 45 MB."""
    try:
        encoded = list(map(str.encode, strings))
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[:80]!r} holds half of a surrogate pair") from error
    except TypeError as error:
        raise InputError("expected a string, and got something else, such as None") from error
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return column_from_bytes(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def lines_of(block: str) -> Column:
    """The lines of a block from `read_blocks`."""
    import pyarrow.compute as pc

    text = np.frombuffer(block.encode(), np.uint8)
    whole = column_from_bytes(text, np.array([0, len(text) - 1], np.int64))
    return pc.split_pattern(whole, "\n").values


def column_from_bytes(text: UInt8s, offsets: Int64s) -> Column:
    return pa.LargeStringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text)
    )


def column_bytes(column: Column) -> tuple[UInt8s, Int64s]:
    """A column's UTF-8 text, and the offset of each string in it, without a copy of the text."""
    _, offset_buffer, text_buffer = column.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[column.offset :][: len(column) + 1]
    text = np.frombuffer(text_buffer or b"", np.uint8)
    return text[offsets[0] : offsets[-1]], offsets - offsets[0]


def numbers_of(array: pa.Array) -> Array:
    """An Arrow array of integers as a NumPy view. `to_numpy` would import pandas, if installed."""
    return np.from_dlpack(array)


def take(column: Column, positions: Array) -> Column:
    indices = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return column.take(pa.Array.from_buffers(pa.int64(), len(positions), [None, indices]))


def release_memory() -> None:
    """Give back what Arrow and the C library have kept, since each hides it from the other."""
    for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
        pool.release_unused()


def matches(column: Column, pattern: str) -> Bools:
    """Which strings hold a match of a regular expression, in RE2's syntax."""
    import pyarrow.compute as pc

    return numbers_of(pc.match_substring_regex(column, pattern).cast(pa.uint8())).astype(bool)
