"""The k likeliest words after a history, as top-k joins (Fagin, Lotem and Naor 2001).

All three take the word ids from `first` to `stop`, and need 1 <= k <= stop - first. They return the
same (word, probability) pairs, then their numbers of sorted and of random accesses. Each sorted
access that `trace` has room for leaves a row in it: the entry, and the threshold afterwards.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, inline_kernel, kernel
from diglot.lm.index import Index, int64
from diglot.lm.packed import float_at, word_at
from diglot.lm.search.heap import drain, offer, worst_score
from diglot.lm.search.lists import Lists, narrow, scan_lists, weighted_lists, word_probability
from diglot.lm.search.trie import open_cursors, read_next

Answer: TypeAlias = tuple[list[tuple[int, float]], int, int]

NO_TRACE = np.empty((0, 2))

_UNREAD = -1.0


class _Seen(NamedTuple):
    """A set of words that needs no clearing: a slot counts only if it points back to its word."""

    first: int
    slots: Int32s  # by word, from `first`
    words: Int32s  # by slot


@bare_kernel
def _slot_of(seen: _Seen, count: int, word: int) -> int:
    """The word's slot among the `count` in use. A new word gets slot `count`."""
    slot: int = seen.slots[word - seen.first]
    if 0 <= slot < count and seen.words[slot] == word:
        return slot
    seen.slots[word - seen.first], seen.words[count] = count, word
    return count


@inline_kernel
def _new_seen(first: int, stop: int) -> _Seen:
    return _Seen(first, np.empty(stop - first, np.int32), np.empty(stop - first, np.int32))


@bare_kernel
def _threshold(lists: Lists, states: Array, interpolated: bool) -> float:
    """The most that a word can score if no list has shown it yet."""
    total = lists.constant
    for number in range(len(states)):
        share = lists.terms[number].weight * states[number].head
        total = total + share if interpolated else max(total, share)
    return total


@bare_kernel
def _total_size(lists: Lists) -> int:
    total = 0
    for term in lists.terms:
        total += term.stop - term.start
    return total


@bare_kernel
def _heaviest_list(lists: Lists, states: Array) -> int:
    heaviest, largest_share = 0, -1.0
    for number in range(len(states)):
        share = lists.terms[number].weight * states[number].head
        if states[number].size and share > largest_share:
            heaviest, largest_share = number, share
    return heaviest


@kernel
def threshold_join(
    index: Index, history: Int32s, first: int, stop: int, k: int, trace: Float64s
) -> Answer:
    """The Threshold Algorithm: score each new word in full, until k scores exceed the threshold.

    It reads next from the list that adds most to the threshold. For a model that is not
    interpolated, that is a best-first merge of the lists.
    """
    lists = narrow(index, weighted_lists(index, history), first, stop)
    cursors = open_cursors(index, lists.terms)
    seen, best = _new_seen(first, stop), np.empty((k, 2), np.int64)
    reads = scored = kept = int64(0)
    for _ in range(_total_size(lists)):
        number = _heaviest_list(lists, cursors.states)
        entry = read_next(index, cursors, number)
        word = word_at(index.words, entry)
        if _slot_of(seen, scored, word) == scored:
            scored += 1
            kept = offer(best, kept, word_probability(index, lists, word), word)
        threshold = _threshold(lists, cursors.states, index.interpolated)
        if reads < len(trace):
            trace[reads, 0], trace[reads, 1] = entry, threshold
        reads += 1
        if kept == k and worst_score(best) > threshold:
            break
    return drain(best, kept), reads, scored * len(lists.terms)


@kernel
def no_random_access_join(
    index: Index, history: Int32s, first: int, stop: int, k: int, trace: Float64s
) -> Answer:
    """No Random Access: read until k lower bounds beat every other upper bound.

    Only the k winners are then looked up, for their exact probabilities. The model must be
    interpolated.
    """
    lists = narrow(index, weighted_lists(index, history), first, stop)
    cursors = open_cursors(index, lists.terms)
    seen, best = _new_seen(first, stop), np.empty((k, 2), np.int64)
    alphas = np.empty((stop - first, len(lists.terms)), np.float32)  # by slot
    reads = count = next_check = int64(0)
    for _ in range(_total_size(lists)):
        number = _heaviest_list(lists, cursors.states)
        entry = read_next(index, cursors, number)
        slot = _slot_of(seen, count, word_at(index.words, entry))
        if slot == count:
            alphas[slot] = _UNREAD
            count += 1
        alphas[slot, number] = float_at(index.alphas, entry)
        if reads < len(trace):
            trace[reads, 0], trace[reads, 1] = (
                entry,
                _threshold(lists, cursors.states, interpolated=True),
            )
        reads += 1
        if count >= k and reads >= next_check:
            if _is_settled(lists, cursors.states, seen.words[:count], alphas, best):
                break
            next_check = reads + reads // 4  # a check visits every word seen
    _is_settled(lists, cursors.states, seen.words[:count], alphas, best)
    kept = int64(0)
    for word in best[:, 1].copy():
        kept = offer(best, kept, word_probability(index, lists, word), word)
    return drain(best, kept), reads, k * len(lists.terms)


@bare_kernel
def _bounds(lists: Lists, states: Array, alphas: Float32s, slot: int) -> tuple[float, float]:
    lower = upper = lists.constant
    for number in range(len(states)):
        weight, alpha = lists.terms[number].weight, alphas[slot, number]
        lower += 0.0 if alpha == _UNREAD else weight * alpha
        upper += weight * (states[number].head if alpha == _UNREAD else alpha)
    return lower, upper


@kernel
def _is_settled(lists: Lists, states: Array, words: Int32s, alphas: Float32s, best: Int64s) -> bool:
    """Fill `best` by lower bound, and say whether no other word can still enter it."""
    kept = int64(0)
    for slot in range(len(words)):
        kept = offer(best, kept, _bounds(lists, states, alphas, slot)[0], int64(words[slot]))
    bar, last_word = worst_score(best), best[0, 1]
    if _threshold(lists, states, interpolated=True) >= bar:
        return False
    contenders = 0
    for slot in range(len(words)):
        upper = _bounds(lists, states, alphas, slot)[1]
        contenders += upper > bar or (upper == bar and words[slot] <= last_word)
    return contenders == kept


@kernel
def scan_join(
    index: Index, history: Int32s, first: int, stop: int, k: int, _trace: Float64s
) -> Answer:
    """Score every word, by reading every list to its end."""
    lists = narrow(index, weighted_lists(index, history), first, stop)
    scores = scan_lists(index, lists, first, stop)
    best = np.empty((k, 2), np.int64)
    kept = int64(0)
    for place, score in enumerate(scores):
        if kept < k or score > worst_score(best):
            kept = offer(best, kept, score, first + place)
    return drain(best, kept), _total_size(lists), 0


JOINS = {"threshold": threshold_join, "nra": no_random_access_join, "scan": scan_join}
