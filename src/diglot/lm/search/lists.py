"""A history as weighted lists: P(w|h) = constant + Σ weight · alpha(w) (Schmelzeisen 2015).

In a model that is not interpolated, only the first list that has the word counts.
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Float64s, Int32s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.index import ABSENT, Index, contexts_after, find_word, int64, lower_bound
from diglot.lm.packed import float_at, number_at, word_at

TERM = np.dtype(
    [("table", np.int64), ("start", np.int64), ("stop", np.int64), ("weight", np.float64)]
)


class Lists(NamedTuple):
    terms: Array  # of TERM: each context's range of entries, the longest context first
    constant: float


@kernel
def weighted_lists(index: Index, history: Int32s) -> Lists:
    """Unroll the recursion for a history of word ids, oldest first, with `<s>` if it has one."""
    contexts = contexts_after(index, history)
    top = len(contexts) - 1
    weights = np.zeros(top + 1)
    weights[top] = 1.0
    terms = np.empty(top + 1, TERM)
    count = 0
    passed_down = 1.0
    for table in range(top, -1, -1):
        context = contexts[table]
        passed_down = weights[table]
        if context != ABSENT:
            passed_down *= float_at(index.backoffs, context)
            term = terms[count]
            term.table, term.weight = table, weights[table]
            term.start = number_at(index.starts, context)
            term.stop = number_at(index.starts, context + 1)
            count += term.start < term.stop
        for lower in range(table):
            weights[lower] += passed_down * index.skips[table, lower]
    return Lists(terms[:count], passed_down * uniform_share(index))


@bare_kernel
def uniform_share(index: Index) -> float:
    """What lies below table 0. `<s>` is never predicted, so it has no share."""
    return 1.0 / (index.tables[0].size - 1) if index.interpolated else 0.0


@kernel
def narrow(index: Index, lists: Lists, first: int, stop: int) -> Lists:
    """The lists with only the word ids from `first` to `stop`, less those that become empty."""
    terms = np.empty(len(lists.terms), TERM)
    count = 0
    for whole in lists.terms:
        term = terms[count]
        term.table, term.weight = whole.table, whole.weight
        term.start = _first_entry(index, whole.start, whole.stop, first)
        term.stop = _first_entry(index, term.start, whole.stop, stop)
        count += term.start < term.stop
    return Lists(terms[:count], lists.constant)


@bare_kernel
def _first_entry(index: Index, start: int, stop: int, word: int) -> int:
    """`lower_bound`, knowing that a list has no word twice. With no prefix, little is left."""
    words_from = index.tables[0].size - word
    return lower_bound(index.words, max(start, stop - words_from), min(stop, start + word), word)


@bare_kernel
def word_probability(index: Index, lists: Lists, word: int) -> float:
    """Random access, to a word that `narrow` has not left out.

    Bounds must add their terms in this same order, or rounding could put a word above its bound.
    """
    total = lists.constant
    for number in range(len(lists.terms)):
        term = lists.terms[number]
        entry = find_word(index.words, term.start, term.stop, word) if term.table else word
        if entry != ABSENT:
            total += term.weight * float_at(index.alphas, entry)
            if not index.interpolated:
                break
    return total


@kernel
def scan_lists(index: Index, lists: Lists, first: int, stop: int) -> Float64s:
    """`word_probability` for each word from `first` to `stop`, to which the lists are narrowed."""
    scores = np.full(stop - first, lists.constant)
    is_final = np.zeros(stop - first, np.bool_)
    for term in lists.terms:
        for entry in range(term.start, term.stop):
            place = word_at(index.words, entry) - first
            if not is_final[place]:
                scores[place] += term.weight * float_at(index.alphas, entry)
                is_final[place] = not index.interpolated
    return scores


@kernel
def ngram_probabilities(index: Index, ngrams: Int32s) -> Float64s:
    """For each row of word ids, the probability of its last word after the others."""
    probabilities = np.empty(len(ngrams))
    for row in range(len(ngrams)):
        lists = weighted_lists(index, ngrams[row, :-1])
        probabilities[row] = word_probability(index, lists, int64(ngrams[row, -1]))
    return probabilities
