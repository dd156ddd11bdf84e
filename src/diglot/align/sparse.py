"""A read-only sparse matrix that is nearly as quick to look into as a dense one.

Each row is an ordered hash table (Amble and Knuth 1974) whose hash is the column itself. Columns
are word ids in order of frequency, so frequent words lie together at the row's start and never
collide, and most lookups, of absent cells too, end at the first probe.
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Int32s, Int64s, offsets_of
from diglot.core.kernels import inline_kernel, kernel

_FREE = np.iinfo(np.int32).max
_SPARE = 3  # slots for each cell, at least


class SparseMatrix(NamedTuple):
    """`columns[2 * slot]` and `values[2 * slot + 1]` are one slot: they are views of one buffer."""

    starts: Int64s
    columns: Int32s
    values: Float32s


def sparse_matrix(
    shape: tuple[int, int], rows: Int32s, columns: Int32s, values: Float32s
) -> SparseMatrix:
    """The layout depends on the cells alone, not on their order."""
    wanted = np.minimum(_SPARE * np.bincount(rows, minlength=shape[0]) + 1, shape[1])
    starts = offsets_of(1 << np.ceil(np.log2(wanted)).astype(np.int64))
    slots = np.full(starts[-1], _FREE, np.int64)  # the high half, the value, is 0
    matrix = SparseMatrix(starts, slots.view(np.int32), slots.view(np.float32))
    _insert(matrix, rows, columns, values)
    return matrix


@inline_kernel
def _next_probe(probe: int, mask: int) -> int:
    return probe + (mask * 5 >> 3 | 1) & mask  # far enough to leave the crowded start of the row


@inline_kernel
def read_row(
    matrix: SparseMatrix, row: int, columns: Int32s, values: Float32s, first: int, cells: int
) -> None:
    """Set `values[n]` to the cell in column `columns[n]`, for `cells` values of n from `first`."""
    start = matrix.starts[row]
    mask = matrix.starts[row + 1] - start - 1
    for index in range(first, first + cells):
        column = columns[np.uintp(index)]
        probe = column & mask
        found = matrix.columns[np.uintp(2 * (start + probe))]
        while found < column:
            probe = _next_probe(probe, mask)
            found = matrix.columns[np.uintp(2 * (start + probe))]
        value = matrix.values[np.uintp(2 * (start + probe) + 1)]
        values[np.uintp(index)] = value * np.float32(found == column)


@kernel
def _insert(matrix: SparseMatrix, rows: Int32s, columns: Int32s, values: Float32s) -> None:
    for cell, row in enumerate(rows):
        start = matrix.starts[row]
        mask = matrix.starts[row + 1] - start - 1
        column, value = columns[cell], values[cell]
        probe = column & mask
        while column != _FREE:
            place = 2 * (start + probe)
            if column < matrix.columns[place]:
                column, matrix.columns[place] = matrix.columns[place], column
                value, matrix.values[place + 1] = matrix.values[place + 1], value
            probe = _next_probe(probe, mask)
