"""A mixture's weights: given, or tuned on a text."""

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np

from diglot.core.arrays import Float64s
from diglot.core.errors import InputError
from diglot.core.progress import counted

_ROUNDS = 2000
_SETTLED = 1e-8
_PRIOR_TOKENS = 0.01  # keeps a weight above 0, so that the words of its part stay possible


def checked_weights(weights: Iterable[float], models: int) -> list[float]:
    """Scaled to add up to 1."""
    given = list(weights) if isinstance(weights, Iterable) else [weights]
    if not all(isinstance(weight, Real) and 0 <= weight < 1e300 for weight in given):
        raise InputError(f"each weight must be a number, 0 or more, and they are {weights!r:.80}")
    if len(given) != models:
        raise InputError(f"{counted(len(given), 'weight')} for {counted(models, 'model')}")
    if not any(given):
        raise InputError("one of the weights must be above 0")
    return [float(weight) / math.fsum(given) for weight in given]


def tuned_weights(shards: list[Float64s]) -> list[float]:
    """The likeliest weights, by EM. A shard has each part's probabilities, as [part, token]."""
    shards = [shard[:, shard.any(axis=0)] for shard in shards]  # no weight helps the other tokens
    weights = np.full(len(shards[0]), 1 / len(shards[0]))
    for _ in range(_ROUNDS):
        # Not `@`, whose rounding depends on the number of threads.
        shares = (np.einsum("pt,t->p", s, 1 / np.einsum("p,pt->t", weights, s)) for s in shards)
        tokens = weights * sum(shares) + _PRIOR_TOKENS
        weights, before = tokens / tokens.sum(), weights
        if np.abs(weights - before).max() < _SETTLED:
            break
    return list(weights.tolist())
