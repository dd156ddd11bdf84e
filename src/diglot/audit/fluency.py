"""What language models that never saw a segment make of it."""

from typing import NamedTuple

import numpy as np

from diglot.audit.sides import Side
from diglot.core.arrays import Array, Float64s
from diglot.lm.building.training import Recipe, held_out_log10s
from diglot.lm.ngrams import Ngrams
from diglot.lm.scoring import token_log10s
from diglot.lm.words import encode

_ORDER = 3
_FOLDS = 3
_LEAST_TOKENS = 300  # a smaller text teaches a language model nothing


class Fluency(NamedTuple):
    gains: Float64s  # for each token, log10 of how much likelier its context makes it
    endings: Float64s  # the same for each segment's end


def fluency_of(side: Side, known: Ngrams | None, threads: int | None) -> Fluency:
    """Under models of the side's other segments or, for pairs that it never saw, under `known`."""
    # Each segment's tokens lie between a start and an end.
    tokens = np.arange(len(side.ids)) + 2 * side.owners + 1
    ends = side.offsets[1:] + 2 * np.arange(len(side.lengths)) + 1

    def relative(log10s: Float64s, frequencies: Array, total: int) -> Fluency:
        gains = (log10s[tokens] - np.log10(np.maximum(frequencies, 1) / total)) * (frequencies > 3)
        return Fluency(gains, log10s[ends] - np.log10(len(ends) / (len(tokens) + len(ends))))

    fluency = Fluency(np.zeros(len(tokens)), np.zeros(len(ends)))
    if len(tokens) >= _LEAST_TOKENS:
        log10s = held_out_log10s(side.text, Recipe(order=_ORDER), _FOLDS, threads)
        fluency = relative(log10s, np.bincount(side.ids)[side.ids], len(tokens) + len(ends))
    if known is not None:
        log10s = token_log10s(known.index, encode(known.vocabulary, side.text).ids)
        spellings, frequencies = side.known_words.spellings
        seen = frequencies[spellings.find(side.vocabulary.column)][side.ids]
        gains, endings = relative(log10s, seen, side.known_words.tokens)
        is_new = side.copies == 0
        fluency.gains[is_new] = gains[is_new]
        fluency.endings[side.owners[is_new]] = endings[side.owners[is_new]]
    return fluency
