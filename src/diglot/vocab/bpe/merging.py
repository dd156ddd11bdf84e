"""Applying merges to words."""

import heapq
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, inline_kernel, kernel
from diglot.vocab.markers import CONTINUED, FIRST_ENTRY, UNSEEN
from diglot.vocab.strings import Strings, frozen, points_of
from diglot.vocab.table import Table, look_up

END_OF_WORD = "</w>"


class Merges(NamedTuple):
    """Merges in order. Only those read from subword-nmt can hold END_OF_WORD.

    In its `version` "0.1" that is a symbol after the word, and in "0.2" part of the last character.
    """

    pairs: list[tuple[str, str]]
    version: str = "0.1"
    joins: int = 0  # how many of the first pairs only put a letter and its marks together

    @property
    def learned(self) -> list[tuple[str, str]]:
        return self.pairs[self.joins :]

    def first(self, count: int | None) -> "Merges":
        return self._replace(pairs=self.pairs[: self.joins] + self.learned[:count])

    def products(self) -> list[str]:
        return [(left + right).removesuffix(END_OF_WORD) for left, right in self.pairs]


class Segmenter:
    """Cuts words into a codec's entries, which include every product of `merges`."""

    def __init__(self, entries: list[str], merges: Merges) -> None:
        # A symbol is an entry's place, plus `ended` if END_OF_WORD follows. The last entry is "".
        self._ended = ended = len(entries) + 1
        places = {entry: place for place, entry in enumerate([*entries, ""])}

        def symbol(text: str) -> int:
            entry = text.removesuffix(END_OF_WORD)
            return places[entry] + (ended if entry != text else 0)

        keys = [symbol(left) << 32 | symbol(right) for left, right in merges.pairs]
        self._ranks = Table.of(np.array(keys, np.int64))
        self._products = np.array([symbol(left + right) for left, right in merges.pairs], np.int32)
        ends_matter = bool((self._products >= ended).any())
        self._version = merges.version if ends_matter else None
        characters = [entry for entry in entries if len(entry) == 1]
        points = points_of("".join(characters))
        self._character_symbols = np.full(points.max(initial=0) + 2, UNSEEN, np.int32)
        self._character_symbols[points] = [places[character] for character in characters]

    def spell(self, words: Strings) -> Int32s:
        """For each character, the id of the token that starts there, CONTINUED or UNSEEN."""
        symbols = self._character_symbols.take(words.points, mode="clip")
        offsets = words.offsets
        if self._version == "0.1":
            symbols = np.insert(symbols, offsets[1:], 2 * self._ended - 1)
            offsets = offsets + np.arange(len(offsets))
        elif self._version == "0.2":
            last = offsets[1:] - 1
            symbols[last[symbols[last] >= 0]] += self._ended
        _merge_words(symbols, frozen(offsets), self._ranks, self._products)
        if self._version == "0.1":
            symbols = np.delete(symbols, offsets[1:] - 1)
        return np.where(symbols >= 0, symbols % self._ended + FIRST_ENTRY, symbols)


@kernel
def _merge_words(symbols: Int32s, offsets: Int64s, ranks: Table, products: Int32s) -> None:
    """Merge the earliest-learned pair first, from the left. A heap keeps long words at n log n."""
    before = np.empty(len(symbols), np.int32)
    after = np.empty(len(symbols), np.int32)
    queue = [0][:0]  # a rank in the high half, a position in the low
    for word in range(len(offsets) - 1):
        start, stop = offsets[word], offsets[word + 1]
        for i in range(start, stop):
            before[i], after[i] = i - 1, i + 1
            if i + 1 < stop:
                _offer(queue, _rank_of(ranks, symbols[i], symbols[i + 1]), i)
        while queue:
            best = heapq.heappop(queue)
            rank, left = best >> 32, best & 0xFFFFFFFF
            right = after[left]
            if right == stop or _rank_of(ranks, symbols[left], symbols[right]) != rank:
                continue
            symbols[left], symbols[right] = products[rank], CONTINUED
            after[left] = after[right]
            if left > start:
                _offer(queue, _rank_of(ranks, symbols[before[left]], symbols[left]), before[left])
            if after[left] < stop:
                before[after[left]] = left
                _offer(queue, _rank_of(ranks, symbols[left], symbols[after[left]]), left)


@bare_kernel
def _rank_of(ranks: Table, left: int, right: int) -> int:
    return look_up(ranks, left << 32 | right) if left >= 0 and right >= 0 else -1


@inline_kernel
def _offer(queue: list[int], rank: int, position: int) -> None:
    if rank >= 0:
        heapq.heappush(queue, rank << 32 | position)
