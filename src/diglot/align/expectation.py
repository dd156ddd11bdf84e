"""The E-step: from the posteriors of a shard to expected counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Shard
from diglot.align.counts import ONE, PairCounter, PairCounts
from diglot.align.grids import Grids, row_width
from diglot.align.options import FORWARD, REVERSE
from diglot.align.positions import Positions
from diglot.align.translation import Factors, TranslationTable
from diglot.align.words import WHOLE, Forms, Words
from diglot.core.arrays import Array, Float32s, Int32s, Int64s
from diglot.core.kernels import kernel
from diglot.core.tokens import Sentences


class Counting(NamedTuple):
    """How posteriors become counts."""

    letters: int  # the stem length that pairs are counted at
    least_share: float  # of a uniform guess; smaller shares of a link are not counted
    # While both directions are vague, their product is far too small beside the priors.
    geometric_mean: bool = False


class Tally(NamedTuple):
    """The sums of some shards, all in fixed point."""

    null_counts: tuple[Int64s, Int64s]  # by side
    positions: dict[int, Array]  # by direction
    likelihoods: dict[int, int]


def sum_tallies(tallies: Sequence[Tally]) -> Tally:
    total, *others = tallies
    for other in others:
        for sums, counts in zip(total.null_counts, other.null_counts, strict=True):
            sums += counts
        for way in total.positions:
            total.positions[way] += other.positions[way]
            total.likelihoods[way] += other.likelihoods[way]
    return total


def no_null_counts(words: tuple[Words, Words]) -> tuple[Int64s, Int64s]:
    source, target = (np.zeros(len(side.level(WHOLE).frequencies), np.int64) for side in words)
    return source, target


@dataclass(frozen=True)
class Expectation:
    """One round's E-step. Word pairs go to `counter`, and all else to the caller's tally."""

    table: TranslationTable
    factors: tuple[Factors, Factors]
    positions: dict[int, Positions]
    forms: tuple[Forms, Forms]
    counting: Counting
    counter: PairCounter

    def new_tally(self) -> Tally:
        return Tally(
            no_null_counts((self.forms[0].words, self.forms[1].words)),
            {way: model.new_tally() for way, model in self.positions.items()},
            dict.fromkeys(self.positions, 0),
        )

    def add(self, shard: Shard, tally: Tally, count_positions: bool) -> None:
        grids = self.table.grids(shard, self.factors)
        for way, model in self.positions.items():
            counts = tally.positions[way] if count_positions else None
            tally.likelihoods[way] += round(model.to_posteriors(grids[way], counts) * ONE)
            emitted = 1 - way
            word_ids = self.forms[emitted].ids(WHOLE)
            _count_null(grids[way], shard[emitted], word_ids, tally.null_counts[emitted])
        letters, least_share, geometric_mean = self.counting
        ids = self.forms[0].ids(letters), self.forms[1].ids(letters)
        ways = FORWARD in self.positions, REVERSE in self.positions
        keys, shares = _shares(shard, grids, ways, ids, least_share)
        if geometric_mean and all(ways):
            np.sqrt(shares, out=shares)
        counts = (shares * np.float32(ONE)).astype(np.int64)
        self.counter.add(PairCounts(keys, counts, counts))


@kernel
def _count_null(grids: Grids, text: Sentences, ids: Int32s, counts: Int64s) -> None:
    for pair in range(len(grids.given)):
        for word in range(grids.emitted[pair]):
            posterior = grids.cells[grids.starts[pair] + word * row_width(grids.given[pair])]
            counts[ids[text.ids[text.offsets[pair] + word]]] += int(posterior * ONE)


@kernel
def _shares(
    shard: Shard,
    grids: tuple[Grids, Grids],
    ways: tuple[bool, bool],
    ids: tuple[Int32s, Int32s],
    least_share: float,
) -> tuple[Int64s, Float32s]:
    """Each cell's expected link: the product of its posteriors (Liang, Taskar and Klein 2006)."""
    forward, reverse = grids
    keys = np.empty((forward.given * forward.emitted).sum() + 1, np.int64)
    shares, targets = np.empty(len(keys), np.float32), np.empty(forward.emitted.max(), np.int64)
    size, one = np.uintp(0), np.float32(1)
    for pair in range(len(forward.given)):
        words, other_words = forward.given[pair], forward.emitted[pair]
        choices = (words if ways[0] else 1) * (other_words if ways[1] else 1)
        least, width = np.float32(max(least_share / max(choices, 1), 1 / ONE)), row_width(words)
        for j in range(other_words):
            targets[j] = ids[1][shard.target.ids[shard.target.offsets[pair] + j]]
        for i in range(words):
            source = np.int64(ids[0][shard.source.ids[shard.source.offsets[pair] + i]]) << 32
            column = forward.starts[pair] + i + 1
            row = reverse.starts[pair] + i * row_width(other_words) + 1
            for j in range(other_words):
                share = forward.cells[np.uintp(column + j * width)] if ways[0] else one
                share *= reverse.cells[np.uintp(row + j)] if ways[1] else one
                keys[size], shares[size] = source | targets[np.uintp(j)], share
                size += np.uintp(share >= least)
    return keys[:size], shares[:size]
