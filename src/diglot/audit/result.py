"""The result of an audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from diglot.audit.baseline import Baseline
from diglot.audit.findings import Finding, Findings
from diglot.audit.options import THRESHOLD
from diglot.audit.reports import write_report
from diglot.audit.reports.annotations import Style, annotations
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.outputs import check_outputs
from diglot.core.progress import counted

if TYPE_CHECKING:  # none of these is loaded for the rules alone
    from diglot.align.alignment import Alignment
    from diglot.text.word_rules import WordRules


@dataclass(frozen=True, kw_only=True)
class Audit:
    """One finding for each pair, in the corpus's order. A risk above `threshold` is flagged.

    `false_alarms` is the rate that the threshold was set for, or None without trusted pairs.
    `audit_languages` fills `by_language`, and `errors` for the files that could not be read.
    """

    findings: Findings
    threshold: float
    false_alarms: float | None
    skipped: Mapping[str, int]
    by_language: Mapping[str, "Audit"] = field(compare=False, default_factory=dict)
    errors: Mapping[str, InputError] = field(compare=False, default_factory=dict)
    _name: str = "the pairs"
    _rules: "WordRules | None" = None  # None if nothing was learned
    _inputs: Sequence[PathLike] = ()
    _accepted: frozenset[int] | None = None  # by a baseline

    def __repr__(self) -> str:
        flagged, pairs = sum(self.counts().values()), counted(len(self.findings), "pair")
        return f"<Audit: {flagged:,} of {pairs} flagged, above a risk of {self.threshold:.3g}>"

    def _repr_html_(self) -> str:
        from diglot.audit.reports.page import notebook_table

        return notebook_table(self)

    @property
    def flagged(self) -> list[Finding]:
        """The flagged findings, the riskiest first."""
        return [self.findings[one.number] for one in self.findings._ranked(self.threshold)]

    @property
    def new(self) -> list[Finding]:
        """Those of `flagged` that the baseline given to `against` does not accept."""
        ranked, accepted = self.findings._ranked(self.threshold), self._accepted or ()
        return [self.findings[one.number] for one in ranked if one.number not in accepted]

    def counts(self) -> dict[str, int]:
        """How many flagged pairs have each kind as their first reason."""
        return dict(Counter(one.kind for one in self.findings._told(self.threshold)).most_common())

    def against(self, baseline: PathLike) -> "Audit":
        """This audit, with `new` and the reports telling which findings a baseline lacks."""
        accepted = Baseline(baseline).accepted(self.findings, self.threshold)
        by_language, start = {}, 0
        for tag, own in self.by_language.items():
            numbers = range(start, start := start + len(own.findings))
            its = frozenset(number - numbers.start for number in accepted if number in numbers)
            by_language[tag] = replace(own, _accepted=its)
        inputs = *self._inputs, baseline
        return replace(self, by_language=by_language, _accepted=accepted, _inputs=inputs)

    def save_baseline(self, path: PathLike) -> None:
        """Accept all that is flagged. The file keeps its entries for other files and languages."""
        if self.errors:
            raise InputError(f"{path} is not updated, since not every file could be read")
        check_outputs(path, inputs=(one for one in self._inputs if one != path))
        lists_all = self._rules is not None or self.threshold < THRESHOLD
        Baseline(path, may_be_missing=True).update(self.findings, lists_all=lists_all)

    def annotations(self, style: Style) -> str:
        """The `new` findings for "github", for "gitlab", or as lines of "text"."""
        return annotations(self, style)

    def alignment(self, index: int) -> "Alignment":
        """The links of a pair, as the other pairs support them."""
        from diglot.align.alignment import Alignment

        confidences: dict[tuple[int, int], float] = {}
        every: list[float] = []
        for side, (partners, sure) in enumerate(self.findings._best_links(index)):
            every += sure
            for position, (partner, confidence) in enumerate(zip(partners, sure, strict=True)):
                if confidence > 0.5:
                    i, j = (partner, position) if side else (position, partner)
                    confidences[i, j] = min(confidence, 1)
        pair, links = self.findings[index].pair, sorted(confidences)
        source, target = (
            self._rules.tokenize(text) if every and self._rules else []
            for text in (pair.source, pair.target)
        )
        score = sum(every) / max(len(every), 1)
        return Alignment(pair, source, target, links, [confidences[link] for link in links], score)

    def save(self, path: PathLike, *, top: int | None = None) -> None:
        """Write a .html, .csv, .xlsx, .jsonl or .sarif report; "-" prints JSON lines.

        JSON lines have every pair, in order. A table has the `top` riskiest pairs that have a
        reason, by default all, and a page has 200. SARIF has every flagged pair.
        """
        check_outputs(path, inputs=self._inputs)
        write_report(self, path, top)
