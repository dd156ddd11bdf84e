"""What `LanguageModel` asks of one model, in word ids. A `Mixture` answers the same."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import kernel
from diglot.lm.chains import row_probabilities
from diglot.lm.index import ABSENT, Index, contexts_after, int64
from diglot.lm.ngrams import Ngrams
from diglot.lm.packed import float_at, number_at
from diglot.lm.savings import type_words
from diglot.lm.scoring import token_probabilities
from diglot.lm.search.explain import Explanation, explain_join
from diglot.lm.search.joins import JOINS, NO_TRACE, Answer
from diglot.lm.search.lists import scan_lists, weighted_lists, word_probability
from diglot.lm.words import spellings_of

_SCAN_FROM = 40  # looking a word up costs about as much as scanning this many


class Single(Ngrams):
    """A history is as `history_ids` gives it, though it may be longer than the model sees."""

    @classmethod
    def of(cls, ngrams: Ngrams) -> "Single":
        return cls(ngrams.vocabulary, ngrams.index, ngrams.settings)

    def ngram_counts(self) -> list[int]:
        tables = self.index.tables
        return [int(tables["size"][tables["span"] == order].sum()) for order in range(self.order)]

    def token_probabilities(self, tokens: Int32s, bos: bool) -> Float64s:
        return token_probabilities(self.index, tokens, bos)

    def row_probabilities(self, rows: Int32s) -> Float64s:
        """Not for a GLM."""
        return row_probabilities(self.index, rows)

    def next_probabilities(self, history: Int32s, words: Int32s) -> Float64s:
        return _next_probabilities(self.index, history, words)

    def step(self, ngram: Int32s) -> tuple[float, int]:
        """The last word's probability, and how many of the last words bear on later ones."""
        return _step(self.index, ngram, self.order)

    def best(
        self, history: Int32s, first: int, stop: int, k: int, algorithm: str
    ) -> list[tuple[int, float]]:
        """The k likeliest of the words from `first` to `stop`, which are k or more."""
        return self._joins[algorithm](self.index, history, first, stop, k, NO_TRACE)[0]

    def explain(
        self, history: Int32s, first: int, stop: int, k: int, algorithm: str
    ) -> Explanation:
        return explain_join(self, self._joins[algorithm], history, first, stop, k)

    def type_words(self, tokens: Int32s, starts: Int64s, positions: Int64s, k: int) -> Float64s:
        return type_words(self.index, spellings_of(self.vocabulary), tokens, starts, positions, k)

    @cached_property
    def _joins(self) -> dict[str, Callable[..., Answer]]:
        """No Random Access adds up bounds, which needs a model that adds up its lists."""
        return JOINS if self.index.interpolated else JOINS | {"nra": JOINS["threshold"]}


@kernel
def _next_probabilities(index: Index, history: Int32s, words: Int32s) -> Float64s:
    lists, size = weighted_lists(index, history), index.tables[0].size
    probabilities = np.empty(len(words))
    if len(words) * _SCAN_FROM > size:
        scores = scan_lists(index, lists, int64(0), size)
        for number, word in enumerate(words):
            probabilities[number] = scores[word]
    else:
        for number, word in enumerate(words):
            probabilities[number] = word_probability(index, lists, int64(word))
    return probabilities


@kernel
def _step(index: Index, ngram: Int32s, order: int) -> tuple[float, int]:
    probability = word_probability(index, weighted_lists(index, ngram[:-1]), int64(ngram[-1]))
    kept = min(len(ngram), order - 1)
    if len(index.tables) == order:  # with gaps, any word may count
        contexts = contexts_after(index, ngram)
        while kept:
            context = contexts[kept]
            if context != ABSENT and (
                number_at(index.starts, context) < number_at(index.starts, context + 1)
                or float_at(index.backoffs, context) != 1
            ):
                break
            kept -= 1
    return probability, kept
