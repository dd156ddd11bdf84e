"""The result of an audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from diglot.align.alignment import Alignment
from diglot.align.links.arrays import Link
from diglot.audit.findings import Finding, Findings, count_kinds
from diglot.audit.reports import write_report
from diglot.core.files import PathLike
from diglot.core.outputs import check_outputs
from diglot.text.word_rules import WordRules


@dataclass(frozen=True, kw_only=True)
class Audit:
    """One finding for each pair, in the corpus's order. A risk above `threshold` is flagged.

    `false_alarms` is the rate that the threshold was set for, or None without trusted pairs.
    """

    findings: Findings
    threshold: float
    false_alarms: float | None
    skipped: Mapping[str, int]
    _name: str = field(repr=False)
    _rules: WordRules = field(repr=False)
    _inputs: Sequence[PathLike] = field(repr=False, default=())

    @property
    def flagged(self) -> list[Finding]:
        """The flagged findings, the riskiest first."""
        numbers, risks, _ = self.findings._ranked()
        return [self.findings[number] for number in numbers[risks > self.threshold].tolist()]

    def counts(self) -> dict[str, int]:
        """How many flagged pairs have each kind as their first reason."""
        _, risks, kinds = self.findings._ranked()
        return dict(count_kinds(kinds[risks > self.threshold]).most_common())

    def alignment(self, index: int) -> Alignment:
        """The links of a pair, as the other pairs support them."""
        confidences: dict[Link, float] = {}
        every: list[float] = []
        for side, (partners, sure) in enumerate(self.findings._best_links(index)):
            every += sure
            for position, (partner, confidence) in enumerate(zip(partners, sure, strict=True)):
                if confidence > 0.5:
                    i, j = (partner, position) if side else (position, partner)
                    confidences[i, j] = min(confidence, 1)
        pair, links = self.findings[index].pair, sorted(confidences)
        source, target = (
            self._rules.tokenize(text) if every else [] for text in (pair.source, pair.target)
        )
        score = sum(every) / max(len(every), 1)
        return Alignment(pair, source, target, links, [confidences[link] for link in links], score)

    def save(self, path: PathLike, *, top: int | None = None) -> None:
        """Write a .html, .csv, .xlsx or .jsonl report; "-" prints JSON lines.

        JSON lines have every pair, in order. A table has the `top` riskiest pairs that have a
        reason, by default all, and a page has 200.
        """
        check_outputs(path, inputs=self._inputs)
        write_report(self, path, top)
