"""How a memory negates.

Languages also negate by prefixes, endings and verbs such as "lack". So small classifiers learn from
the memory what a segment looks like that has, or translates, one of the listed negators. A pair is
judged by classifiers that never saw its fold.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from diglot.align.bitext import MAX_TOKENS
from diglot.align.grids import aligned_buffers
from diglot.audit.learned.sides import Side, Sides
from diglot.core.arrays import Array, Bools, Float32s, Float64s, Int32s, Int64s
from diglot.core.columns import column_of
from diglot.core.hashes import MIX, text_hashes
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.text.negators import negators, without_prefix

COUNTS = 2  # a classifier tells "at least one" and "at least two"

_AFFIXES = (0, 2), (0, 3), (0, 6), (-2, None), (-4, None)
_BITS, _FOLDS = 17, 4
_LANES = _FOLDS * COUNTS
_ROUNDS, _RATE = 3, 0.35
_MOST_PAIRS = 10_000  # with a negator, and as many without
_USUAL_CUES, _PRIOR_ODDS, _SETTLED, _DISTRUST = 20, -2, 0.005, 6
# The kinds of cue. The first of them are those of a word and of each affix.
_BIAS, _NEGATORS, _BIGRAM, _BESIDE_NEGATOR, _LAST, _OTHER, _OTHER_BIGRAM = (
    10,
    11,
    14,
    15,
    16,
    17,
    18,
)


class _Text(NamedTuple):
    ids: Int32s
    offsets: Int64s
    cues: Array  # uint64[words, cues]: hashes of the word, and of its starts and endings
    is_negator: Bools  # of each token
    is_particle: Bools  # a negator, and nothing else; other words' cues lack a negating prefix
    counts: Int64s  # of negators, in each segment


class _View(NamedTuple):
    """`is_alone`: all of one side tells the other's negators. Or all the rest tells its own."""

    own: _Text
    other: _Text
    is_alone: bool
    folds: Int64s
    rows: Int64s  # room for one pair's cues, as rows of the weights
    visited: Int32s  # when each row was last listed; the last entry is the time now


class Reading(NamedTuple):
    """Of one side of some pairs. Odds are logarithms, with a column for each of COUNTS."""

    is_negator: Bools
    counts: Int64s
    own_odds: Float64s  # of negators on this side
    other_odds: Float64s  # of negators on the other, by this side alone
    charges: Float64s  # how far each other token calls for a negator on the other side


class Negating:
    def __init__(self, sides: Sides, languages: Sequence[str]) -> None:
        self._languages = languages
        views = self._views(sides)
        order = np.random.default_rng(0).permutation(np.flatnonzero(sides[0].lengths))
        is_negated = (views[0].own.counts + views[0].other.counts > 0)[order]
        order = order[
            np.where(is_negated, is_negated.cumsum(), (~is_negated).cumsum()) <= _MOST_PAIRS
        ]
        self.examples = [int(np.count_nonzero(view.own.counts[order])) for view in views[::2]]
        rounds = np.tile(order, _ROUNDS)
        self._weights = [_fit(view, rounds) for view in views]

    def readings(self, sides: Sides) -> list[Reading]:
        views = self._views(sides)
        odds = list(map(_log_odds, views, self._weights))
        return [
            Reading(view.own.is_negator, view.own.counts, own, other, _charges(view, weights))
            for view, weights, own, other in zip(
                views[1::2], self._weights[1::2], odds[::2], odds[1::2], strict=True
            )
        ]

    def _views(self, sides: Sides) -> list[_View]:
        texts, source = list(map(_text_of, sides, self._languages)), sides[0]
        # By the source's words, so that near copies stay together.
        folds = source.sums((source.hashes % _FOLDS)[source.ids] * source.is_word).astype(int)
        room = (len(_AFFIXES) + 5) * (MAX_TOKENS + 1)
        return [
            _View(own, other, is_alone, folds % _FOLDS, np.empty(room, np.int64), _unvisited())
            for own, other in (texts, texts[::-1])
            for is_alone in (False, True)
        ]


def _text_of(side: Side, language: str) -> _Text:
    words = without_prefix(side.folded_column, language)
    hashes = side.hashes if words is side.folded_column else text_hashes(words)
    is_prefixed = hashes != side.hashes
    is_particle = np.isin(side.hashes, text_hashes(column_of(negators(language)))) & ~is_prefixed
    affixes = (pc.utf8_slice_codeunits(words, *ends) for ends in _AFFIXES)
    cues, ids = np.column_stack([hashes, *map(text_hashes, affixes)]), side.ids.astype(np.int32)
    is_negator = (is_particle | is_prefixed)[ids]
    counts = side.sums(is_negator).astype(np.int64)
    return _Text(ids, side.offsets, cues, is_negator, is_particle[ids], counts)


def _unvisited() -> Int32s:
    return np.zeros((1 << _BITS) + 1, np.int32)


@bare_kernel
def _gather(view: _View, pair: int) -> int:
    """Lists the distinct cues of a pair, and counts them."""
    own, other, is_alone, _, rows, visited = view
    visited[-1] += 1
    last, known = np.uint64(0), np.uint64(min((own if is_alone else other).counts[pair], 3))
    size = _add(rows, visited, 0, last, _BIAS)
    for kind in range(_NEGATORS, _BIGRAM):  # several times, to be learned before the words are
        size = _add(rows, visited, size, known, kind)
    for token in range(own.offsets[pair], own.offsets[pair + 1]):
        word = own.ids[token]
        if is_alone or not own.is_particle[token]:
            for kind in range(own.cues.shape[1] if is_alone or known else 1):
                size = _add(rows, visited, size, own.cues[word, kind], kind)
            size = _add(rows, visited, size, last * MIX + own.cues[word, 0], _BIGRAM)
            last = own.cues[word, 0]
            if known and not is_alone:
                size = _add(rows, visited, size, last, _BESIDE_NEGATOR)
    size = _add(rows, visited, size, last, _LAST)
    last, is_after = np.uint64(0), False
    for token in range(other.offsets[pair], 0 if is_alone else other.offsets[pair + 1]):
        cue = other.cues[other.ids[token], 0]
        size = _add(rows, visited, size, cue, _OTHER)
        if is_after or other.is_negator[token]:
            size = _add(rows, visited, size, last * MIX + cue, _OTHER_BIGRAM)
        last, is_after = cue, other.is_negator[token]
    return size


@bare_kernel
def _add(rows: Int64s, visited: Int32s, size: int, cue: np.uint64, kind: int) -> int:
    row = _row(cue, kind)
    rows[size], is_new = row, visited[row] != visited[-1]
    visited[row] = visited[-1]
    return int(size + is_new)


@bare_kernel
def _row(cue: np.uint64, kind: int) -> np.int64:
    return np.int64((cue + np.uint64(kind + 1) * MIX) * MIX >> np.uint64(64 - _BITS))


def _fit(view: _View, order: Int64s) -> Float32s:
    """Logistic regression by AdaGrad. A lane is one count, learned without one fold."""
    # A row's weights and their sums of squares share a cache line.
    table, errors = aligned_buffers(2 * _LANES << _BITS, _LANES)
    table = table.reshape(-1, 2 * _LANES)
    table[:] = np.repeat([0, 1], _LANES)
    _descend(view, order, (view.other if view.is_alone else view.own).counts, table, errors)
    return table[:, :_LANES].copy()


@bare_kernel
def _descend(view: _View, order: Int64s, counts: Int64s, table: Float32s, errors: Float32s) -> None:
    rows = view.rows
    for step in range(len(order)):
        pair = order[step]
        size, fold = _gather(view, pair), view.folds[pair]
        value = np.sqrt(_USUAL_CUES / size)
        for lane in range(_LANES):
            errors[lane] = 0
        for cue in range(size):
            for lane in range(_LANES):
                errors[lane] += table[rows[cue], lane]
        for lane in range(_LANES):
            odds = value * errors[lane] + _PRIOR_ODDS * (1 + lane % COUNTS)
            errors[lane] = (counts[pair] > lane % COUNTS) - 1 / (1 + np.exp(-odds))
        # What the lanes that never saw a pair find wrong may be a fault, and teaches less.
        odd, worst = max(abs(errors[fold * COUNTS]), abs(errors[fold * COUNTS + 1])), 0.0
        trust = 1 - odd**_DISTRUST if step * _ROUNDS >= len(order) else 1
        for lane in range(_LANES):
            errors[lane] *= value * trust * (lane // COUNTS != fold)
            worst = max(worst, abs(errors[lane]))
        for cue in range(size if worst > _SETTLED else 0):
            row = rows[cue]
            for lane in range(_LANES):
                table[row, _LANES + lane] += errors[lane] * errors[lane]
                change = np.float32(_RATE) * errors[lane] / np.sqrt(table[row, _LANES + lane])
                table[row, lane] += change


@kernel
def _log_odds(view: _View, weights: Float32s) -> Float64s:
    odds = np.zeros((len(view.folds), COUNTS))
    for pair, fold in enumerate(view.folds):
        size = _gather(view, pair)
        for count in range(COUNTS):
            total = 0.0
            for cue in range(size):
                total += weights[view.rows[cue], fold * COUNTS + count]
            odds[pair, count] = np.sqrt(_USUAL_CUES / size) * total + _PRIOR_ODDS * (1 + count)
    return odds


@kernel
def _charges(view: _View, weights: Float32s) -> Float64s:
    text, charges = view.own, np.zeros(len(view.own.ids))
    for pair, fold in enumerate(view.folds):
        for token in range(text.offsets[pair], text.offsets[pair + 1]):
            for kind in range(0 if text.is_negator[token] else text.cues.shape[1]):
                row = _row(text.cues[text.ids[token], kind], kind)
                charges[token] += weights[row, fold * COUNTS]
    return charges
