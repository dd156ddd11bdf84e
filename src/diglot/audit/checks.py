"""Every check, run on one part of a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from diglot.align.bitext import Bitext
from diglot.audit.background import Background
from diglot.audit.consistency import Consistency
from diglot.audit.features import pair_features
from diglot.audit.findings import Finding
from diglot.audit.fluency import fluency_of
from diglot.audit.habits import habit_doubts
from diglot.audit.meaning import meaning_doubts, meaning_risks, verdict_chances
from diglot.audit.quality import quality_doubts, quality_scores
from diglot.audit.reasons import Doubts, Reason
from diglot.audit.sides import sides_of
from diglot.audit.wording import (
    copied_tokens,
    garbled_doubts,
    skipped_doubts,
    untranslated_doubts,
)
from diglot.core.arrays import Int64s
from diglot.corpus.pairs import Languages, Pair
from diglot.lm.ngrams import Ngrams

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

_WORTH_TELLING = 0.3  # a smaller doubt of the meaning counts, but is given as no reason


@dataclass(frozen=True)
class Knowledge:
    """What all parts are checked against."""

    background: Background
    language: Ngrams | None  # of the target side, if a model was given
    copies: Int64s  # how often each pair of the corpus was in the model's training text
    consistency: Consistency
    quality: "QualityModel | None"
    languages: Languages


class CheckedPart:
    """Some pairs with their `risks`. `numbers` are their places in the corpus."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        numbers: Int64s,
        bitext: Bitext,
        known: Knowledge,
        by_rules: Doubts,
    ) -> None:
        threads, background = bitext.place.threads, known.background
        self._pairs, self._background, self._place = pairs, background, bitext.place
        self.sides = source, target = sides_of(background, bitext, pairs, known.copies[numbers])
        fluency = fluency_of(source, None, threads), fluency_of(target, known.language, threads)
        self._chances = verdict_chances(pair_features(self.sides, fluency))
        self._doubts = meaning_risks(self._chances) * (source.lengths > 0)
        self._scores = quality_scores(known.quality, pairs, known.languages)
        self._reasons: dict[int, list[Reason]] = defaultdict(list)
        copied, right = copied_tokens(source, target), 1 - self._doubts
        for index, reason in chain(
            skipped_doubts(source, target),
            untranslated_doubts(background, target, copied),
            garbled_doubts(self.sides, fluency, copied, threads),
            known.consistency.doubts(pairs, numbers),
            habit_doubts(background, source, target),
            quality_doubts(self._scores),
            by_rules,
        ):
            self._reasons[index].append(reason)
            right[index] *= 1 - reason.risk
        self.risks = (1 - right).clip(0, 1).round(6)

    def findings(self, count: int, threshold: float) -> list[Finding]:
        """Of the first `count` pairs."""
        is_flagged = self.risks[:count] > threshold
        least = np.where(is_flagged, min(threshold / 2, _WORTH_TELLING), _WORTH_TELLING)
        told = np.flatnonzero(self._doubts[:count] > least)
        meanings = dict(
            meaning_doubts(self._background, self.sides, self._chances, told, self._place)
        )
        findings = []
        for index, flagged in enumerate(is_flagged.tolist()):
            reasons = [*self._reasons.get(index, ()), *filter(None, [meanings.get(index)])]
            reasons.sort(key=lambda reason: -reason.risk)
            pair, risk, score = self._pairs[index], float(self.risks[index]), self._scores[index]
            findings.append(Finding(pair, risk, flagged, tuple(reasons), score))
        return findings
