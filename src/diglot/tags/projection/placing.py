"""Where a stretch of source words went in the target, and how sure that is."""

from collections.abc import Iterator
from math import exp, log
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Bitext
from diglot.align.evidence import held_out_evidence
from diglot.align.model import AlignmentModel, Scorer
from diglot.align.words import Forms, Words
from diglot.core.arrays import Array, Bools, Float32s, Float64s
from diglot.core.columns import matches
from diglot.core.token_store import TokenStore
from diglot.tags.evidence import agreed, by_source, posterior_ways

# Chosen, and fitted by benchmarks/tags/projection.py, on the development links alone.
_OUTSIDE = 0.3  # the cost of a link that leads elsewhere, where one into the span gains 1
_ANY_WORD = 0.15  # the cost of each word
_NEW_SIGN = 0.5  # and of punctuation, if the span has none
_SHARPNESS = 3.0  # turns gains into log-odds
WEIGHTS = {
    "bias": -2.2,
    "target_linked": -0.94,
    "source_vouched": 1.88,
    "target_vouched": 1.9,
    "agreed": 1.34,
    "clear": 2.59,
    "commoner": -0.49,
    "uneven": -0.42,
    "lost_capital": -0.69,
    "other_signs": -1.2,
}


class SideView(NamedTuple):
    """For each word of one side."""

    picks: Float32s  # as [source word, target word]: the posterior that it picks the other
    partners: Array  # the position of its likeliest link, and
    vouched: Float32s  # how sure other pairs are of that
    counts: Float64s  # the logarithm of its count in training
    cases: Float64s  # 1 for a capital, -1 for a small letter, and else 0
    is_sign: Bools


class Placed(NamedTuple):
    first: int
    stop: int
    confidence: float


def pair_views(
    model: AlignmentModel, bitext: Bitext, *, is_learned: bool
) -> Iterator[tuple[SideView, SideView] | None]:
    """None for a pair that cannot be aligned. is_learned: the model is of these very pairs."""
    scorer, ways = Scorer(model, bitext), posterior_ways(model)
    traits = list(map(_traits, model.words, bitext.sides))
    held_out = None
    if is_learned and not scorer.guide:
        held_out = held_out_evidence(model, bitext, np.ones(len(bitext), np.int64))
    done = [0, 0]  # tokens
    for number, shard in enumerate(bitext.shards()):
        posteriors = scorer.posteriors(number, shard, ways)
        for pair in range(len(shard.source.offsets) - 1):
            if shard.source.offsets[pair] == shard.source.offsets[pair + 1]:
                yield None
                continue
            picks = [by_source(posteriors[way], way, pair) for way in (ways[-1], ways[0])]
            mean, views = (picks[0] + picks[1]) / 2, []
            for side, (ids, offsets) in enumerate(shard):
                own = ids[offsets[pair] : offsets[pair + 1]]
                links = mean.argmax(axis=1 - side), mean.max(axis=1 - side)
                if held_out:
                    tokens = slice(done[side], done[side] + len(own))
                    links = held_out[side].partners[tokens], held_out[side].confidences[tokens]
                done[side] += len(own)
                counts, cases, is_sign = traits[side]
                views.append(SideView(picks[side], *links, counts[own], cases[own], is_sign[own]))
            yield views[0], views[1]


def _traits(words: Words, side: TokenStore) -> tuple[Float64s, Float64s, Bools]:
    tokens = side.vocabulary.column
    counts = np.log(np.maximum(Forms(words, side.vocabulary).frequencies, 1) + 1)
    cases = 1.0 * matches(tokens, r"^\p{Lu}") - matches(tokens, r"^\p{Ll}")
    return counts, cases, ~matches(tokens, r"[\pL\pN]")


def place(source: SideView, target: SideView, span: slice, taken: Bools) -> Placed:
    """The best stretch of the target that has no `taken` word. Some word must be free."""
    found, clearness = best_stretch(source, target, span, taken)
    score = float(np.dot(features(source, target, span, found, clearness), list(WEIGHTS.values())))
    return Placed(found.start, found.stop, 1 / (1 + exp(-score)))


def best_stretch(
    source: SideView, target: SideView, span: slice, taken: Bools
) -> tuple[slice, float]:
    """The one whose links lead most into the span and least out of it, and its share of belief."""
    links = agreed(np.array([source.picks, target.picks]))
    inside = links[span].sum(axis=0, dtype=float)
    gains = inside - _OUTSIDE * (links.sum(axis=0) - inside) - _ANY_WORD
    gains -= _NEW_SIGN * (not source.is_sign[span].any()) * target.is_sign
    sums = np.append(0, np.cumsum(np.where(taken, -2.0 * len(links) - len(gains), gains)))
    stop = int((sums[1:] - np.minimum.accumulate(sums[:-1])).argmax()) + 1
    first = int(sums[:stop].argmin())
    sharp = _SHARPNESS * sums
    everything = np.logaddexp.reduce(sharp[1:] + np.logaddexp.accumulate(-sharp[:-1]))
    return slice(first, stop), exp(sharp[stop] - sharp[first] - everything)


def features(
    source: SideView, target: SideView, span: slice, found: slice, clearness: float
) -> list[float]:
    """In the order of `WEIGHTS`. Links alone do not tell, since a free place attracts them."""
    ours, theirs = source.picks[span, found], target.picks[span, found]
    has_capital = (source.cases[max(span.start, 1) : span.stop] > 0).any()
    return [
        1.0,
        theirs.sum(axis=0).mean(),
        _vouched(source, span, found),
        _vouched(target, found, span),
        np.minimum(ours, theirs).max(),
        clearness,
        min(max(target.counts[found].min() - source.counts[span].min(), 0), 5),
        abs(log(ours.shape[0] / ours.shape[1])),
        float(has_capital and target.cases[found].max() < 0),
        float(source.is_sign[span].all() != target.is_sign[found].all()),
    ]


def _vouched(side: SideView, own: slice, other: slice) -> float:
    partners = side.partners[own]
    return float((side.vouched[own] * (other.start <= partners) * (partners < other.stop)).mean())
