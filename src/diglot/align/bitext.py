"""A corpus as the aligner sees it: two sides of token ids, cut into shards."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from diglot.align.options import SUBWORDS, Subwords
from diglot.align.subwords import check_pieces, spelt_text
from diglot.core.arrays import Bools, Float32s, Int64s, offsets_of
from diglot.core.columns import Column, release_memory
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.aside import WORTH_A_PROCESS, Aside, here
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
_ROOM_FOR_A_PROCESS = 2_000_000_000  # bytes
_BATCHES_AHEAD = 4
_SHARD_CELLS = 1 << 18  # a shard's grids should stay in the processor's cache
_CHUNK_TOKENS = 1 << 23
_PAIRS_AT_ONCE = 1 << 18
_WARNINGS_SHOWN = 20
_FEW_PAIRS = 1000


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


class Pieces(NamedTuple):
    """The subwords that the text was given in."""

    kind: Subwords
    sides: tuple[TokenStore, TokenStore]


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
    pieces: Pieces | None = None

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
        return pairs_summary(len(self), self.empty_pairs, self.overlong_pairs)


def pairs_summary(pairs: int, empty: int, overlong: int) -> str:
    skipped = {"with an empty side": empty, "too long": overlong}
    reasons = " and ".join(f"{count:,} {why}" for why, count in skipped.items() if count)
    aligned = counted(pairs - empty - overlong, "pair")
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
    return BitextReader(pairs, place, tokenize, rules, keep_text).whole(more)


class BitextReader:
    """Reads a corpus whole or in parts, and gives each warning once.

    With `subwords` the text is in pieces, and the words are those of the text that they spell.
    """

    def __init__(
        self,
        pairs: Pairs,
        place: Workplace,
        tokenize: bool,
        rules: WordRules = CURRENT,
        keep_text: bool = False,
        subwords: Subwords | None = None,
    ) -> None:
        if subwords is not None:
            check_choice("kind of subwords", subwords, SUBWORDS)
        self.pairs, self.place = pairs, place
        self._name = str(pairs) if isinstance(pairs, Corpus) else "the corpus"
        self._tokenize, self._rules, self._keep_text = tokenize, rules, keep_text
        self._subwords = subwords
        self._spaces_told = tokenize and not subwords
        self._pieces_checked = not subwords
        self._pairs_read = self._overlong = 0

    def whole(self, more: Iterable[Pair] = ()) -> Bitext:
        bitext = self.read(chain(corpus_batches(self.pairs), corpus_batches(more)))
        self.check_not_empty()
        return bitext

    def check_not_empty(self) -> None:
        if isinstance(self.pairs, Corpus) and not self._pairs_read:
            raise InputError(f"{self._name}: the corpus is empty")

    def read(self, batches: Iterable[Batch]) -> Bitext:
        place, stash = self.place, self.place.stash(0.05)
        stores = [TokenStore(stash) for _ in range(4 if self._subwords else 2)]
        text = []
        empty, overlong_before = 0, self._overlong
        batches = iter(batches)
        first = list(islice(batches, 2))
        threads = place.threads if len(first) > 1 else 1  # threads cost more than a few pairs do
        with progress("Reading") as advance, Aside() as aside:
            for batch, sides in self._interned(chain(first, batches), threads, aside):
                lengths = np.array([np.diff(side.sentences.offsets) for side in sides])
                is_empty = lengths.min(axis=0) == 0
                is_overlong = ~is_empty & (lengths.max(axis=0) > MAX_TOKENS)
                self._tell_overlong(batch, lengths, is_overlong)
                self._spaces_told = self._spaces_told or _tell_other_spaces(batch)
                if self._subwords and not self._pieces_checked and not is_empty.all():
                    self._pieces_checked = True
                    check_pieces(sides[:2], sides[2:], self._subwords, self._name)
                empty += int(is_empty.sum())
                for store, side in zip(stores, sides, strict=True):
                    store.add(_emptied(side, is_empty | is_overlong))
                if self._keep_text:
                    text.append(stash.put_items([batch], batch.size))
                what = f"the vocabulary of {self._name}, as far as it has been read,"
                place.require(_word_bytes(stores), what, "split the words into subwords first")
                advance(len(is_empty))
        for _ in map_shards(TokenStore.flush, stores, threads):
            pass
        self._pairs_read += len(stores[0])
        if len(stores[0]) > _FEW_PAIRS:
            release_memory()
        return Bitext(
            (stores[0], stores[1]),
            self._name,
            self._tokenize,
            place,
            self._rules,
            empty,
            self._overlong - overlong_before,
            text,
            pieces=Pieces(self._subwords, (stores[2], stores[3])) if self._subwords else None,
        )

    def _interned(
        self, batches: Iterable[Batch], threads: int, aside: Aside
    ) -> Iterator[tuple[Batch, list[Interned]]]:
        """Tokenising is plain Python, so of a large corpus another process takes the targets."""
        if not self._tokenize or self._subwords:
            yield from map_shards(self._intern, batches, threads)
            return
        has_spare_core, pairs = threads > 1 and self.place.room > _ROOM_FOR_A_PROCESS, 0
        waiting: deque[tuple[Batch, Interned, Callable[[], Interned]]] = deque()
        for batch in batches:
            pairs += len(batch.source)
            start = aside.start if has_spare_core and pairs > WORTH_A_PROCESS else here
            target = start(partial(_tokenized, batch.target, self._rules))
            waiting.append((batch, _tokenized(batch.source, self._rules), target))
            if len(waiting) > _BATCHES_AHEAD:
                oldest, source, target = waiting.popleft()
                yield oldest, [source, target()]
        yield from ((batch, [source, target()]) for batch, source, target in waiting)

    def _intern(self, batch: Batch) -> tuple[Batch, list[Interned]]:
        """The words of each side, and then any pieces."""
        texts, pieces = [batch.source, batch.target], []
        if self._subwords:
            pieces = list(map(intern_lines, texts))
            texts = [spelt_text(side, self._subwords) for side in pieces]
        words = partial(_tokenized, rules=self._rules) if self._tokenize else intern_lines
        return batch, [*map(words, texts), *pieces]

    def _tell_overlong(self, batch: Batch, lengths: Int64s, is_overlong: Bools) -> None:
        for index in np.flatnonzero(is_overlong)[: max(_WARNINGS_SHOWN - self._overlong, 0)]:
            log.warning(
                f"{batch.place(index)}: not aligned; a side has {lengths[:, index].max():,} "
                f"tokens, and the limit is {MAX_TOKENS:,}"
            )
        self._overlong += int(is_overlong.sum())


def _tokenized(texts: Column, rules: WordRules) -> Interned:
    return intern_tokens(list(map(rules.split, texts.to_pylist())))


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
