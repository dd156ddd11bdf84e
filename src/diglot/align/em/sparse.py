"""A read-only sparse matrix that is nearly as quick to look into as a dense one.

Each row is an ordered hash table (Amble and Knuth 1974) whose hash is the column itself. Columns
are word ids in order of frequency, so frequent words lie together at the row's start and never
collide, and most lookups, of absent cells too, end at the first probe.
"""

from typing import Any, NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Int32s, Int64s, offsets_of
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.lanes import prefetch, probe_table

_FREE = np.iinfo(np.int32).max
_SPARE = 3  # slots for each cell, at least


class SparseMatrix(NamedTuple):
    """A slot has a column in its low half, and the bits of a float32 in its high half."""

    starts: Int64s
    slots: Int64s


def sparse_matrix(
    shape: tuple[int, int], rows: Int32s, columns: Int32s, values: Float32s
) -> SparseMatrix:
    """The layout depends on the cells alone, not on their order."""
    wanted = np.minimum(_SPARE * np.bincount(rows, minlength=shape[0]) + 1, shape[1])
    starts = offsets_of(1 << np.ceil(np.log2(wanted)).astype(np.int64))
    matrix = SparseMatrix(starts, np.full(starts[-1], _FREE, np.int64))
    _insert(matrix, rows, columns, values.view(np.int32))
    return matrix


@bare_kernel
def _step(mask: int) -> int:
    return mask * 5 >> 3 | 1  # far enough to leave the crowded start of the row


@bare_kernel
def read_cells(matrix: SparseMatrix, row: int, columns: Int32s, first: int) -> Any:
    """The lanes of a row's cells in `columns[first : first + LANES]`."""
    start = matrix.starts[np.uintp(row)]
    mask = matrix.starts[np.uintp(row + 1)] - start - 1
    return probe_table(columns, first, matrix.slots, start, mask, _step(mask))


@bare_kernel
def fetch_cells(matrix: SparseMatrix, row: int, columns: Int32s, first: int, cells: int) -> None:
    """Start loading what `read_cells` will need, since its search waits for every cache miss."""
    start = matrix.starts[np.uintp(row)]
    mask = matrix.starts[np.uintp(row + 1)] - start - 1
    for index in range(first, first + cells):
        prefetch(matrix.slots, start + (columns[np.uintp(index)] & mask))


@kernel
def _insert(matrix: SparseMatrix, rows: Int32s, columns: Int32s, bits: Int32s) -> None:
    for cell, row in enumerate(rows):
        start = matrix.starts[row]
        mask = matrix.starts[row + 1] - start - 1
        held, probe = np.int64(bits[cell]) << 32 | columns[cell], columns[cell] & mask
        while held != _FREE:
            if held & _FREE < matrix.slots[start + probe] & _FREE:
                held, matrix.slots[start + probe] = matrix.slots[start + probe], held
            probe = probe + _step(mask) & mask
