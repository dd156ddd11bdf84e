"""The probability of every token of many sentences."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Sentences
from diglot.lm.index import MAX_ORDER, Index, locate, top_table
from diglot.lm.packed import floats_at
from diglot.lm.search.lists import uniform_share
from diglot.lm.words import START, UNK

LOG10_OF_ZERO = -99.0  # as ARPA files write it

_RUN_BITS = 19
_RUN_TOKENS = (1 << _RUN_BITS) - MAX_ORDER  # looked up in one sweep through the model
_CACHED_TOKENS = 1 << 10  # whose [table, position] arrays stay in cache
_ALPHA, _BACKOFF = range(2)
_NO_ALPHA = -1.0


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


def evaluate(index: Index, tokens: Int32s) -> Recursion:
    """`tokens` is from `encode`. If it starts inside a sentence, drop the first order - 1."""
    return _recur(index, tokens, _look_up(index, tokens, np.arange(len(tokens))))


def token_probabilities(index: Index, tokens: Int32s, bos: bool = True) -> Float64s:
    """P for each token from `encode`, with 1 for each START. Without `bos`, no word sees that."""
    probabilities = np.empty(len(tokens))
    for start in range(0, len(tokens), _RUN_TOKENS):
        lead, stop = min(start, MAX_ORDER - 1), start + _RUN_TOKENS
        run = tokens[start - lead : stop]
        found = _look_up(index, run, _sweep_order(run))
        probabilities[start:stop] = _top_probabilities(index, run, found, bos)[lead:]
    return probabilities


def _sweep_order(tokens: Int32s) -> Int64s:
    """Positions by their word and the next, as entries lie. Most cache misses are then saved."""
    keys = np.arange(len(tokens))
    if len(tokens) > _CACHED_TOKENS:
        words = tokens.astype(np.int64) << _RUN_BITS
        keys[:-1] |= words[1:]
        words <<= (63 - _RUN_BITS) // 2  # too little for a huge vocabulary, which costs only time
        keys |= words
        keys.sort()
        keys &= (1 << _RUN_BITS) - 1
    return keys


@kernel
def _look_up(index: Index, tokens: Int32s, firsts: Int64s) -> Float32s:
    """Of the n-grams that start at each position: [position, table, _ALPHA | _BACKOFF]."""
    tables = len(index.tables)
    found = np.empty((len(tokens), tables, 2), np.float32)
    for start in range(0, len(firsts), _CACHED_TOKENS):
        own = firsts[start : start + _CACHED_TOKENS]
        contexts, entries = locate(index, tokens, own)
        alphas = floats_at(index.alphas, entries.reshape(-1), _NO_ALPHA)
        backoffs = floats_at(index.backoffs, contexts.reshape(-1), 1.0)
        for n in range(len(own)):
            for table in range(tables):
                place = np.uint64(table * len(own) + n)
                found[np.uint64(own[n]), table, _ALPHA] = alphas[place]
                found[np.uint64(own[n]), table, _BACKOFF] = backoffs[place]
    return found


@kernel
def _recur(index: Index, tokens: Int32s, found: Float32s) -> Recursion:
    tables, length = index.tables, len(tokens)
    backoffs, probabilities = np.empty((len(tables), length)), np.empty((len(tables), length))
    mixed, tops = np.empty(length), np.empty(length, np.int64)
    history_length = 0
    for position in range(length):
        history_length = 0 if tokens[position] == START else history_length + 1
        mixed[position], tops[position] = uniform_share(index), top_table(tables, history_length)
    for table in range(len(tables)):
        for lower in range(table):
            weight = index.skips[table, lower]
            if weight > 0:
                for position in range(length):
                    mixed[position] += weight * probabilities[lower, position]
        span = tables[table].span
        for position in range(length):
            first = np.uint64(max(position - span, 0))
            probabilities[table, position] = found[first, table, _ALPHA]
            backoffs[table, position] = found[first, table, _BACKOFF]
        for position in range(length):
            alpha = probabilities[table, position]
            from_below = backoffs[table, position] * mixed[position]
            own = alpha + from_below * index.interpolated
            probabilities[table, position] = from_below if alpha == _NO_ALPHA else own
            mixed[position] = 0.0
    return Recursion(tops, backoffs, probabilities)


@kernel
def _top_probabilities(index: Index, tokens: Int32s, found: Float32s, bos: bool) -> Float64s:
    probabilities = np.empty(len(tokens))
    words_before = 0
    for start in range(0, len(tokens), _CACHED_TOKENS):
        first, stop = max(start - MAX_ORDER, 0), min(start + _CACHED_TOKENS, len(tokens))
        tops, _, by_table = _recur(index, tokens[first:stop], found[first:stop])
        for position in range(start, stop):
            top = tops[position - first] if bos else top_table(index.tables, words_before)
            is_start = tokens[position] == START
            probabilities[position] = 1.0 if is_start else by_table[top, position - first]
            words_before = 0 if is_start else words_before + 1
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
