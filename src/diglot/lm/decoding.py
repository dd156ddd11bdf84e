"""Scoring a word at a time, as a decoder does.

A state holds words, not ids, so that one from another model or process can do no harm in a kernel.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from diglot.core.arrays import Float64s
from diglot.core.errors import InputError
from diglot.lm.mixing.mixture import Model
from diglot.lm.scoring import LOG10_OF_ZERO, log10s_of
from diglot.lm.words import FIRST_WORD, MARKERS, START, UNK

State: TypeAlias = tuple[str, ...]


def start(model: Model, bos: bool) -> State:
    return (MARKERS[START],) if bos and model.order > 1 else ()


def advance(model: Model, state: State, word: str) -> tuple[float, State]:
    ngram = _ids(model, (*_checked(state), word))
    if ngram[-1] == START:
        return LOG10_OF_ZERO, start(model, bos=True)
    probability, kept = model.step(np.array(ngram, np.int32))
    after = tuple(map(model.vocabulary.words.__getitem__, ngram[len(ngram) - kept :]))
    return math.log10(max(probability, 10**LOG10_OF_ZERO)), after


def score_next(model: Model, state: State, words: Iterable[str] | None) -> Float64s:
    if isinstance(words, str):
        raise InputError(f"words must be a list of words, not the string {words!r:.80}")
    history = np.array(_ids(model, _checked(state)), np.int32)
    if words is None:
        ids = np.arange(FIRST_WORD, len(model.vocabulary), dtype=np.int32)
    else:
        ids = np.array(_ids(model, words), np.int32)
    return log10s_of(model.next_probabilities(history, ids) * (ids != START))


def _checked(state: State) -> State:
    if not isinstance(state, tuple):
        raise InputError(f"a state comes from start() or advance(), and this is {state!r:.80}")
    return state


def _ids(model: Model, words: Iterable[str]) -> list[int]:
    find = model.vocabulary.ids.get
    return [find(word, UNK) if isinstance(word, str) else _refuse(word) for word in words]


def _refuse(word: object) -> int:
    raise InputError(f"a word, given or in a state, must be a string, and one is {word!r:.80}")
