"""Pairs as long as a document. A round of training costs the product of a pair's two lengths."""

from collections.abc import Iterator

import numpy as np

from diglot.align.bitext import Bitext, read_bitext
from diglot.core.arrays import Float64s
from diglot.corpus.pairs import Pair

_LONG = 1000  # tokens a side
_LEARNED = 100  # of a long pair's tokens: too few for it to vouch for itself


def learned_shares(bitext: Bitext) -> Float64s:
    """How much of each pair an audit learns from."""
    lengths = np.concatenate([np.sqrt(1.0 * ours * theirs) for ours, theirs in bitext.lengths()])
    return np.where(lengths > _LONG, _LEARNED / lengths.clip(1), 1.0)


def shortened(bitext: Bitext, shares: Float64s) -> Bitext:
    """With only the start of each long pair."""
    if shares.min() == 1:
        return bitext

    def starts() -> Iterator[Pair]:
        for pair, share, fits in zip(bitext.pairs(), shares, _are_aligned(bitext), strict=True):
            source, target = (
                text[: round(share * len(text))] for text in (pair.source, pair.target)
            )
            yield Pair(source, target) if fits else Pair("", "")

    return read_bitext(starts(), bitext.place, tokenize=True, rules=bitext.rules)


def _are_aligned(bitext: Bitext) -> Iterator[bool]:
    return (length > 0 for source, _ in bitext.lengths() for length in source.tolist())
