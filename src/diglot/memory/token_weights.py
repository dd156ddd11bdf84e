"""What each token counts for when two sources are compared, as in CAT tools."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from diglot.core.arrays import Int32s, Int64s
from diglot.core.tokens import Sentences

_WORD_WEIGHT, _PARTICLE_WEIGHT, _SIGN_WEIGHT = 100, 30, 3

_WORD = re.compile(r"[\d_]*+[^\W\d_]|\d[\d.,]*+[^\W\d_]")  # a placeholder or a tag has a sign first
_PARTICLE = re.compile("[\u3041-\u3096]{1,2}")  # Japanese endings fall into many such tokens


def weight_of(token: str) -> int:
    """
    >>> [weight_of(token) for token in ("file", "3d", "を", "…", "1.5", "%s", "<b>")]
    [100, 100, 30, 3, 3, 3, 3]
    """
    if not _WORD.match(token):
        return _SIGN_WEIGHT
    return _PARTICLE_WEIGHT if _PARTICLE.fullmatch(token) else _WORD_WEIGHT


class Weights(NamedTuple):
    """Of each word of a vocabulary, and their sum in each sentence."""

    words: Int32s
    sentences: Int64s

    @classmethod
    def of(cls, weights: Iterable[int], sentences: Sentences) -> Self:
        words = np.fromiter(weights, np.int32)
        sums = np.append(0, np.cumsum(words[sentences.ids], dtype=np.int64))
        return cls(words, np.diff(sums[sentences.offsets]))
