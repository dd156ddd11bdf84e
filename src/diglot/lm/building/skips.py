"""The skip weights of the Generalized Language Model (Pickhardt et al. 2014).

A table's number is its pattern here, since the model has every pattern.
"""

import numpy as np

from diglot.core.arrays import Float64s, Int32s
from diglot.lm.index import Index
from diglot.lm.scoring import evaluate
from diglot.lm.words import START, UNK

PRIOR_BASE = 6.0
_PRIOR_TOKENS = 5.0
_ITERATIONS = 40


def geometric_skips(order: int, base: float) -> Float64s:
    """Skip the word at distance d in proportion to `base` ** d. A base of 1 gives equal weights."""
    skips = np.zeros((1 << (order - 1), 1 << (order - 1)))
    for pattern in range(1, len(skips)):
        for bit in range(order - 1):
            if pattern >> bit & 1:
                skips[pattern, pattern ^ (1 << bit)] = base**bit
        skips[pattern] /= skips[pattern].sum()
    return skips


def fit_skips(index: Index, tokens: Int32s) -> Float64s:
    """The weights under which the known words of held-out `tokens` are likeliest, by EM.

    A word is drawn by walking down from the top table, so a weight's expected count is the
    probability of reaching its table, times that of the word from the lower one. The index's own
    weights are the start and a weak prior, which decides where there is little text.
    """
    prior = skips = index.skips
    counted = (tokens != START) & (tokens != UNK)
    start = evaluate(index, tokens)
    tops, backoffs = start.tops[counted], start.backoffs.compress(counted, axis=1)
    probabilities = start.probabilities.compress(counted, axis=1)
    edges = np.argwhere(prior).tolist()
    alphas = probabilities.copy()
    for table, lower in edges:
        alphas[table] -= backoffs[table] * skips[table, lower] * probabilities[lower]
    positions = np.arange(len(tops))
    for _ in range(_ITERATIONS):
        reach = np.zeros_like(alphas)
        reach[tops, positions] = 1 / probabilities[tops, positions]
        expected = _PRIOR_TOKENS * prior
        for table, lower in reversed(edges):
            flow = reach[table] * backoffs[table] * skips[table, lower]
            reach[lower] += flow
            expected[table, lower] += (flow * probabilities[lower]).sum()
        skips = np.zeros_like(prior)
        skips[1:] = expected[1:] / expected[1:].sum(axis=1, keepdims=True)
        probabilities = alphas.copy()
        for table, lower in edges:
            probabilities[table] += backoffs[table] * skips[table, lower] * probabilities[lower]
    return skips
