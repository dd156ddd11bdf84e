"""A corpus as the aligner sees it: two sides of token ids, cut into shards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Bools, Float32s, Int64s, offsets_of
from diglot.core.errors import InputError
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import StashedItems
from diglot.core.runtime.workplace import Workplace
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Interned, Sentences, intern_lines, intern_tokens, other_space_rows
from diglot.corpus.pairs import Batch, Pair
from diglot.corpus.reading import Corpus, Pairs, corpus_batches
from diglot.text.word_rules import CURRENT, WordRules

if TYPE_CHECKING:
    from diglot.core.runtime.cluster import Task

MAX_TOKENS = 4096  # a side; a pair at the limit takes about 600 MB
WORD_BYTES = 400  # of memory for each distinct token, with its stems and its factors

_CELL_BYTES = 36
_SHARD_CELLS = 1 << 18  # a shard's grids should stay in the processor's cache
_CHUNK_TOKENS = 1 << 23
_PAIRS_AT_ONCE = 1 << 18
_WARNINGS_SHOWN = 20


class Shard(NamedTuple):
    """Consecutive pairs, with offsets from 0."""

    source: Sentences
    target: Sentences


class Chunk(NamedTuple):
    """Consecutive shards that a worker of a cluster holds, and the number of the first."""

    first: int
    shards: list[Shard]


class Similarities(NamedTuple):
    """An encoder's cosines for some pairs, each pair's as [source word, target word]."""

    pairs: Int64s  # their numbers, rising
    starts: Int64s  # in `cells`; copies of a pair share theirs
    cells: Float32s
    size: int  # of memory, with the encoder's own


@dataclass(frozen=True)
class Bitext:
    """Pairs that cannot be aligned keep their place, with no tokens on either side."""

    sides: tuple[TokenStore, TokenStore]
    name: str
    tokenized: bool
    place: Workplace
    rules: WordRules = CURRENT
    empty_pairs: int = 0
    overlong_pairs: int = 0
    text: Sequence[StashedItems[Batch]] = ()  # if it was asked for
    similarities: Similarities | None = None

    def __len__(self) -> int:
        return len(self.sides[0])

    @property
    def tokens(self) -> int:
        return self.sides[0].tokens + self.sides[1].tokens

    def batches(self) -> Iterator[Batch]:
        return (batch for stashed in self.text for batch in stashed)

    def pairs(self) -> Iterator[Pair]:
        return (pair for batch in self.batches() for pair in batch.pairs())

    def lengths(self) -> Iterator[tuple[Int64s, Int64s]]:
        """Of the source and the target of each pair, for many pairs at a time."""
        for start in range(0, len(self), _PAIRS_AT_ONCE):
            source, target = (side.lengths(start, start + _PAIRS_AT_ONCE) for side in self.sides)
            yield source, target

    @cached_property
    def cuts(self) -> Int64s:
        """The first pair of each shard, and then the number of pairs."""
        return self.cut(
            lambda source, target: source * target + 8 * (source + target), _SHARD_CELLS
        )

    def cut(self, cost_of: Callable[[Int64s, Int64s], Int64s], share: int) -> Int64s:
        """Cuts between pairs that cost about `share` together.

        Skipped pairs should cost nothing, so that they do not move the cuts.
        """
        cuts, first, spent, last = [], 0, 0, -1
        for lengths in self.lengths():
            totals = spent + offsets_of(cost_of(*lengths))
            numbers = totals[:-1] // share
            cuts.append(first + np.flatnonzero(np.diff(numbers, prepend=last)))
            first, spent, last = first + len(numbers), int(totals[-1]), int(numbers[-1])
        return np.concatenate([*cuts, [len(self)]])

    @property
    def shard_count(self) -> int:
        return len(self.cuts) - 1

    def shard(self, number: int) -> Shard:
        start, stop = self.cuts[number : number + 2].tolist()
        return Shard(self.sides[0].window(start, stop), self.sides[1].window(start, stop))

    def shards(self) -> Iterator[Shard]:
        return map(self.shard, range(self.shard_count))

    @cached_property
    def chunks(self) -> list["Task"]:
        """The shards on the cluster's workers, where they stay from round to round."""
        cluster = self.place.cluster
        assert cluster
        each = max(2, -(-self.tokens // (_CHUNK_TOKENS * cluster.slots)))
        numbers = np.array_split(np.arange(self.shard_count), each * cluster.slots)
        runs = (run.tolist() for run in numbers if len(run))
        return [cluster.keep(Chunk(run[0], list(map(self.shard, run)))) for run in runs]

    @cached_property
    def working_bytes(self) -> int:
        """The memory for this text's words, the grids of its longest pairs, and any encoder."""
        threads, longest = self.place.threads, np.zeros(0, np.int64)
        for source, target in self.lengths():
            cells = source * target
            longest = np.sort(np.append(longest, cells[cells > _SHARD_CELLS]))[-threads:]
        encoded = self.similarities.size if self.similarities else 0
        return _word_bytes(self.sides) + _CELL_BYTES * int(longest.sum()) + encoded

    def select(self, *ranges: range) -> "Bitext":
        """These pairs, in memory, without their text and with only their own words."""
        source, target = (
            TokenStore.of(side.excerpt(one.start, one.stop) for one in ranges)
            for side in self.sides
        )
        return Bitext((source, target), self.name, self.tokenized, self.place, self.rules)

    def summary(self) -> str:
        skipped = {"with an empty side": self.empty_pairs, "too long": self.overlong_pairs}
        reasons = " and ".join(f"{count:,} {why}" for why, count in skipped.items() if count)
        aligned = counted(len(self) - sum(skipped.values()), "pair")
        return f"{aligned}; skipped {reasons}" if reasons else aligned


def read_bitext(
    pairs: Pairs,
    place: Workplace,
    *,
    tokenize: bool,
    rules: WordRules = CURRENT,
    keep_text: bool = False,
    more: Iterable[Pair] = (),
) -> Bitext:
    """Split at whitespace or, with `tokenize`, as raw text. `more` pairs follow the corpus's."""

    def intern(batch: Batch) -> tuple[Batch, list[Interned]]:
        if not tokenize:
            return batch, [intern_lines(side) for side in (batch.source, batch.target)]
        texts = batch.source.to_pylist(), batch.target.to_pylist()
        return batch, [intern_tokens([rules.split(text) for text in side]) for side in texts]

    name = str(pairs) if isinstance(pairs, Corpus) else "the corpus"
    stash = place.stash(0.05)
    stores = TokenStore(stash), TokenStore(stash)
    text = []
    empty = overlong = 0
    spaces_told = tokenize
    batches = chain(corpus_batches(pairs), corpus_batches(more))
    with progress("Reading") as advance:
        for batch, sides in map_shards(intern, batches, place.threads):
            lengths = np.array([np.diff(side.sentences.offsets) for side in sides])
            is_empty = lengths.min(axis=0) == 0
            is_overlong = ~is_empty & (lengths.max(axis=0) > MAX_TOKENS)
            for index in np.flatnonzero(is_overlong)[: max(_WARNINGS_SHOWN - overlong, 0)]:
                log.warning(
                    f"{batch.place(index)}: not aligned; a side has {lengths[:, index].max():,} "
                    f"tokens, and the limit is {MAX_TOKENS:,}"
                )
            spaces_told = spaces_told or _tell_other_spaces(batch)
            empty += int(is_empty.sum())
            overlong += int(is_overlong.sum())
            for store, side in zip(stores, sides, strict=True):
                store.add(_emptied(side, is_empty | is_overlong))
            if keep_text:
                text.append(stash.put_items([batch], batch.size))
            what = f"the vocabulary of {name}, as far as it has been read,"
            place.require(_word_bytes(stores), what, "split the words into subwords first")
            advance(len(is_empty))
    for _ in map_shards(TokenStore.flush, stores, place.threads):
        pass
    if isinstance(pairs, Corpus) and not len(stores[0]):
        raise InputError(f"{name}: the corpus is empty")
    pa.default_memory_pool().release_unused()  # or Arrow keeps it from the arrays of training
    return Bitext(stores, name, tokenize, place, rules, empty, overlong, text)


def _tell_other_spaces(batch: Batch) -> bool:
    rows = [*other_space_rows(batch.source)[:1], *other_space_rows(batch.target)[:1]]
    if rows:
        log.warning(
            f"{batch.place(min(rows))}: a no-break or other non-ASCII space splits tokens, here "
            "and on any later line. A tool that splits at ASCII spaces alone, as fast_align and "
            "Moses do, will count other positions; replace such spaces before both read the text"
        )
    return bool(rows)


def _word_bytes(sides: Iterable[TokenStore]) -> int:
    return WORD_BYTES * sum(len(side.vocabulary) for side in sides)


def _emptied(side: Interned, skipped: Bools) -> Interned:
    if not skipped.any():
        return side
    ids, lengths = side.sentences.ids, np.diff(side.sentences.offsets)
    kept = Sentences(ids[np.repeat(~skipped, lengths)], offsets_of(lengths * ~skipped))
    return Interned(side.vocabulary, kept)
