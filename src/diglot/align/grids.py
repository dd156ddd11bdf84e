"""One number for each word pair of each sentence pair of a shard, in one direction."""

import inspect
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Shard
from diglot.core.arrays import Float32s, Int64s, offsets_of
from diglot.core.runtime.kernels import inline_kernel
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


row_widths = inspect.unwrap(row_width)  # for Python's numbers and arrays, with nothing to compile


def word_cells(grids: Grids, pair: int) -> Float32s:
    """A pair's grid as [emitted word, given word], without NULL and the padding."""
    rows = grids.cells[grids.starts[pair] : grids.starts[pair + 1]].reshape(grids.emitted[pair], -1)
    return rows[:, 1 : grids.given[pair] + 1]


def blank_grids(shard: Shard) -> tuple[Grids, Grids]:
    """The forward and the reverse grids, not yet filled."""
    source, target = (side.offsets[1:] - side.offsets[:-1] for side in shard)
    return _blank(source, target), _blank(target, source)


def _blank(given: Int64s, emitted: Int64s) -> Grids:
    starts = offsets_of(emitted * row_widths(given))
    (cells,) = aligned_buffers(int(starts[-1]))
    return Grids(cells, starts, given, emitted)


def aligned_buffers(*sizes: int) -> list[Float32s]:
    """Uninitialised arrays of whole lanes, which do not straddle cache lines."""
    rounded = [size + -size % LANES for size in sizes]
    buffer = np.empty(sum(rounded) + LANES, np.float32)
    skip = -(buffer.ctypes.data >> 2) % LANES
    return [buffer[start:stop] for start, stop in pairwise(accumulate(rounded, initial=skip))]


def word_pairs(grids: Grids) -> int:
    return int(grids.given @ grids.emitted)
