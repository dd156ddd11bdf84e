"""P(word | history) = Σ weight · the part's P, over the words of all parts.

A part gives 0 to a word that only others know, so the sum over all words is still 1. In a history,
such a word is the part's `<unk>`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.columns import take
from diglot.core.errors import InputError
from diglot.core.store import Bundle
from diglot.lm.ngrams import KIND, VERSION, Wording
from diglot.lm.search.explain import SHOWN_WORDS, Explanation, Prediction, WeightedList
from diglot.lm.single import Single
from diglot.lm.words import FIRST_WORD, UNK, prefix_range, spelling_order, with_markers

_DEEPENING = 3

Model: TypeAlias = "Single | Mixture"


class Part(NamedTuple):
    model: Model
    weight: float
    mixed_ids: Int64s  # by its own id; rising, since both follow spelling
    own_ids: Int32s  # by the mixture's id

    def probabilities(self, found: Float64s, words: Int32s) -> Float64s:
        """What its model found for these words of the mixture, but 0 for those that it lacks."""
        found[(self.own_ids[words] == UNK) & (words != UNK)] = 0
        return found


class Mixture(Wording):
    """See `Single` for the methods. Weights add up to 1, and a model of weight 0 is left out."""

    def __init__(self, models: Sequence[Model], weights: Sequence[float]) -> None:
        """`models` has one for each weight above 0."""
        _check_splitting(models)
        columns = [model.vocabulary.column[FIRST_WORD:] for model in models]
        words = pa.concat_arrays(columns).unique()
        settings = {
            "order": max(model.order for model in models),
            "smoothing": "mix",
            "tokenize": models[0].settings["tokenize"],
            "weights": list(weights),
            "ascii_spaces": any(model.settings.get("ascii_spaces") for model in models),
        }
        vocabulary = with_markers(take(words, spelling_order(words)))
        super().__init__(vocabulary, settings)
        self.rules = models[0].rules
        self.parts: list[Part] = []
        for model, weight in zip(models, filter(None, weights), strict=True):
            mixed_ids = vocabulary.find(model.vocabulary.column).astype(np.int64)
            own_ids = np.full(len(vocabulary), UNK, np.int32)
            own_ids[mixed_ids] = np.arange(len(mixed_ids))
            self.parts.append(Part(model, weight, mixed_ids, own_ids))

    def to_bundle(self) -> Bundle:
        parts = tuple(part.model.to_bundle() for part in self.parts)
        return Bundle(KIND, VERSION, self.settings, {}, parts)

    def page_in(self) -> None:
        for part in self.parts:
            part.model.page_in()

    def ngram_counts(self) -> list[int]:
        counts = [part.model.ngram_counts() for part in self.parts]
        return [sum(own[n] for own in counts if n < len(own)) for n in range(self.order)]

    def token_probabilities(self, tokens: Int32s, bos: bool) -> Float64s:
        return self._sum(self.token_probabilities_by_part(tokens, bos))

    def token_probabilities_by_part(self, tokens: Int32s, bos: bool) -> list[Float64s]:
        return self._by_part(tokens, lambda one, ids: one.token_probabilities(ids[tokens], bos))

    def row_probabilities(self, rows: Int32s) -> Float64s:
        return self._sum(
            self._by_part(rows[:, -1], lambda one, ids: one.row_probabilities(ids[rows]))
        )

    def next_probabilities(self, history: Int32s, words: Int32s) -> Float64s:
        return self._sum(
            self._by_part(words, lambda one, ids: one.next_probabilities(ids[history], ids[words]))
        )

    def step(self, ngram: Int32s) -> tuple[float, int]:
        total, most_kept = 0.0, 0
        for part in self.parts:
            probability, kept = part.model.step(own := part.own_ids[ngram])
            if own[-1] != UNK or ngram[-1] == UNK:
                total += part.weight * probability
            most_kept = max(most_kept, kept)
        return total, most_kept

    def best(
        self, history: Int32s, first: int, stop: int, k: int, algorithm: str
    ) -> list[tuple[int, float]]:
        return self._join(history, first, stop, k, algorithm)[0]

    def explain(
        self, history: Int32s, first: int, stop: int, k: int, algorithm: str
    ) -> Explanation:
        """Each part is one list, and its probabilities are the alphas."""
        if not k:
            return Explanation([], True, 0.0, [], [], 0, 0)
        words, lists = self.vocabulary.words, []
        for part in self.parts:
            best, size = _best_of(part, history, first, stop, SHOWN_WORDS, algorithm)
            seen = history[max(len(history) - part.model.order + 1, 0) :]
            context = tuple(words[word] for word in part.mixed_ids[part.own_ids[seen]])
            lists.append(WeightedList(context, part.weight, size, [(words[w], p) for w, p in best]))
        ranked, *accesses = self._join(history, first, stop, k, algorithm)
        predictions = [Prediction(words[word], probability) for word, probability in ranked]
        return Explanation(predictions, True, 0.0, lists, [], *accesses)

    def type_words(self, tokens: Int32s, starts: Int64s, positions: Int64s, k: int) -> Float64s:
        savings, words = np.zeros(len(positions)), self.vocabulary.words
        for number, (start, position) in enumerate(zip(starts, positions, strict=True)):
            word, history = tokens[position], tokens[start:position]
            spelling = "" if word == UNK else words[word]
            for typed in range(len(spelling)):
                first, stop = prefix_range(words, spelling[:typed])
                if stop - first <= k or word in dict(
                    self.best(history, first, stop, k, "threshold")
                ):
                    savings[number] = (len(spelling) - typed) / len(spelling)
                    break
        return savings

    def _join(
        self, history: Int32s, first: int, stop: int, k: int, algorithm: str
    ) -> tuple[list[tuple[int, float]], int, int]:
        """The Threshold Algorithm over the parts' own best words, read deeper until it can stop.

        The threshold adds its terms as `_sum` does, or rounding could put a word above it.
        """
        depth, reads, scored = stop - first if algorithm == "scan" else 2 * k, 0, 0
        while True:
            if depth >= stop - first:
                words, threshold = np.arange(first, stop, dtype=np.int32), -1.0
            else:
                seen, threshold = set[int](), 0.0
                for part in self.parts:
                    best, size = _best_of(part, history, first, stop, depth, algorithm)
                    seen.update(word for word, _ in best)
                    threshold += part.weight * best[-1][1] if size > depth else 0.0
                    reads += len(best)
                words = np.array(sorted(seen), np.int32)
            probabilities = self.next_probabilities(history, words)
            scored += len(words) * len(self.parts)
            top = np.argsort(-probabilities, kind="stable")[:k]
            if probabilities[top[-1]] > threshold:
                ranked = zip(words[top].tolist(), probabilities[top].tolist(), strict=True)
                return list(ranked), reads, scored
            depth *= _DEEPENING

    def _by_part(self, words: Int32s, find: Callable[[Model, Int32s], Float64s]) -> list[Float64s]:
        return [part.probabilities(find(part.model, part.own_ids), words) for part in self.parts]

    def _sum(self, by_part: Iterable[Float64s]) -> Float64s:
        terms = (part.weight * own for part, own in zip(self.parts, by_part, strict=True))
        return sum(terms, next(terms))


def from_bundle(bundle: Bundle) -> Model:
    if bundle.settings["smoothing"] == "mix":
        return Mixture(list(map(from_bundle, bundle.parts)), bundle.settings["weights"])
    return Single.from_bundle(bundle)


def _best_of(
    part: Part, history: Int32s, first: int, stop: int, k: int, algorithm: str
) -> tuple[list[tuple[int, float]], int]:
    """Up to k words of a part, in the mixture's ids, and how many it has in the range."""
    first, stop = part.mixed_ids.searchsorted((first, stop)).tolist()
    if first == stop:
        return [], 0
    best = part.model.best(part.own_ids[history], first, stop, min(k, stop - first), algorithm)
    return [(part.mixed_ids.item(word), probability) for word, probability in best], stop - first


def _check_splitting(models: Sequence[Model]) -> None:
    ways = [model.rules.version if model.settings["tokenize"] else None for model in models]
    if len(set(ways)) > 1:
        raise InputError(
            "the models split text in different ways; build all with --tokenize, or none"
            if None in ways
            else "the models were tokenized by different releases; build the older one again"
        )
