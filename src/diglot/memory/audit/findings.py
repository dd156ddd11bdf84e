"""The result of an audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from diglot.align.alignment import Alignment
from diglot.align.links import Link
from diglot.core.files import PathLike
from diglot.corpus.pairs import Pair
from diglot.memory.audit.reasons import Reason
from diglot.memory.audit.sides import Side
from diglot.quality.results import SegmentScore


@dataclass(frozen=True, slots=True)
class Finding:
    """`risk` runs from 0 to 1, and higher is worse. The gravest reason comes first."""

    pair: Pair
    risk: float
    flagged: bool
    reasons: tuple[Reason, ...]
    quality: SegmentScore | None = None


@dataclass(frozen=True, kw_only=True)
class Audit:
    """One finding for each pair, in the corpus's order. A risk above `threshold` is flagged.

    `false_alarms` is the rate that the threshold was set for, or None without trusted pairs.
    """

    findings: Sequence[Finding]
    threshold: float
    false_alarms: float | None
    skipped: Mapping[str, int]
    _name: str = field(repr=False)
    _sides: tuple[Side, Side] = field(repr=False, compare=False)

    @property
    def flagged(self) -> list[Finding]:
        """The flagged findings, the riskiest first."""
        return sorted((f for f in self.findings if f.flagged), key=lambda finding: -finding.risk)

    def counts(self) -> dict[str, int]:
        """How many flagged pairs have each kind as their first reason."""
        return dict(Counter(finding.reasons[0].kind for finding in self.flagged).most_common())

    def alignment(self, index: int) -> Alignment:
        """The links of a pair, as the other pairs support them."""
        confidences: dict[Link, float] = {}
        for side, step in zip(self._sides, (1, -1), strict=True):
            partners, sure = (column[side.span(index)].tolist() for column in side.evidence[:2])
            for position, (partner, confidence) in enumerate(zip(partners, sure, strict=True)):
                if confidence > 0.5:
                    i, j = (position, partner)[::step]
                    confidences[i, j] = min(confidence, 1)
        source, target = (side.tokens(index) for side in self._sides)
        total = sum(float(s.evidence.confidences[s.span(index)].sum()) for s in self._sides)
        links, score = sorted(confidences), total / max(len(source) + len(target), 1)
        pair = self.findings[index].pair
        return Alignment(pair, source, target, links, [confidences[link] for link in links], score)

    def save(self, path: PathLike, *, top: int | None = None) -> None:
        """Write a .html, .csv, .xlsx or .jsonl report; "-" prints JSON lines.

        JSON lines have every pair, in order. A table has the `top` riskiest pairs that have a
        reason, by default all, and a page has 200.
        """
        from diglot.memory.audit.reports import write_report

        write_report(self, path, top)
