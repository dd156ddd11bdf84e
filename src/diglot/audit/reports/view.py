"""What a report reads of an `Audit`, whose own `save` comes to the reports."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Protocol

from diglot.audit.findings import Finding, Findings
from diglot.audit.reasons import quoted_pair
from diglot.core.errors import InputError
from diglot.corpus.pairs import Pair

if TYPE_CHECKING:
    from diglot.align.alignment import Alignment


class Audited(Protocol):
    @property
    def findings(self) -> Findings: ...
    @property
    def threshold(self) -> float: ...
    @property
    def by_language(self) -> Mapping[str, "Audited"]: ...
    @property
    def errors(self) -> Mapping[str, InputError]: ...
    @property
    def _name(self) -> str: ...
    @property
    def _accepted(self) -> frozenset[int] | None: ...
    @property
    def _rules(self) -> object: ...
    def counts(self) -> dict[str, int]: ...
    def alignment(self, index: int) -> "Alignment": ...


def flagged_in_order(audit: Audited) -> Iterator[tuple[Finding, bool]]:
    """Each with whether a baseline accepts it."""
    for one in audit.findings._told(audit.threshold):
        yield audit.findings[one.number], one.number in (audit._accepted or ())


def new_count(audit: Audited) -> int:
    """How many flagged findings no baseline accepts."""
    return sum(audit.counts().values()) - len(audit._accepted or ())


def form_label(pair: Pair) -> str:
    """As in "form 1 (2, 3, 4, …)", or empty."""
    if not pair.form:
        return ""
    counts = [*map(str, pair.form.numbers[:3]), *["…"] * (len(pair.form.numbers) > 3)]
    return f"form {pair.form.name_of(pair.form.position)}" + f" ({', '.join(counts)})" * bool(
        counts
    )


def explanation(finding: Finding) -> str:
    """All of its reasons in one line, for a tool that shows neither side."""
    pair = finding.pair
    reasons = "; ".join(reason.message for reason in finding.reasons)
    details = filter(None, [pair.target_lang, pair.context, form_label(pair)])
    texts = quoted_pair(pair.source, pair.target)
    return f"{reasons}. In {texts}" + "".join(f", {detail}" for detail in details)
