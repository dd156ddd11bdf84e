"""An encoder's similarities, blended into the grids of the statistical model.

A cell's logarithm becomes a weighted sum of the encoder's log-odds and of log(t / u). The weights
move from the first to the second with how often training saw both words, so that each counts by
the evidence that it has.
"""

from dataclasses import dataclass

import numpy as np

from diglot.align.bitext import Bitext, Shard, Similarities
from diglot.align.grids import Grids, row_width
from diglot.align.words import WHOLE, Forms
from diglot.core.arrays import Float32s, Int64s
from diglot.core.kernels import inline_kernel, kernel

# Chosen for LaBSE on the development sets alone, and the same for every language pair.
GUIDED_THRESHOLD = 0.48  # a link that only one direction is sure of is then mostly right
_NEUTRAL = 0.4  # the cosine that speaks neither for a link nor against it
_HALF_TRUSTED = 50  # occurrences of a word
_ENCODER_WEIGHTS = 40, 12  # for words that were never seen, and for words that are fully trusted
_MODEL_WEIGHTS = 0.25, 0.5
_NULL_WEIGHT = 1.5
_LEAST_RATIO = 0.01  # so that the model alone rules nothing out
_LEAST_LOGARITHM = -25.0  # smaller numbers would slow the HMM down, and change nothing


@dataclass(frozen=True)
class Guide:
    """It holds only arrays, so it travels well."""

    similarities: Similarities
    cuts: Int64s
    trust: tuple[Float32s, Float32s]  # from 0 to 1, for each distinct token of each side

    @classmethod
    def of(cls, bitext: Bitext, forms: tuple[Forms, Forms]) -> "Guide | None":
        if bitext.similarities is None:
            return None
        seen = (side.words.level(WHOLE).frequencies[side.ids(WHOLE)] for side in forms)
        source, target = ((n / (n + _HALF_TRUSTED)).astype(np.float32) for n in seen)
        return cls(bitext.similarities, bitext.cuts, (source, target))

    def pairs_of(self, number: int) -> Int64s:
        """The pairs of a shard that were encoded, counted from its first."""
        return np.asarray(self.similarities.pairs[self._span(number)] - self.cuts[number])

    def blend(self, number: int, shard: Shard, grids: tuple[Grids, Grids]) -> None:
        starts, cells = self.similarities.starts[self._span(number)], self.similarities.cells
        _blend(shard, grids, self.pairs_of(number), starts, cells, self.trust)

    def _span(self, number: int) -> slice:
        return slice(*np.searchsorted(self.similarities.pairs, self.cuts[number : number + 2]))


@kernel
def _blend(
    shard: Shard,
    grids: tuple[Grids, Grids],
    pairs: Int64s,
    starts: Int64s,
    cells: Float32s,
    trust: tuple[Float32s, Float32s],
) -> None:
    (source, target), (forward, reverse) = shard, grids
    for index, pair in enumerate(pairs):
        sources = trust[0][source.ids[source.offsets[pair] : source.offsets[pair + 1]]]
        targets = trust[1][target.ids[target.offsets[pair] : target.offsets[pair + 1]]]
        own = cells[starts[index] : starts[index] + len(sources) * len(targets)]
        margins = _margins(own.reshape(len(sources), len(targets)))
        _blend_grid(forward, pair, margins, sources, targets)
        _blend_grid(reverse, pair, margins.T, targets, sources)


@kernel
def _margins(cosines: Float32s) -> Float32s:
    """Each cosine's excess over neutral, less its mean shortfall from the best of its two words."""
    rows, columns = cosines.shape
    row_best, column_best = np.full(rows, -1.0), np.full(columns, -1.0)
    for i in range(rows):
        for j in range(columns):
            row_best[i] = max(row_best[i], cosines[i, j])
            column_best[j] = max(column_best[j], cosines[i, j])
    margins = np.empty_like(cosines)
    for i in range(rows):
        for j in range(columns):
            margins[i, j] = 2 * cosines[i, j] - _NEUTRAL - (row_best[i] + column_best[j]) / 2
    return margins


@kernel
def _blend_grid(
    grids: Grids, pair: int, margins: Float32s, given: Float32s, emitted: Float32s
) -> None:
    """`margins` is [given word, emitted word]. `given` and `emitted` hold each word's trust."""
    for j in range(len(emitted)):
        row = grids.starts[pair] + j * row_width(len(given))
        grids.cells[row] **= _NULL_WEIGHT
        for i in range(len(given)):
            trust, ratio = given[i] * emitted[j], grids.cells[row + i + 1] + _LEAST_RATIO
            logarithm = _between(_ENCODER_WEIGHTS, trust) * margins[i, j]
            logarithm += _between(_MODEL_WEIGHTS, trust) * np.log(ratio)
            grids.cells[row + i + 1] = np.exp(max(logarithm, _LEAST_LOGARITHM))


@inline_kernel
def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share
