"""What completion learns from a store: n-grams of folded words, a glossary, and their weights."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diglot.align.aligner import Aligner
from diglot.align.em.jumps import BAND
from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s, offsets_of
from diglot.core.progress import progress
from diglot.core.runtime.kernels import kernel
from diglot.core.runtime.workplace import Workplace
from diglot.core.store import Bundle
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Interned
from diglot.lm.building.training import Recipe, train_ngrams
from diglot.lm.ngrams import Ngrams
from diglot.lm.search.lists import ngram_probabilities
from diglot.lm.words import END, FIRST_WORD, UNK
from diglot.memory.completion.evidence import SENTENCE_END, Source, SourceReader
from diglot.memory.completion.glossary import LinkCounts, count_links
from diglot.memory.completion.score import (
    CAPITAL,
    FEATURE_COUNT,
    FEATURES,
    FREQUENCY,
    NOT_A_CANDIDATE,
    UNLINKED,
    describe,
)
from diglot.memory.stored_pairs import StoredPairs

_HELD_OUT_WORDS = 4000
_LEAST_STEP = 10  # at most one pair in so many is held out
_LONGEST_HELD_OUT = 80  # words a side
_PULL = 10.0  # towards the default weights: the precision of a Gaussian prior
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Predictor:
    ngrams: Ngrams
    glossary: LinkCounts
    traits: Float32s  # [n-gram ids, 3]
    jumps: Float64s
    weights: Float64s

    def describe(
        self, source: Source, typed: list[str]
    ) -> tuple[Int32s, tuple[Float64s, float, Float32s, Float64s]]:
        """The n-gram history after some folded words, and `score.describe` there."""
        history = self.ngrams.history_ids(typed)
        number_of = source.numbers.get
        numbers = np.array([number_of(word, NOT_A_CANDIDATE) for word in typed], np.int32)
        index = self.ngrams.index
        return history, describe(index, history, source.evidence, numbers, self.traits, self.jumps)

    def ngram_probability(self, history: Int32s, word: str) -> float:
        ngram = np.array([[*history.tolist(), *self.ngrams.word_ids([word])]], np.int32)
        return float(ngram_probabilities(self.ngrams.index, ngram)[0])

    def to_bundle(self) -> Bundle:
        settings = {"weights": dict(zip(FEATURES, self.weights.tolist(), strict=True))}
        arrays = {f"glossary_{name}": array for name, array in self.glossary._asdict().items()}
        arrays |= {"traits": self.traits, "jumps": self.jumps}
        return Bundle("completion", 1, settings, arrays, (self.ngrams.to_bundle(),))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        arrays = bundle.arrays
        return cls(
            Ngrams.from_bundle(bundle.parts[0]),
            LinkCounts(*(arrays[f"glossary_{name}"] for name in LinkCounts._fields)),
            # Copied, since kernels are compiled once more for arrays that are read-only.
            np.array(arrays["traits"]),
            np.array(arrays["jumps"]),
            np.array([bundle.settings["weights"].get(name, 0.0) for name in FEATURES]),
        )


def train_target_ngrams(text: Interned, place: Workplace) -> Ngrams:
    """A small memory is normal here, so nothing is said about falling back on fixed discounts."""
    return train_ngrams(TokenStore.of([text]), Recipe(tokenize=True), place, warn=False)


def train_predictor(
    store: StoredPairs, cased: Interned, aligner: Aligner, place: Workplace
) -> Predictor:
    """`cased` is the store's target side as it is written."""
    jumps = aligner.alignment_table(2 * BAND + 3, 1)[BAND + 2, 1:].copy()
    predictor = _count(store, jumps, place)
    _note_capitals(predictor, store, cased)
    held_out = _choose_held_out(store)
    if not len(held_out):
        return predictor
    rest = store.select(np.delete(np.arange(len(store)), held_out))
    return replace(predictor, weights=_fit(_count(rest, jumps, place), rest, store, held_out))


def _count(store: StoredPairs, jumps: Float64s, place: Workplace) -> Predictor:
    target = store.sides[1]
    ngrams = train_target_ngrams(Interned(target.words, target.sentences), place)
    glossary = count_links(store)
    ids, size = _ngram_ids(ngrams, store), len(ngrams.vocabulary)
    counts = np.bincount(ids, np.diff(target.places.offsets), size)
    counts[UNK], counts[END] = 0, len(store)
    traits = np.full((size, 3), 0.5, np.float32)
    traits[:, FREQUENCY] = (counts + 0.5) / counts.sum()
    traits[:, UNLINKED] = np.bincount(ids, glossary.unlinked, size) / (counts + 1)
    traits[UNK, UNLINKED] = 0
    return Predictor(ngrams, glossary, traits, jumps, np.array(list(FEATURES.values())))


def _ngram_ids(ngrams: Ngrams, store: StoredPairs) -> Int32s:
    ids = ngrams.vocabulary.find(store.sides[1].words.column)
    ids[ids < FIRST_WORD] = UNK
    return ids


def _note_capitals(predictor: Predictor, store: StoredPairs, cased: Interned) -> None:
    """How often each word has a capital where it does not start the segment."""
    ids, offsets = store.sides[1].sentences
    is_inner = np.ones(len(ids) + 1, bool)
    is_inner[offsets] = False
    words = _ngram_ids(predictor.ngrams, store)[ids[is_inner[:-1]]]
    has_capital = np.array([word[0].isupper() for word in cased.vocabulary.words])
    size = len(predictor.traits)
    capitals = np.bincount(words, has_capital[cased.sentences.ids[is_inner[:-1]]], size)
    predictor.traits[:, CAPITAL] = (capitals + 0.2) / (np.bincount(words, minlength=size) + 0.4)
    predictor.traits[UNK, CAPITAL] = 0.5


def _choose_held_out(store: StoredPairs) -> Int64s:
    """Evenly spread pairs. Their copies stay in, as those of a sentence to come would be."""
    source, target = (np.diff(own.sentences.offsets) for own in store.sides)
    usable = np.flatnonzero((target > 0) & (np.maximum(source, target) <= _LONGEST_HELD_OUT))
    step = max(_LEAST_STEP, int(target[usable].sum() + len(usable)) // _HELD_OUT_WORDS)
    return usable[step - 1 :: step]


def _fit(predictor: Predictor, rest: StoredPairs, store: StoredPairs, held_out: Int64s) -> Float64s:
    """The weights under which the held-out translations are likeliest, by Newton's method."""
    reader = SourceReader([rest], [predictor.glossary])
    probabilities, features, answers = [], [], []
    with progress("Fitting completion", len(held_out)) as advance:
        for number in held_out.tolist():
            source = reader.read(store.text(0, number), predictor.ngrams)
            words = [*store.sides[1].sentence(number), SENTENCE_END]
            for position, word in enumerate(words):
                listed, others, rows, _ = predictor.describe(source, words[:position])[1]
                # All other words are one more choice, which has no features.
                probabilities += [listed, np.array([others])]
                features += [rows, np.zeros((1, FEATURE_COUNT), np.float32)]
                answers.append(source.numbers.get(word, len(listed)))
            advance(1)
    starts = offsets_of(np.array([len(listed) + 1 for listed in probabilities[::2]]))
    choices = np.log(np.concatenate(probabilities)), np.concatenate(features), starts
    answer_rows = starts[:-1] + answers

    weights = best = predictor.weights
    lowest = np.inf
    step: Array = np.zeros(FEATURE_COUNT)
    for _ in range(_NEWTON_STEPS):
        loss, gradient, hessian = _loss(*choices, answer_rows, weights)
        away = weights - predictor.weights
        loss += _PULL / 2 * float(away @ away)
        if loss < lowest:
            is_settled = lowest - loss < 1e-4 * len(answers)
            best, lowest = weights, loss
            if is_settled:
                break
            step = np.linalg.solve(hessian + _PULL * np.eye(len(away)), gradient + _PULL * away)
        else:
            step /= 2
        weights = best - step
    return best.round(4)


@kernel
def _loss(
    logs: Float64s, features: Float32s, starts: Int64s, answers: Int64s, weights: Float64s
) -> tuple[float, Float64s, Float64s]:
    """The negative log-likelihood of a softmax, with its gradient and (nearly) its Hessian."""
    loss, gradient = 0.0, np.zeros(FEATURE_COUNT)
    hessian, exponents = np.zeros((FEATURE_COUNT, FEATURE_COUNT)), logs.copy()
    for event, answer in enumerate(answers):
        peak, total, mean = -np.inf, 0.0, np.zeros(FEATURE_COUNT)
        for row in range(starts[event], starts[event + 1]):
            exponent = logs[row]
            for a in range(FEATURE_COUNT):
                exponent += weights[a] * features[row, a]
            exponents[row], peak = exponent, max(peak, exponent)
        loss += peak - exponents[answer]
        for row in range(starts[event], starts[event + 1]):
            exponents[row] = np.exp(exponents[row] - peak)
            total += exponents[row]
        loss += np.log(total)
        for row in range(starts[event], starts[event + 1]):
            for a in range(FEATURE_COUNT):
                mean[a] += exponents[row] / total * features[row, a]
        for row in range(starts[event], starts[event + 1]):
            if exponents[row] > 1e-4 * total:
                for a in range(FEATURE_COUNT):
                    spread = exponents[row] / total * (features[row, a] - mean[a])
                    for b in range(FEATURE_COUNT):
                        hessian[a, b] += spread * (features[row, b] - mean[b])
        for a in range(FEATURE_COUNT):
            gradient[a] += mean[a] - features[answer, a]
    return loss, gradient, hessian
