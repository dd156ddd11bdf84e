"""One number for each word pair of each sentence pair of a shard, in one direction."""

from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Shard
from diglot.core.arrays import Float32s, Int64s
from diglot.core.runtime.kernels import inline_kernel, kernel
from diglot.core.runtime.lanes import LANES


class Grids(NamedTuple):
    """A pair's grid has a row for each emitted word, padded with zeros to whole lanes.

    Column 0 is NULL, and column i + 1 is given word i. The cells first hold translation
    probabilities, which a position model then turns into posteriors.
    """

    cells: Float32s
    starts: Int64s  # of each pair's grid
    given: Int64s  # each pair's lengths
    emitted: Int64s


@inline_kernel
def row_width(given: int) -> int:
    return given + LANES & -LANES


def word_cells(grids: Grids, pair: int) -> Float32s:
    """A pair's grid as [emitted word, given word], without NULL and the padding."""
    rows = grids.cells[grids.starts[pair] : grids.starts[pair + 1]].reshape(grids.emitted[pair], -1)
    return rows[:, 1 : grids.given[pair] + 1]


@kernel
def blank_grids(shard: Shard) -> tuple[Grids, Grids]:
    """The forward and the reverse grids, not yet filled."""
    source = shard.source.offsets[1:] - shard.source.offsets[:-1]
    target = shard.target.offsets[1:] - shard.target.offsets[:-1]
    return _blank(source, target), _blank(target, source)


@kernel
def _blank(given: Int64s, emitted: Int64s) -> Grids:
    starts = np.zeros(len(given) + 1, np.int64)
    for pair in range(len(given)):
        starts[pair + 1] = starts[pair] + emitted[pair] * row_width(given[pair])
    return Grids(aligned_buffer(starts[-1]), starts, given, emitted)


@kernel
def aligned_buffer(size: int) -> Float32s:
    """An uninitialised array whose lanes do not straddle cache lines."""
    buffer = np.empty(size + LANES, np.float32)
    skip = -(np.int64(buffer.ctypes.data) >> 2) & LANES - 1
    return buffer[skip : skip + size]
