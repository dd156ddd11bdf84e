"""What language models that never saw a segment, or a word, make of it."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from diglot.audit.learned.sides import Side
from diglot.core.arrays import Float64s, Int64s
from diglot.core.columns import column_of, matches, numbers_of, take
from diglot.core.tokens import Interned, intern_lines
from diglot.lm.building.training import HeldOutModels, Recipe

_RECIPE, _FOLDS = Recipe(order=3), 3
_LEAST_TOKENS = 300  # a smaller text teaches a language model nothing
_LEAST_SPELLINGS = 300
_SHORTEST, _LONGEST = 4, 60  # letters, of a word whose spelling is judged


class Fluency(NamedTuple):
    gains: Float64s  # for each token, log10 of how much likelier its context makes it
    endings: Float64s  # the same for each segment's end
    spellings: Float64s  # for each token, the cost of its letters over the usual one; 0 if unjudged
    usual_cost: float  # of a letter, in log10


class Usage:
    """How one side of a memory orders its words and spells them."""

    def __init__(self, side: Side) -> None:
        self._words = self._letters = None
        self._vocabulary = side.vocabulary
        self._uses = np.bincount(side.ids, minlength=len(side.vocabulary) + 1)
        self._tokens, self._segments = len(side.ids) + len(side.lengths), len(side.lengths)
        self._usual_cost = 1.0
        if len(side.ids) >= _LEAST_TOKENS:
            self._words = HeldOutModels(side.text, _RECIPE, _FOLDS, threads=1)
        if len((spelt := _spelt(side))[0]) >= _LEAST_SPELLINGS:
            self._letters = HeldOutModels(spelt[1], _RECIPE, _FOLDS, threads=1)
            self._usual_cost = float(np.median(_letter_costs(self._letters, spelt[1])))

    def fluency(self, side: Side) -> Fluency:
        gains, endings = np.zeros(len(side.ids)), np.zeros(len(side.lengths))
        if self._words:
            log10s = self._words.log10s(side.text)
            # Each segment's tokens lie between a start and an end.
            tokens = np.arange(len(side.ids)) + 2 * side.owners + 1
            ends = side.offsets[1:] + 2 * np.arange(len(side.lengths)) + 1
            uses = self._uses[self._vocabulary.find(side.vocabulary.column)]
            alone = np.log10(np.maximum(uses, 1) / self._tokens)
            gains = (log10s[tokens] - alone[side.ids]) * (uses > 3)[side.ids]
            endings = log10s[ends] - np.log10(self._segments / self._tokens)
        spellings = np.zeros(len(side.vocabulary))
        if self._letters:
            words, letters = _spelt(side)
            spellings[words] = _letter_costs(self._letters, letters) / self._usual_cost
        return Fluency(gains, endings, spellings[side.ids], self._usual_cost)


def _spelt(side: Side) -> tuple[Int64s, Interned]:
    """The entries of the vocabulary that are words, and each as a sentence of letters."""
    column = side.vocabulary.column
    sizes = numbers_of(pc.utf8_length(column))
    words = np.flatnonzero(matches(column, r"^\pL+$") & (sizes >= _SHORTEST) & (sizes <= _LONGEST))
    spaced = map(" ".join, take(side.folded_column, words).to_pylist())
    return words, intern_lines(column_of(list(spaced)))


def _letter_costs(models: HeldOutModels, words: Interned) -> Float64s:
    """The mean for each word."""
    offsets = words.sentences.offsets
    sums = np.add.reduceat(models.log10s(words), offsets[:-1] + 2 * np.arange(len(offsets) - 1))
    return np.asarray(-sums / (np.diff(offsets) + 1))
