"""An audit as JSON lines, and as a table for reviewers."""

from collections.abc import Iterator

from diglot.audit.findings import Finding
from diglot.audit.reasons import KINDS, Reason
from diglot.audit.reports.view import Audited, form_label
from diglot.core.files import PathLike
from diglot.core.printing import json_text
from diglot.corpus.review_tables import Cell, write_review_table

_HEADER = "Risk", "Flagged", "Source", "Target", "Reason", "Details"
_PLACES = "File", "Line", "Unit", "Context"


def json_lines(audit: Audited) -> Iterator[str]:
    for number, finding in enumerate(audit.findings):
        fields = record(finding)
        if audit._accepted is not None:
            fields["new"] = finding.flagged and number not in audit._accepted
        yield f"{json_text(fields)}\n"


def record(finding: Finding) -> dict[str, object]:
    pair, quality = finding.pair, finding.quality
    fields: dict[str, object] = {"risk": finding.risk, "flagged": finding.flagged}
    fields["reasons"] = list(map(_reason_record, finding.reasons))
    fields |= {"source": pair.source, "target": pair.target}
    places = {"file": pair.file, "line": pair.line, "unit": pair.unit, "context": pair.context}
    places |= {"language": pair.target_lang, "form": pair.form.position if pair.form else None}
    fields |= {name: value for name, value in places.items() if value is not None}
    if quality:
        fields["quality"] = {"score": quality.score, "low": quality.low, "high": quality.high}
    return fields


def _reason_record(reason: Reason) -> dict[str, object]:
    fields = {"kind": reason.kind, "message": reason.message, "risk": round(reason.risk, 4)}
    return fields | {"source_spans": reason.source_spans, "target_spans": reason.target_spans}


def write_table(audit: Audited, path: PathLike, top: int | None) -> None:
    findings, accepted = audit.findings, audit._accepted
    has_quality, has_languages = any(f.quality for f in findings[:1]), len(audit.by_language) > 1
    header = [*_HEADER, *_PLACES, *["Quality", "Low", "High"] * has_quality]
    header += ["Language"] * has_languages + ["New"] * (accepted is not None)

    def row(number: int) -> list[Cell]:
        cells = _row(finding := findings[number]) + [finding.pair.target_lang] * has_languages
        if accepted is not None:
            cells.append("yes" if finding.flagged and number not in accepted else "no")
        return cells

    write_review_table(path, header, (row(one.number) for one in findings._ranked()[:top]))


def _row(finding: Finding) -> list[Cell]:
    pair, quality = finding.pair, finding.quality
    return [
        round(finding.risk, 3),
        "yes" if finding.flagged else "no",
        pair.source,
        pair.target,
        ", ".join(dict.fromkeys(KINDS[reason.kind] for reason in finding.reasons)),
        "\n".join(filter(None, [*(one.message for one in finding.reasons), form_label(pair)])),
        *(pair.file, pair.line, pair.unit, pair.context),
        *((quality.score, quality.low, quality.high) if quality else ()),
    ]
