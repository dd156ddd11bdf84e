"""The probability of every token of many sentences."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Sentences
from diglot.lm.index import ABSENT, MAX_ORDER, Index, locate, top_table
from diglot.lm.search.lists import uniform_share
from diglot.lm.words import START, UNK

LOG10_OF_ZERO = -99.0  # as ARPA files write it

_RUN_TOKENS = 1 << 11  # scored at a time, so that the [table, position] arrays stay in cache


@dataclass(frozen=True)
class Score:
    """How well a model predicts a text. `tokens` counts the words and each sentence's end."""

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
        """Over the tokens that the model knows."""
        return float(10 ** (-self.log10_probability_without_oov / (self.tokens - self.oov)))


class SentenceScore(NamedTuple):
    """`token_log10_probabilities` has one number for each word, and one for the sentence's end."""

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
    backoffs, probabilities = np.empty(entries.shape), np.empty(entries.shape)
    mixed = np.full(len(tokens), uniform_share(index))
    for table in range(len(entries)):
        for lower in range(table):
            weight = index.skips[table, lower]
            if weight > 0:
                for position in range(len(tokens)):
                    mixed[position] += weight * probabilities[lower, position]
        # Short loops with no branch, reading at 0 for ABSENT, let cache misses overlap.
        for position in range(len(tokens)):
            context = contexts[table, position]
            backoff = index.backoffs[max(context, 0)]
            backoffs[table, position] = 1.0 if context == ABSENT else backoff
        for position in range(len(tokens)):
            probabilities[table, position] = index.alphas[max(entries[table, position], 0)]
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
def _token_probabilities(index: Index, tokens: Int32s) -> Float64s:
    tops, _, by_table = evaluate(index, tokens)
    probabilities = np.ones(len(tokens))
    for position, word in enumerate(tokens):
        if word != START:
            probabilities[position] = max(by_table[tops[position], position], 10**LOG10_OF_ZERO)
    return probabilities


def token_log10s(index: Index, tokens: Int32s) -> Float64s:
    """log10 P for each token from `encode`, with 0 for each START."""
    log10s = np.empty(len(tokens))
    for start in range(0, len(log10s), _RUN_TOKENS):
        lead, stop = min(start, MAX_ORDER - 1), start + _RUN_TOKENS
        probabilities = _token_probabilities(index, tokens[start - lead : stop])
        np.log10(probabilities[lead:], out=log10s[start:stop])
    return log10s


def total_score(index: Index, sentences: Sentences) -> Score:
    log10s, is_known = token_log10s(index, sentences.ids), sentences.ids != UNK
    count = len(sentences.offsets) - 1
    oov = len(log10s) - int(np.count_nonzero(is_known))
    return Score(
        float(log10s.sum()), float(log10s[is_known].sum()), len(log10s) - count, oov, count
    )


def sentence_scores(index: Index, sentences: Sentences) -> list[SentenceScore]:
    log10s, (tokens, offsets) = token_log10s(index, sentences.ids), sentences
    starts = offsets[:-1]
    totals, oovs = np.add.reduceat(log10s, starts), np.add.reduceat(tokens == UNK, starts)
    each = log10s.tolist()
    rows = zip(totals.tolist(), oovs.tolist(), starts.tolist(), offsets[1:].tolist(), strict=True)
    return [SentenceScore(total, oov, each[start + 1 : stop]) for total, oov, start, stop in rows]


def one_sentence_score(index: Index, tokens: Int32s) -> SentenceScore:
    log10s = token_log10s(index, tokens)
    oov = int(np.count_nonzero(tokens == UNK))
    return SentenceScore(float(log10s.sum()), oov, log10s[1:].tolist())
