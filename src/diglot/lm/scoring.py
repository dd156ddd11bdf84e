"""The probability of every token of many sentences."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Sentences
from diglot.lm.index import ABSENT, MAX_ORDER, Index, locate, top_table
from diglot.lm.packed import gather_floats
from diglot.lm.search.lists import uniform_share
from diglot.lm.words import START, UNK

LOG10_OF_ZERO = -99.0  # as ARPA files write it

_RUN_TOKENS = 1 << 11  # scored at a time, so that the [table, position] arrays stay in cache


@dataclass(frozen=True)
class Score:
    """How well a model predicts a text. `tokens` counts the words and each scored end."""

    log10_probability: float
    log10_probability_without_oov: float
    tokens: int
    oov: int
    sentences: int

    @property
    def perplexity(self) -> float:
        """Over all tokens, sentence ends and unknown words included."""
        return float(10 ** (-self.log10_probability / self.tokens))

    @property
    def perplexity_without_oov(self) -> float:
        """Over the tokens that the model knows, or NaN if there are none."""
        known = self.tokens - self.oov
        return float(10 ** (-self.log10_probability_without_oov / known)) if known else math.nan


class SentenceScore(NamedTuple):
    """`token_log10_probabilities` has one number for each word, and one for the end if scored."""

    log10_probability: float
    oov: int
    token_log10_probabilities: list[float]


class Recursion(NamedTuple):
    """The recursive definition, evaluated at each position. Tables above `tops` hold nothing."""

    tops: Int64s
    backoffs: Float64s  # [table, position]
    probabilities: Float64s  # [table, position]


@kernel
def evaluate(index: Index, tokens: Int32s) -> Recursion:
    """`tokens` is from `encode`. If it starts inside a sentence, drop the first order - 1."""
    contexts, entries = locate(index, tokens)
    backoffs, probabilities = np.ones(entries.shape), np.zeros(entries.shape)
    mixed = np.full(len(tokens), uniform_share(index))
    for table in range(len(entries)):
        for lower in range(table):
            weight = index.skips[table, lower]
            if weight > 0:
                for position in range(len(tokens)):
                    mixed[position] += weight * probabilities[lower, position]
        gather_floats(index.backoffs, contexts[table, :-1], backoffs[table])
        gather_floats(index.alphas, entries[table], probabilities[table])
        for position in range(len(tokens)):
            from_below = backoffs[table, position] * mixed[position]
            own = probabilities[table, position] + from_below * index.interpolated
            is_absent = entries[table, position] == ABSENT
            probabilities[table, position] = from_below if is_absent else own
            mixed[position] = 0.0
    tops = np.empty(len(tokens), np.int64)
    history_length = 0
    for position, word in enumerate(tokens):
        history_length = 0 if word == START else history_length + 1
        tops[position] = top_table(index.tables, history_length)
    return Recursion(tops, backoffs, probabilities)


@kernel
def _token_probabilities(index: Index, tokens: Int32s, bos: bool) -> Float64s:
    tops, _, by_table = evaluate(index, tokens)
    probabilities = np.ones(len(tokens))
    words_before = 0
    for position, word in enumerate(tokens):
        if word != START:
            top = tops[position] if bos else top_table(index.tables, words_before)
            probabilities[position] = by_table[top, position]
        words_before = 0 if word == START else words_before + 1
    return probabilities


def token_probabilities(index: Index, tokens: Int32s, bos: bool = True) -> Float64s:
    """P for each token from `encode`, with 1 for each START. Without `bos`, no word sees that."""
    probabilities = np.empty(len(tokens))
    for start in range(0, len(tokens), _RUN_TOKENS):
        lead, stop = min(start, MAX_ORDER - 1), start + _RUN_TOKENS
        run = _token_probabilities(index, tokens[start - lead : stop], bos)
        probabilities[start:stop] = run[lead:]
    return probabilities


def log10s_of(probabilities: Float64s) -> Float64s:
    return np.log10(np.maximum(probabilities, 10**LOG10_OF_ZERO))


def token_log10s(index: Index, tokens: Int32s) -> Float64s:
    return log10s_of(token_probabilities(index, tokens))


class Scored(NamedTuple):
    """Sentences from `encode`, with each token's log10 P. That is 0 for an unscored marker."""

    sentences: Sentences
    log10s: Float64s
    eos: bool

    @classmethod
    def of(cls, sentences: Sentences, probabilities: Float64s, eos: bool) -> "Scored":
        probabilities[sentences.ids == START] = 1.0  # which a mixture's sum can miss by rounding
        if not eos:
            probabilities[sentences.offsets[1:] - 1] = 1.0
        return cls(sentences, log10s_of(probabilities), eos)

    def total(self) -> Score:
        log10s, is_known = self.log10s, self.sentences.ids != UNK
        count = len(self.sentences.offsets) - 1
        tokens, oov = len(log10s) - count * (2 - self.eos), int(np.count_nonzero(~is_known))
        return Score(float(log10s.sum()), float(log10s[is_known].sum()), tokens, oov, count)

    def by_sentence(self) -> list[SentenceScore]:
        tokens, offsets = self.sentences
        starts, stops = offsets[:-1], offsets[1:] - (not self.eos)
        totals, oovs = np.add.reduceat(self.log10s, starts), np.add.reduceat(tokens == UNK, starts)
        each = self.log10s.tolist()
        rows = zip(totals.tolist(), oovs.tolist(), starts.tolist(), stops.tolist(), strict=True)
        return [
            SentenceScore(total, oov, each[start + 1 : stop]) for total, oov, start, stop in rows
        ]
