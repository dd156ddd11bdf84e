"""The passes that turn linked text into a phrase table, in bounded memory.

1. Count the links of each word pair, and the phrase pairs of each shard.
2. Deal the target phrases by their hash, count each bucket, and hand the counts back in order.
3. Deal the rows of phrase pairs by ranges of their source phrase.
4. Sort each bucket, merge its equal pairs, and write its lines.

The lines are sorted in full, so the sizes of blocks and buckets leave no trace in them.
"""

from collections.abc import Callable, Iterable
from math import isqrt
from typing import IO, TypeVar

import numpy as np

from diglot.align.bitext import Bitext, Shard
from diglot.align.em.counts import PairCounter
from diglot.align.links.arrays import Links, join_links
from diglot.align.phrases.buckets import Buckets, by_order, first_equals
from diglot.align.phrases.lines import Lines, LineWriter
from diglot.align.phrases.rows import Side, fill_rows, row_width
from diglot.align.phrases.spans import Linked, count_spans, phrase_spans
from diglot.align.phrases.weights import WordWeights, link_counts
from diglot.core.arrays import Int32s, Int64s
from diglot.core.progress import progress
from diglot.core.runtime.shards import cut_shards, map_shards
from diglot.core.runtime.stash import Stashed

BUCKET_ROWS = 1 << 16  # few enough to be sorted in the processor's cache

_SLICE_ROWS = 128  # of a bucket in a block, at least; so a large table has larger ones of both
_BLOCK_BUCKETS = 4  # a block has the rows of so many
_ROOM_FOR_A_ROW = 8000  # bytes for each row of a bucket, so that a low limit makes them smaller
_SAMPLED = 32  # rows for each bucket
_LINK_BYTES = 100  # of memory for each distinct linked word pair
_STASHED = 0.2  # of the room, for the rows; the target phrases get half of that
_ADVICE = "lower --max-length"

Result = TypeVar("Result")


class TableBuilder:
    """`links` has those of each shard of the bitext."""

    def __init__(self, bitext: Bitext, links: Iterable[Links], longest: int) -> None:
        self._bitext, self._place, self._longest = bitext, bitext.place, longest
        stash = self._place.stash(0.05)
        self._links = [
            stash.put_items([one], one.keys.nbytes + one.offsets.nbytes) for one in links
        ]
        source, target = (Side(side.vocabulary, longest) for side in bitext.sides)
        self._sides, self._width = (source, target), row_width((source, target), longest)
        self._held = bitext.working_bytes
        self._weights, self._counts = self._survey()
        self.found = int(self._counts.sum())
        fitting = min(BUCKET_ROWS, self._place.room // _ROOM_FOR_A_ROW)
        rows = max(fitting, isqrt(self.found * _SLICE_ROWS // _BLOCK_BUCKETS), 1)
        self._blocks = cut_shards(self._counts, _BLOCK_BUCKETS * rows)
        self._buckets = self.found // rows + 1
        self._held += 2 * 8 * len(self._blocks) * self._buckets
        largest = max(int(self._counts[start:stop].sum()) for start, stop in self._blocks)
        self._block_bytes = largest * (8 * self._width + 100)

    def write(self, stream: IO[bytes]) -> int:
        """Returns the number of lines."""
        if not self.found:
            return 0
        rows, writer = self._dealt_rows(), LineWriter(self._sides, self._longest)

        def lines(bucket: int) -> Lines:
            return writer.lines(rows.take(bucket))

        # Text waits for its turn, and a large bucket is one of few distinct pairs.
        size = int(rows.sizes.max()) * (8 * self._width + 40) + int(rows.sizes.mean()) * 3 * 200
        written = 0
        for some in self._each("Writing phrases", lines, self._buckets, size):
            writer.send(some, stream)
            written += some.total
        return written

    def _each(
        self, description: str, work: Callable[[int], Result], count: int, size: int
    ) -> Iterable[Result]:
        """On as many threads as there is room for, if each takes `size`."""
        place = self._place
        stashed = 2 * _STASHED  # with the tokens and the links
        place.require((self._held + size) / (1 - stashed), "the phrase table", _ADVICE)
        fitting = int(place.room * (1 - stashed) - self._held) // max(size, 1)
        with progress(description, count) as advance:
            for result in map_shards(work, range(count), min(max(fitting, 1), place.threads)):
                yield result
                advance(1)

    def _linked(self, start: int, stop: int) -> Linked:
        """Of these shards, with the words' ranks for ids."""
        first, last = self._bitext.cuts[[start, stop]].tolist()
        texts = (store.window(first, last) for store in self._bitext.sides)
        ranked = (t._replace(ids=s.ranks[t.ids]) for t, s in zip(texts, self._sides, strict=True))
        return Linked.of(Shard(*ranked), join_links([one[0] for one in self._links[start:stop]]))

    def _survey(self) -> tuple[WordWeights, Int64s]:
        counter, nulls = PairCounter(), [side.packing.end for side in self._sides]

        def survey(shard: int) -> int:
            linked = self._linked(shard, shard + 1)
            counter.add(link_counts(linked, nulls))
            self._place.require(self._held + _LINK_BYTES * len(counter), "the table of links")
            return count_spans(linked, self._longest)

        counts = np.array(list(self._each("Counting links", survey, len(self._links), 0)))
        self._held += _LINK_BYTES // 2 * len(counter)
        return WordWeights(counter.result(), nulls), counts

    def _spans(self, block: int) -> tuple[Linked, Int32s]:
        linked, count = (
            self._linked(*self._blocks[block]),
            self._counts[slice(*self._blocks[block])],
        )
        return linked, phrase_spans(linked, self._longest, int(count.sum()))

    def _target_counts(self) -> tuple[Callable[[int], Int64s], Int64s]:
        """What gives the count of each span's target in a block; and a sample of the sources."""
        (source, target), stash = self._sides, self._place.stash(_STASHED / 2)
        phrases = Buckets(len(self._blocks), self._buckets, target.columns + 1, stash)
        stride = max(self.found // (self._buckets * _SAMPLED), 1) | 1
        places: dict[int, Stashed] = {}
        answers: dict[int, Stashed] = {}

        def deal(block: int) -> Int64s:
            linked, spans = self._spans(block)
            keys = target.phrases(linked.text.target.ids, spans, 1)
            places[block] = stash.put(phrases.put_counted(block, keys))
            answers[block] = stash.empty(int(phrases.bounds[block, -1]), np.int64)
            return source.phrases(linked.text.source.ids, spans[::stride].copy(), 0)[:, 0]

        def count(bucket: int) -> None:
            rows = phrases.take(bucket)
            firsts = first_equals(rows, target.columns)
            totals, done = np.bincount(firsts, rows[:, -1]).astype(np.int64)[firsts], 0
            for block, start, stop in phrases.slices(bucket):
                answers[block][start:stop] = totals[done : done + stop - start]
                done += stop - start

        samples = list(self._each("Finding phrases", deal, len(self._blocks), self._block_bytes))
        size = int(phrases.sizes.max()) * (8 * target.columns + 60)
        list(self._each("Counting phrases", count, self._buckets, size))
        return lambda block: answers.pop(block)[:][places.pop(block)[:]], np.concatenate(samples)

    def _dealt_rows(self) -> Buckets:
        target_counts, sample = self._target_counts()
        splitters = np.sort(sample)[np.arange(self._buckets) * len(sample) // self._buckets]
        dealt = Buckets(len(self._blocks), self._buckets, self._width, self._place.stash(_STASHED))

        def deal(block: int) -> None:
            linked, spans = self._spans(block)
            sources = self._sides[0].phrases(linked.text.source.ids, spans, 0)
            places = dealt.places(block, by_order(sources, splitters))
            rows, factors = (
                np.empty((len(spans), self._width), np.int64),
                self._weights.factors(linked),
            )
            fill_rows(rows, places, linked, spans, self._sides, factors, target_counts(block))
            dealt.put(block, rows)

        list(self._each("Pairing phrases", deal, len(self._blocks), self._block_bytes))
        return dealt
