"""Learning byte-pair merges (Gage 1994; Sennrich, Haddow and Birch 2016).

With `id` once and `if` twice, `i f` is the most frequent pair and is merged first, then `i d`.

Each pair keeps a list of its occurrences, so a merge costs only as much as it changes. Every pair
that a merge creates holds the new symbol, so the other symbol finds it, without hashing.
"""

import heapq
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.vocab.bpe.clusters import first_symbols
from diglot.vocab.bpe.merging import Merges
from diglot.vocab.strings import Counts

# Without a limit, one long word and merges to spare would make tokens of any length.
LONGEST_TOKEN = 128


class _Words(NamedTuple):
    """Symbols in doubly linked lists, with one element for each character. -1 is none."""

    symbols: Int32s
    before: Int32s
    after: Int32s
    weights: Int64s
    pairs: Int32s  # the pair that starts here


class _Pairs(NamedTuple):
    """Pairs by id, each with a linked list of occurrences, some of which have since gone."""

    members: Int32s  # (pairs, 2)
    counts: Int64s
    heads: Int32s  # the first occurrence, or 0
    tails: Int32s
    positions: Int32s  # by occurrence, from 1
    links: Int32s
    used: Int64s  # how many pairs, and how many occurrences


def learn_merges(words: Counts, most: int, marks: Bools) -> Merges:
    """Up to `most` merges. Of pairs that are equally frequent, that of older symbols wins."""
    texts, symbols, offsets, loose = first = first_symbols(words.strings, marks, LONGEST_TOKEN)
    joins, size = first.joins(), len(symbols)
    before, after = np.arange(-1, size - 1, dtype=np.int32), np.arange(1, size + 1, dtype=np.int32)
    before[offsets[:-1]] = after[offsets[1:] - 1] = -1
    alone = np.flatnonzero(loose)
    after[alone] = after[alone - 1] = before[alone] = before[(alone + 1) % max(size, 1)] = -1
    weights = np.repeat(words.counts, np.diff(offsets))
    linked = _Words(symbols, before, after, weights, np.full(size, -1, np.int32))
    lengths = np.array([*map(len, texts), *[0] * min(most, size)], np.int64)
    merges = _merge_pairs(linked, _first_pairs(linked), lengths, len(texts)).tolist()

    for left, right in merges:
        texts.append(texts[left] + texts[right])
    return Merges(joins + [(texts[left], texts[right]) for left, right in merges], joins=len(joins))


def _first_pairs(words: _Words) -> _Pairs:
    """Number the pairs of characters, in `words.pairs` too. The kernel counts them."""
    starts = np.flatnonzero(words.after >= 0)
    keys = words.symbols[starts].astype(np.int64) << 32 | words.symbols[starts + 1]
    distinct, words.pairs[starts] = np.unique(keys, return_inverse=True)
    room = 3 * len(starts) + 1  # merging one occurrence makes two more at most
    members = np.zeros((room, 2), np.int32)
    members[: len(distinct)] = np.column_stack([distinct >> 32, distinct & 0xFFFFFFFF])
    heads, tails, positions, links = np.zeros((4, room), np.int32)
    used = np.array([len(distinct), 1], np.int64)
    return _Pairs(members, np.zeros(room, np.int64), heads, tails, positions, links, used)


@kernel
def _merge_pairs(words: _Words, pairs: _Pairs, lengths: Int64s, characters: int) -> Int32s:
    """`lengths` has those of the `characters` first symbols, and room for one more a merge."""
    most = len(lengths) - characters
    for position in range(len(words.pairs)):
        if words.pairs[position] >= 0:
            _occur(words, pairs, position, words.pairs[position])
    merges = np.empty((most, 2), np.int32)
    partners = np.full((2, characters + most), -1, np.int32)
    queue = [(0, 0, 0)][:0]  # the count, negated; both symbols; the pair
    merged = queued = 0
    while merged < most:
        for pair in range(queued, pairs.used[0]):
            left, right = int(pairs.members[pair, 0]), int(pairs.members[pair, 1])
            if pairs.counts[pair] and lengths[left] + lengths[right] <= LONGEST_TOKEN:
                heapq.heappush(queue, (-pairs.counts[pair], left << 32 | right, pair))
        queued = pairs.used[0]
        if not queue:
            break
        negated, both, pair = heapq.heappop(queue)
        if -negated == pairs.counts[pair]:
            left, right = pairs.members[pair, 0], pairs.members[pair, 1]
            merges[merged, 0], merges[merged, 1] = left, right
            lengths[characters + merged] = lengths[left] + lengths[right]
            _merge(words, pairs, pair, characters + merged, partners)
            merged += 1
        elif pairs.counts[pair]:  # counts only fall, so a stale entry just queues again
            heapq.heappush(queue, (-pairs.counts[pair], both, pair))
    return merges[:merged]


@bare_kernel
def _merge(words: _Words, pairs: _Pairs, pair: int, symbol: int, partners: Int32s) -> None:
    """`partners[side, other]` is the latest pair with `other` on that side of a new symbol."""
    first_new = pairs.used[0]
    occurrence = pairs.heads[pair]
    while occurrence:
        left = pairs.positions[occurrence]
        occurrence = pairs.links[occurrence]
        if words.pairs[left] != pair:
            continue
        right = words.after[left]
        before, after = words.before[left], words.after[right]
        for position in (before, left, right):
            if position >= 0 and words.pairs[position] >= 0:
                pairs.counts[words.pairs[position]] -= words.weights[position]
                words.pairs[position] = -1
        words.symbols[left], words.after[left] = symbol, after
        if after >= 0:
            words.before[after] = left
        for side, neighbour, start in ((0, before, before), (1, after, left)):
            if neighbour < 0:
                continue
            other = words.symbols[neighbour]
            if partners[side, other] < first_new:
                new = partners[side, other] = pairs.used[0]
                pairs.members[new, side], pairs.members[new, 1 - side] = other, symbol
                pairs.used[0] += 1
            _occur(words, pairs, start, partners[side, other])


@bare_kernel
def _occur(words: _Words, pairs: _Pairs, position: int, pair: int) -> None:
    occurrence = pairs.used[1]
    pairs.used[1] += 1
    pairs.positions[occurrence] = position
    if pairs.heads[pair]:
        pairs.links[pairs.tails[pair]] = occurrence
    else:
        pairs.heads[pair] = occurrence
    pairs.tails[pair] = occurrence
    pairs.counts[pair] += words.weights[position]
    words.pairs[position] = pair
