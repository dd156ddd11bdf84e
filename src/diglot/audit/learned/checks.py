"""Every check, run on one part of a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from diglot.audit.findings import Finding
from diglot.audit.learned.habits import habit_doubts
from diglot.audit.learned.meaning import meaning_doubts
from diglot.audit.learned.network import COUPLES, LANGUAGE, NEGATIONS, PAIRS
from diglot.audit.learned.norms import Observed
from diglot.audit.learned.quality import quality_doubts, quality_scores
from diglot.audit.learned.wording import garbled_doubts, skipped_doubts, untranslated_doubts
from diglot.audit.reasons import Doubts, Reason
from diglot.audit.rules.words import wordless_doubts
from diglot.core.arrays import Float64s, Int64s
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Pair

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

_UNSOUND = 0.8
_WORTH_TELLING = 0.3  # a smaller doubt of a network's counts, but is given as no reason


class CheckedPart:
    """Some pairs with their `risks`. `more` are the doubts of the checks that need no model."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        observed: Observed,
        quality: "QualityModel | None",
        more: Doubts,
    ) -> None:
        self._pairs, self._observed = pairs, observed
        self.sides = source, target = observed.sides
        self._verdicts, doubts = PAIRS.judge(observed.features)
        self._doubts = doubts * (source.lengths > 0)
        self._negations = NEGATIONS.judge(observed.negations.features)
        self._couples, opposed = _worst_couples(observed)
        # A single word is only to blame where the rest of the pair is right.
        is_sound = (source.lengths > 0) & (self._doubts <= _UNSOUND)
        self._negated = _sharpened(self._negations.risks) * is_sound
        self._opposed = _sharpened(opposed) * is_sound
        self._scores = quality_scores(quality, pairs)
        self._reasons: dict[int, list[Reason]] = defaultdict(list)
        right = 1 - np.max([self._doubts, self._negated, self._opposed], axis=0)
        for index, reason in chain(
            skipped_doubts(source, target),
            untranslated_doubts(target),
            garbled_doubts(self.sides, observed.fluency),
            habit_doubts(source, target),
            wordless_doubts(pairs),
            quality_doubts(self._scores),
            more,
        ):
            self._reasons[index].append(reason)
            right[index] *= 1 - reason.risk
        self.risks = (1 - right).clip(0, 1).round(6)

    def findings(self, count: int, threshold: float, place: Workplace | None) -> list[Finding]:
        """Of the first `count` pairs. With no `place`, no pair is tried with its neighbours."""
        is_flagged = self.risks[:count] > threshold
        least = np.where(is_flagged, min(threshold / 2, _WORTH_TELLING), _WORTH_TELLING)
        reasons = defaultdict(list, self._reasons)
        for index, reason in self._explained(least, place):
            reasons[index] = [*reasons[index], reason]
        ranked = {n: tuple(sorted(own, key=lambda one: -one.risk)) for n, own in reasons.items()}
        columns = self._pairs, self.risks.tolist(), is_flagged.tolist(), self._scores
        return [
            Finding(pair, risk, flagged, ranked.get(index, ()), score)
            for index, (pair, risk, flagged, score) in enumerate(zip(*columns, strict=False))
        ]

    def _explained(self, least: Float64s, place: Workplace | None) -> Doubts:
        def above(risks: Float64s) -> list[tuple[int, float]]:
            chosen = np.flatnonzero(risks[: len(least)] > least)
            return list(zip(chosen.tolist(), risks[chosen].tolist(), strict=True))

        observed, meanings = self._observed, {}
        for pair, risk in above(self._negated):
            verdict = NEGATIONS.verdicts[self._negations.verdicts[pair]]
            yield pair, observed.negations.reason(pair, verdict, risk)
        for pair, risk in above(self._opposed):
            yield pair, observed.couples.reason(self._couples[pair], risk)
        for pair, risk in above(self._doubts):
            if (verdict := PAIRS.verdicts[self._verdicts[pair]]) in LANGUAGE:
                yield pair, observed.tongues.reason(pair, verdict, risk)
            else:
                meanings[pair] = verdict
        yield from meaning_doubts(self.sides, meanings, self._doubts, place)


def _sharpened(risks: Float64s) -> Float64s:
    """Free translations often draw a slight doubt of a word, which must not outrank faults."""
    return np.asarray(np.minimum(risks, (2 * risks) ** 16 / 2))


def _worst_couples(observed: Observed) -> tuple[Int64s, Float64s]:
    """For each pair, the couple that is likeliest to be at odds, and its risk."""
    couples = observed.couples
    is_answered = couples.by_prefix & observed.negations.are_uneven[couples.owners]
    risks = COUPLES.judge(couples.features).risks * ~is_answered  # "invalid" may be "not valid"
    order, worst = np.argsort(risks, kind="stable"), np.full(len(observed.sides[0].lengths), -1)
    worst[couples.owners[order]] = order  # the last of a pair stays
    return worst, np.append(risks, 0)[worst]
