"""An interned text of any length, in blocks that may lie on disk."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Self

import numpy as np
import xxhash

from diglot.core.arrays import Int64s, offsets_of
from diglot.core.columns import column_bytes, take
from diglot.core.runtime.stash import Stash, Stashed
from diglot.core.tokens import Interned, Sentences, Vocabulary, intern_tokens, join_interned

BLOCK_TOKENS = 1 << 22

_NOTHING = intern_tokens([])


class TokenStore:
    """Filled by `add` and then `flush`. Words are numbered in order of first use."""

    def __init__(self, stash: Stash) -> None:
        self.vocabulary = _NOTHING.vocabulary
        self.frequencies = np.zeros(0, np.int64)
        self._stash = stash
        self._blocks: list[tuple[Stashed, Stashed]] = []
        self._starts = [0]  # the first sentence of each block
        self._pending: list[Interned] = []
        self._pending_size = 0
        self._hashes = xxhash.xxh3_64(), xxhash.xxh3_64()

    @classmethod
    def of(cls, shards: Iterable[Interned], stash: Stash | None = None) -> Self:
        store = cls(stash or Stash())
        for shard in shards:
            store.add(shard)
        store.flush()
        return store

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def tokens(self) -> int:
        return int(self.frequencies.sum())

    def add(self, shard: Interned) -> None:
        self._pending.append(shard)
        self._pending_size += len(shard.sentences.ids) + len(shard.sentences.offsets)
        # Each flush hashes the whole vocabulary, so blocks have to grow with it.
        if self._pending_size >= max(BLOCK_TOKENS, 2 * len(self.vocabulary)):
            self.flush()

    def flush(self) -> None:
        if not self._pending:
            return
        known = Interned(self.vocabulary, _NOTHING.sentences)
        self.vocabulary, (ids, offsets) = join_interned([known, *self._pending])
        self._pending, self._pending_size = [], 0
        new_words = np.zeros(len(self.vocabulary) - len(self.frequencies), np.int64)
        self.frequencies = np.concatenate([self.frequencies, new_words])
        np.add.at(self.frequencies, ids, 1)
        self._hashes[0].update(ids.data)
        self._hashes[1].update(np.diff(offsets).data)
        self._blocks.append((self._stash.put(ids), self._stash.put(offsets)))
        self._starts.append(len(self) + len(offsets) - 1)

    def window(self, start: int, stop: int) -> Sentences:
        """The sentences from `start` to `stop`, with offsets from 0."""
        parts = [Sentences(ids[at[0] : at[-1]], at - at[0]) for ids, at in self._parts(start, stop)]
        if len(parts) == 1:
            return parts[0]
        ids = np.concatenate([_NOTHING.sentences.ids, *(part.ids for part in parts)])
        return Sentences(ids, offsets_of(self.lengths(start, stop)))

    def lengths(self, start: int, stop: int) -> Int64s:
        parts = (np.diff(offsets) for _, offsets in self._parts(start, stop))
        return np.concatenate([np.zeros(0, np.int64), *parts])

    def excerpt(self, start: int, stop: int) -> Interned:
        """A `window` as if it had been interned alone."""
        ids, offsets = self.window(start, stop)
        used, firsts = np.unique(ids, return_index=True)
        used = used[np.argsort(firsts)]
        new_ids = np.empty(len(self.vocabulary), np.int32)
        new_ids[used] = np.arange(len(used))
        words = Vocabulary(take(self.vocabulary.column, used))
        return Interned(words, Sentences(new_ids[ids], offsets))

    def blocks(self) -> Iterator[Interned]:
        for start, stop in pairwise(self._starts):
            yield Interned(self.vocabulary, self.window(start, stop))

    def whole(self) -> Interned:
        return Interned(self.vocabulary, self.window(0, len(self)))

    def digest(self) -> str:
        """Tells this text from any other."""
        words = (xxhash.xxh3_64(part.data) for part in column_bytes(self.vocabulary.column))
        return "".join(one.hexdigest() for one in (*self._hashes, *words))

    def _parts(self, start: int, stop: int) -> Iterator[tuple[Stashed, Int64s]]:
        """The ids of each block that holds some of these sentences, and their offsets there."""
        last = min(bisect_left(self._starts, stop), len(self._blocks))
        for block in range(bisect_right(self._starts, start) - 1, last):
            (ids, offsets), first = self._blocks[block], self._starts[block]
            yield ids, offsets[max(start - first, 0) : stop - first + 1]
