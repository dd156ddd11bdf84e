"""The translation model: t(emitted | given), from pair counts, for both directions.

A word backs off to ever shorter stems and then to the unigram distribution u. With c the count of
a pair at one level, n the count of the given form, and s the emitted word's share of its form:

    t(level) = (c * s + strength * t(next shorter level)) / (n + strength)

Unrolled and divided by u, this is a sum over levels of c times a factor of the given word times a
factor of the emitted word. So one lookup a level serves both directions, and the ratio t / u stays
well inside float32. `Smoothing` has three small departures from the formula.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from diglot.align.bitext import Shard
from diglot.align.em.counts import ONE, PairCounts, added, totals
from diglot.align.em.sparse import SparseMatrix, fetch_cells, read_cells, sparse_matrix
from diglot.align.grids import Grids, aligned_buffers, blank_grids, row_width
from diglot.align.words import WHOLE, Forms, Words
from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel
from diglot.core.runtime.lanes import LANES, load, positive_part, shared_bits, splat, store
from diglot.core.runtime.shards import map_shards

_FEW_PAIRS = 10_000  # threads cost more than these do
_MOST_LEVELS = 6  # three, and three of a base
_NOTHING = np.zeros(0, np.float32)
_CHANCE_LIKENESS = 0.3  # unrelated words share up to about this part of their letter pairs


@dataclass(frozen=True)
class Smoothing:
    stems: tuple[int, ...]  # the letters kept at each level, shortest first
    strengths: tuple[float, ...]
    null_strength: float  # the pseudo-count with which NULL backs off to u
    likeness: float = 0  # the pseudo-count of two words that are spelt the same
    # Three back-offs in a row would leave a frequent word no room for a new translation, so up to
    # this part of each goes straight to u: half as much for a form with `settled` links.
    novelty: float = 0
    settled: float = 100
    unlinked: float = 0  # how much an occurrence without a link counts in n


class Factors(NamedTuple):
    """What each distinct token of one side of a text brings to a cell."""

    ids: Int32s  # [tokens, levels]
    given: Float32s  # [tokens, levels + 1]; the last is the weight of the unigram distribution
    emitted: Float32s  # [tokens, levels + 1]; the last is t(token | NULL) / u
    signatures: Array  # uint64[tokens, 2]
    lengths: Float32s  # 1 / sqrt(bits set in the signature)


class Lookup(NamedTuple):
    """A table made ready for the tokens of one text. It is all arrays, so it travels well."""

    matrices: tuple[SparseMatrix, ...]
    factors: tuple[Factors, Factors]
    likeness: float

    def grids(
        self, shard: Shard, withheld: Float32s = _NOTHING, margin: float = 0.0
    ) -> tuple[Grids, Grids]:
        """t / u for each cell of the shard, forward and reverse.

        `withheld` holds a reverse grid for each level, to be taken off the counts with `margin`.
        """
        grids = blank_grids(shard)
        columns = _blank_columns(len(self.matrices), grids[0].emitted.max())
        # Each other length of the tuple, or None for `withheld`, would compile `_fill` once more.
        matrices = (self.matrices * _MOST_LEVELS)[:_MOST_LEVELS]
        _fill(shard, matrices, self.factors, self.likeness, withheld, margin, columns, grids)
        return grids


class TranslationTable:
    """Estimated from the counts of the longest level of `smoothing`.

    With `leave_out`, each count loses its largest single share. A pair that only one sentence
    supports then cannot vouch for itself, and rare words stop collecting their neighbours.

    The counts of a `base`, which has the same words and levels, are added as cells are looked up,
    so that they cost nothing to estimate again.
    """

    def __init__(
        self,
        words: tuple[Words, Words],
        counts: PairCounts,
        null_counts: tuple[Int64s, Int64s],
        seen: tuple[Int64s, Int64s],
        smoothing: Smoothing,
        leave_out: bool = False,
        threads: int | None = None,
        base: "TranslationTable | None" = None,
    ) -> None:
        self._words = words
        self._smoothing = smoothing
        if base:
            null_counts, seen = added(null_counts, base._null_counts), added(seen, base._seen_words)
        self._null_counts: tuple[Int64s, Int64s] = null_counts
        self._seen_words: tuple[Int64s, Int64s] = seen
        self._seen = [
            [side.at_level(letters, own) for side, own in zip(words, seen, strict=True)]
            for letters in smoothing.stems
        ]
        self._null_ratios = [
            _null_ratios(side, counts, smoothing.null_strength)
            for side, counts in zip(words, null_counts, strict=True)
        ]

        def counted(letters: int) -> tuple[int, PairCounts]:
            if letters == smoothing.stems[-1]:
                return letters, counts
            return letters, counts.merged(words[0].parents(letters), words[1].parents(letters))

        def estimate(at: tuple[int, PairCounts]) -> tuple[SparseMatrix, tuple[Float64s, Float64s]]:
            letters, level = at
            rows, columns = (len(side.level(letters).frequencies) for side in words)
            linked = (
                totals(level.ids(0), level.counts, rows),
                totals(level.ids(1), level.counts, columns),
            )
            return sparse_matrix((rows, columns), *_cells(level, leave_out)), linked

        # Merging takes the most memory, so this thread does one level at a time.
        threads = threads if len(counts.keys) > _FEW_PAIRS else 1
        levels = list(map_shards(estimate, map(counted, smoothing.stems[::-1]), threads))[::-1]
        self._matrices = tuple(matrix for matrix, _ in levels)
        self._linked = [linked for _, linked in levels]
        if base:
            self._matrices += base._matrices
            self._linked = list(map(added, self._linked, base._linked))

    def lookup(self, forms: tuple[Forms, Forms]) -> Lookup:
        factors = self._side_factors(forms[0], 0), self._side_factors(forms[1], 1)
        scale = self._smoothing.likeness / (1 - _CHANCE_LIKENESS) ** 2
        return Lookup(self._matrices, factors, scale)

    def _side_factors(self, forms: Forms, side: int) -> Factors:
        words, smoothing = self._words[side], self._smoothing
        ids = np.stack([forms.ids(letters) for letters in smoothing.stems], axis=1)
        given, emitted = np.empty((2, len(ids), len(smoothing.stems) + 1), np.float32)
        weight, novel = np.ones(len(ids)), np.zeros(len(ids))
        for level in reversed(range(len(smoothing.stems))):
            letters, form = smoothing.stems[level], ids[:, level]
            linked = self._linked[level][side][form]
            unlinked = self._seen[level][side][form] - linked
            weight /= linked + smoothing.unlinked * unlinked + smoothing.strengths[level]
            given[:, level] = weight
            novelty = smoothing.novelty * linked / (linked + smoothing.settled)
            novel += weight * smoothing.strengths[level] * novelty
            weight *= smoothing.strengths[level] * (1 - novelty)
            emitted[:, level] = words.tokens / np.maximum(words.level(letters).frequencies[form], 1)
        given[:, -1] = weight + novel
        emitted[:, -1] = self._null_ratios[side][forms.ids(WHOLE)]
        if len(self._matrices) > (levels := len(smoothing.stems)):  # a base's have the same factors
            twice = [*range(levels), *range(levels + 1)]
            ids, given, emitted = np.tile(ids, 2), given.take(twice, 1), emitted.take(twice, 1)
        bits = np.bitwise_count(forms.signatures).sum(axis=1, dtype=np.float32)
        return Factors(ids, given, emitted, forms.signatures, 1 / np.sqrt(bits))


def _null_ratios(words: Words, counts: Int64s, strength: float) -> Float64s:
    return (counts / ONE / words.unigram + strength) / (int(counts.sum()) / ONE + strength)


def _cells(level: PairCounts, leave_out: bool) -> tuple[Int32s, Int32s, Float32s]:
    counts = level.counts - level.peaks if leave_out else level.counts
    kept = np.flatnonzero(counts > 0)
    return level.ids(0)[kept], level.ids(1)[kept], (counts[kept] / ONE).astype(np.float32)


class _Columns(NamedTuple):
    """The factors of one target sentence, laid out like a reverse row: a stretch for each level."""

    ids: Int32s
    given: Float32s
    emitted: Float32s
    signatures: Array
    lengths: Float32s
    forward: Float32s  # the cells of the source word in hand


def _blank_columns(levels: int, longest: int) -> _Columns:
    size = (levels + 1) * (longest + LANES)
    given, emitted, lengths, forward = aligned_buffers(*[int(size)] * 4)
    ids, signatures = np.zeros(size, np.int32), np.zeros(size, np.uint64)
    return _Columns(ids, given, emitted, signatures, lengths, forward)


@bare_kernel
def _fill(
    shard: Shard,
    matrices: tuple[SparseMatrix, ...],
    factors: tuple[Factors, Factors],
    likeness: float,
    withheld: Float32s,
    margin: float,
    columns: _Columns,
    grids: tuple[Grids, Grids],
) -> None:
    (source, target), (forward, reverse), levels = factors, grids, factors[0].ids.shape[1]
    for pair in range(len(forward.given)):
        words, other_words = forward.given[pair], forward.emitted[pair]
        width, forward_width = row_width(other_words), row_width(words)
        first_target = shard.target.offsets[pair]
        _lay_out(target, shard.target.ids, first_target, other_words, columns)
        for i in range(words):
            word = np.uintp(shard.source.ids[shard.source.offsets[pair] + i])
            for level in range(levels):
                form, first = source.ids[word, level], level * width + 1
                fetch_cells(matrices[level], form, columns.ids, first, other_words)
        for j in range(other_words):
            row = forward.starts[pair] + j * forward_width
            store(forward.cells, row + forward_width - LANES, splat(0))
            forward.cells[row] = target.emitted[shard.target.ids[first_target + j], levels]
        for i in range(words):
            word = np.uintp(shard.source.ids[shard.source.offsets[pair] + i])
            row = reverse.starts[pair] + i * width
            for lane in range(0, width, LANES):
                alike = _likeness(source, word, columns, lane, width) * likeness
                emitting = splat(source.given[word, levels])
                emitted = load(columns.given, levels * width + lane)
                for level in range(levels):
                    at = level * width + lane
                    count = read_cells(matrices[level], source.ids[word, level], columns.ids, at)
                    if len(withheld):
                        own = load(withheld, level * len(reverse.cells) + row + lane)
                        count = positive_part(count - (own + splat(margin)))
                    count += alike if level == 0 else splat(0)
                    emitting += count * load(columns.emitted, at) * source.given[word, level]
                    emitted += count * load(columns.given, at) * source.emitted[word, level]
                store(columns.forward, lane, emitting)
                store(reverse.cells, row + lane, emitted)
            reverse.cells[row] = source.emitted[word, levels]
            column = forward.starts[pair] + i + 1
            for j in range(other_words):
                place = np.uintp(column + j * forward_width)
                forward.cells[place] = columns.forward[np.uintp(j + 1)]


@bare_kernel
def _lay_out(factors: Factors, text: Int32s, start: int, words: int, columns: _Columns) -> None:
    levels, width = factors.ids.shape[1], row_width(words)
    for lane in range(0, (levels + 1) * width, LANES):
        store(columns.given, lane, splat(0))
        store(columns.emitted, lane, splat(0))
        store(columns.lengths, lane, splat(0))
    for j in range(1, words + 1):
        word = np.uintp(text[start + j - 1])
        for level in range(levels):
            at = np.uintp(level * width + j)
            columns.ids[at] = factors.ids[word, level]
            columns.given[at] = factors.given[word, level]
            columns.emitted[at] = factors.emitted[word, level]
        columns.given[levels * width + j] = factors.given[word, levels]
        columns.signatures[j] = factors.signatures[word, 0]
        columns.signatures[width + j] = factors.signatures[word, 1]
        columns.lengths[j] = factors.lengths[word]


@bare_kernel
def _likeness(source: Factors, word: np.uintp, columns: _Columns, lane: int, width: int) -> Any:
    """The squared excess, over chance, of the cosine of two words' sets of letter pairs."""
    shared = shared_bits(columns.signatures, lane, source.signatures[word, 0])
    shared += shared_bits(columns.signatures, width + lane, source.signatures[word, 1])
    cosine = shared * load(columns.lengths, lane) * source.lengths[word]
    excess = positive_part(cosine - _CHANCE_LIKENESS)
    return excess * excess
