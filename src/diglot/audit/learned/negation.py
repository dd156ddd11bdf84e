"""Whether both sides negate as often as the memory would have it."""

from collections.abc import Sequence

import numpy as np

from diglot.audit.learned.negating import COUNTS, Negating
from diglot.audit.learned.sides import Features, Side, Sides, of_both
from diglot.audit.reasons import Reason, quoted
from diglot.core.arrays import Array, Int64s

_SURE = 9  # log odds
_SCOPE = 1, 2, 3  # tokens after a negator


class Negations:
    """The negators of some pairs, and those that they should have."""

    def __init__(self, sides: Sides, negating: Negating, lacks: Sequence[Array]) -> None:
        self._sides, self._readings = sides, negating.readings(sides)
        self.are_uneven = self._readings[0].counts != self._readings[1].counts
        self.features = of_both(
            self._count_features(side, negating.examples[side.number])
            | self._word_features(side, lacks[side.number])
            for side in sides
        )

    def _count_features(self, side: Side, examples: int) -> Features:
        own, other = self._readings[side.number], self._readings[1 - side.number]
        ours, theirs = (odds.clip(-_SURE, _SURE) for odds in (own.own_odds, own.other_odds))
        return {
            "has a negator": own.counts > 0,
            "has more negators than the other": np.clip(own.counts - other.counts, 0, 2),
            "odds of a negator": ours[:, 0],
            "odds of one more negator": _at(ours, own.counts),
            "odds of one negator fewer": _at(-ours, own.counts - 1),
            "odds that it reads as negated": theirs[:, 0],
            "odds against the other's negators": _at(-theirs, other.counts - 1),
            "memory's negated pairs": np.full(len(ours), np.log1p(examples)),
        }

    def _word_features(self, side: Side, lacks: Array) -> Features:
        own, other = self._readings[side.number], self._readings[1 - side.number]
        across, confidences = self._sides[1 - side.number], side.evidence.confidences
        partners, is_negator = across.offsets[side.owners] + side.evidence.partners, own.is_negator
        loose, linked = 1 - side.match, other.charges[partners] * confidences
        is_content, is_loose = side.is_word & ~is_negator, is_negator & (side.support < 0.5)
        is_negated = np.any([np.roll(is_loose, n) & (side.places >= n) for n in _SCOPE], axis=0)
        answer = linked.clip(0) + _SURE * other.is_negator[partners] * confidences
        largest = {
            "most negative word": own.charges,
            "most negative loose word": own.charges * loose,
            "most negative unanswered word": own.charges - answer,
            "negative word linked to a negator": linked * is_negator,
            "negative word linked to a negated one": linked * is_negated,
            "negator linked to a loose word": is_negator
            * confidences
            * (1 - across.match[partners]),
            "negator without a match": is_negator * loose,
            "negator without support": is_negator * (1 - side.support),
            "surprise at a negator": is_negator * lacks,
            "lack of a match after a negator": is_negated * is_content * loose,
            "surprise after a negator": is_negated * is_content * lacks,
        }
        return {name: side.maxima(values) for name, values in largest.items()} | {
            "loose words": np.log1p(side.sums(is_content * (side.letters > 2) * loose)),
            "rare loose words": np.log1p(side.sums(is_content * (side.others < 3) * loose)),
        }

    def reason(self, pair: int, verdict: str, risk: float) -> Reason:
        """The negator that lacks a counterpart is named, or else the most negative word."""
        side = self._sides[verdict == "added negation"]
        span, reading = side.span(pair), self._readings[side.number]
        doubts = reading.is_negator[span] * (1.01 - side.support[span])
        doubts = doubts if doubts.any() else (reading.charges[span] - 1).clip(0)
        spans = side.stretches(pair, (doubts > 0) & (doubts > doubts.max() - 0.2))
        words = quoted(side.quotes(pair, spans))
        if side.number:
            message = f"nothing in the source gives {words}" if spans else "the target negates"
            return Reason("negation", f"a negation seems added: {message}", risk, (), spans)
        message = (
            f"the target has nothing for {words}" if spans else "targets like this one have one"
        )
        return Reason("negation", f"a negation seems lost: {message}", risk, spans)


def _at(odds: Array, columns: Int64s) -> Array:
    """Each row's odds in its column. Below -3, or with no such column, all are alike."""
    chosen = odds[np.arange(len(odds)), columns.clip(0, COUNTS - 1)]
    return np.where((columns >= 0) & (columns < COUNTS), chosen.clip(-3), -3)
