"""An encoder's similarities, blended into the grids of the statistical model.

A cell's logarithm becomes a weighted sum of the encoder's log-odds and of log(t / u). The weights
move from the first to the second with how often training saw both words, so that each counts by
the evidence that it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from diglot.align.bitext import Bitext, Shard, Similarities
from diglot.align.encoder.selection import PairView
from diglot.align.grids import Grids, row_width, word_cells
from diglot.align.words import Forms
from diglot.core.arrays import Float32s, Int64s
from diglot.core.runtime.kernels import inline_kernel, kernel

# Chosen for LaBSE on the development sets alone, and the same for every language pair.
_NEUTRAL = 0.43  # the cosine that speaks neither for a link nor against it
_HALF_TRUSTED = 50  # occurrences of a word
_HALF_COMMON = 0.003, 3  # a share of the tokens, plus so many occurrences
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
    commonness: tuple[Float32s, Float32s]  # the same; it tells function words from others

    @classmethod
    def of(cls, bitext: Bitext, forms: tuple[Forms, Forms]) -> "Guide | None":
        if bitext.similarities is None:
            return None
        share, least = _HALF_COMMON
        source, target = (_saturated(side, _HALF_TRUSTED) for side in forms)
        common = [_saturated(side, share * side.words.tokens + least) for side in forms]
        return cls(bitext.similarities, bitext.cuts, (source, target), (common[0], common[1]))

    def blend(self, number: int, shard: Shard, grids: tuple[Grids, Grids]) -> None:
        _blend(shard, grids, *self._encoded(number), self.similarities.cells, self.trust)

    def views(
        self, number: int, shard: Shard, posteriors: tuple[Grids, Grids]
    ) -> Iterator[tuple[int, PairView]]:
        """For each pair of the shard that was encoded."""
        (pairs, starts), cells = self._encoded(number), self.similarities.cells
        for pair, start in zip(pairs.tolist(), starts.tolist(), strict=True):
            forward, reverse = (word_cells(grids, pair) for grids in posteriors)
            source, target = (
                common[side.ids[side.offsets[pair] : side.offsets[pair + 1]]]
                for common, side in zip(self.commonness, shard, strict=True)
            )
            cosines = cells[start : start + reverse.size].reshape(reverse.shape)
            yield pair, PairView(forward.T, reverse, cosines, source, target)

    def _encoded(self, number: int) -> tuple[Int64s, Int64s]:
        """A shard's encoded pairs, counted from its first, and where their cosines start."""
        pairs, starts = self.similarities.pairs, self.similarities.starts
        span = slice(*np.searchsorted(pairs, self.cuts[number : number + 2]))
        return pairs[span] - self.cuts[number], starts[span]


def _saturated(forms: Forms, half: float) -> Float32s:
    seen = forms.frequencies
    return np.asarray(seen / (seen + half), np.float32)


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
        cosines = own.reshape(len(sources), len(targets))
        _blend_grid(forward, pair, cosines, sources, targets)
        _blend_grid(reverse, pair, cosines.T, targets, sources)


@kernel
def _blend_grid(
    grids: Grids, pair: int, cosines: Float32s, given: Float32s, emitted: Float32s
) -> None:
    """`cosines` is [given word, emitted word]. `given` and `emitted` hold each word's trust."""
    for j in range(len(emitted)):
        row = grids.starts[pair] + j * row_width(len(given))
        grids.cells[row] **= _NULL_WEIGHT
        best = cosines[:, j].max()
        for i in range(len(given)):
            margin = (cosines[i, j] - _NEUTRAL) - (best - cosines[i, j])
            trust, ratio = given[i] * emitted[j], grids.cells[row + i + 1] + _LEAST_RATIO
            logarithm = _between(_ENCODER_WEIGHTS, trust) * margin
            logarithm += _between(_MODEL_WEIGHTS, trust) * np.log(ratio)
            grids.cells[row + i + 1] = np.exp(max(logarithm, _LEAST_LOGARITHM))


@inline_kernel
def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * share
