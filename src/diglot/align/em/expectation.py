"""The E-step: from the posteriors of a shard to expected counts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Chunk, Shard
from diglot.align.em.counts import ONE, PairCounter, PairCounts, added, summed
from diglot.align.em.positions import Positions
from diglot.align.em.translation import Lookup
from diglot.align.encoder.guide import Guide
from diglot.align.grids import Grids, row_width, word_pairs
from diglot.align.options import FORWARD, REVERSE
from diglot.core.arrays import Array, Float32s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.shards import tally_shards
from diglot.core.tokens import Sentences


class Counting(NamedTuple):
    """How posteriors become counts."""

    letters: int  # the stem length that pairs are counted at
    least_share: float  # of a uniform guess; smaller shares of a link are not counted
    # While both directions are vague, their product is far too small beside the priors.
    geometric_mean: bool = False
    prune: float = 0  # nor are shares under this, however long the pair


class ShardSums(NamedTuple):
    """The sums of some shards, all of them whole numbers."""

    null_counts: tuple[Int64s, Int64s]  # by side, in fixed point
    seen: tuple[Int64s, Int64s]  # by side
    positions: dict[int, Array]  # by direction, in fixed point
    likelihoods: dict[int, int]

    def plus(self, other: "ShardSums") -> "ShardSums":
        return ShardSums(
            added(self.null_counts, other.null_counts),
            added(self.seen, other.seen),
            {way: own + other.positions[way] for way, own in self.positions.items()},
            {way: own + other.likelihoods[way] for way, own in self.likelihoods.items()},
        )


class Sums(NamedTuple):
    pairs: PairCounts
    tally: ShardSums


def add_sums(many: Iterable[Sums]) -> Sums:
    parts = list(many)
    pairs = summed(*(part.pairs for part in parts))
    return Sums(pairs, reduce(ShardSums.plus, (part.tally for part in parts)))


def zero_counts(sizes: Sequence[int]) -> tuple[Int64s, Int64s]:
    return np.zeros(sizes[0], np.int64), np.zeros(sizes[1], np.int64)


@dataclass(frozen=True)
class Expectation:
    """One round's E-step, which threads and a cluster's workers run alike."""

    lookup: Lookup
    guide: Guide | None
    positions: dict[int, Positions]
    word_ids: tuple[Int32s, Int32s]  # of each side's distinct tokens
    word_totals: Sequence[int]
    counted_ids: tuple[Int32s, Int32s]  # the same at the length that pairs are counted at
    counting: Counting
    stride: int  # the round reads one shard in so many,
    position_stride: int  # and counts positions in one in so many

    def over(
        self,
        shard: Callable[[int], Shard],
        numbers: range,
        counter: PairCounter,
        threads: int,
        watch: Callable[[], None] = lambda: None,
    ) -> Sums:
        def add(number: int, tally: ShardSums) -> None:
            self._add(number, shard(number), tally, counter)
            watch()

        chosen = numbers[-numbers.start % self.stride :: self.stride]
        tallies = tally_shards(add, chosen, self._new_tally, threads)
        return Sums(counter.result(), reduce(ShardSums.plus, tallies))

    def over_chunk(self, chunk: Chunk) -> Sums:
        first, shards = chunk
        numbers = range(first, first + len(shards))
        return self.over(lambda number: shards[number - first], numbers, PairCounter(), 1)

    def _new_tally(self) -> ShardSums:
        return ShardSums(
            zero_counts(self.word_totals),
            zero_counts(self.word_totals),
            {way: model.new_tally() for way, model in self.positions.items()},
            dict.fromkeys(self.positions, 0),
        )

    def _add(self, number: int, shard: Shard, tally: ShardSums, counter: PairCounter) -> None:
        grids = self.lookup.grids(shard)
        if self.guide:
            self.guide.blend(number, shard, grids)
        for side in (0, 1):
            _count_words(shard[side].ids, self.word_ids[side], tally.seen[side])
        for way, model in self.positions.items():
            counts = tally.positions[way] if number % self.position_stride == 0 else None
            tally.likelihoods[way] += round(model.to_posteriors(grids[way], counts) * ONE)
            emitted = 1 - way
            _count_null(
                grids[way], shard[emitted], self.word_ids[emitted], tally.null_counts[emitted]
            )
        _, least_share, geometric_mean, prune = self.counting
        ways = FORWARD in self.positions, REVERSE in self.positions
        least = max(prune, 1 / ONE)
        keys = np.empty(word_pairs(grids[0]) + 1, np.int64)
        shares = np.empty(len(keys), np.float32)
        targets = self.counted_ids[1].take(shard.target.ids)
        sources = self.counted_ids[0].take(shard.source.ids)
        size = _shares(sources, targets, grids, ways, float(least_share), least, keys, shares)
        keys, shares = keys[:size], shares[:size]
        if geometric_mean and all(ways):
            np.sqrt(shares, out=shares)
        counts = (shares * np.float32(ONE)).astype(np.int64)
        counter.add(PairCounts(keys, counts, counts))


@kernel
def _count_words(tokens: Int32s, ids: Int32s, counts: Int64s) -> None:
    for token in tokens:
        counts[ids[token]] += 1


@kernel
def _count_null(grids: Grids, text: Sentences, ids: Int32s, counts: Int64s) -> None:
    for pair in range(len(grids.given)):
        for word in range(grids.emitted[pair]):
            posterior = grids.cells[grids.starts[pair] + word * row_width(grids.given[pair])]
            counts[ids[text.ids[text.offsets[pair] + word]]] += int(posterior * ONE)


@bare_kernel
def _shares(
    sources: Int32s,
    targets: Int32s,
    grids: tuple[Grids, Grids],
    ways: tuple[bool, bool],
    least_share: float,
    floor: float,
    keys: Int64s,
    shares: Float32s,
) -> int:
    """Each cell's expected link: the product of its posteriors (Liang, Taskar and Klein 2006)."""
    forward, reverse = grids
    size, one, first_source, first_target = np.uintp(0), np.float32(1), 0, 0
    for pair in range(len(forward.given)):
        words, other_words = forward.given[pair], forward.emitted[pair]
        choices = (words if ways[0] else 1) * (other_words if ways[1] else 1)
        least, width = np.float32(max(least_share / max(choices, 1), floor)), row_width(words)
        for i in range(words):
            source = np.int64(sources[first_source + i]) << 32
            column = forward.starts[pair] + i + 1
            row = reverse.starts[pair] + i * row_width(other_words) + 1
            for j in range(other_words):
                share = forward.cells[np.uintp(column + j * width)] if ways[0] else one
                share *= reverse.cells[np.uintp(row + j)] if ways[1] else one
                keys[size], shares[size] = source | targets[np.uintp(first_target + j)], share
                size += np.uintp(share >= least)
        first_source, first_target = first_source + words, first_target + other_words
    return int(size)
