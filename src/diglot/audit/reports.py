"""An audit as JSON lines, as a table for reviewers, or as a page."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import NamedTuple, Protocol

from rich.cells import cell_len

from diglot.align.alignment import Alignment
from diglot.audit.findings import Finding, Findings, count_kinds
from diglot.audit.reasons import KINDS
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.printing import json_text, printable
from diglot.corpus.review_tables import Cell, write_review_table
from diglot.text.messages.message import Span

_SUFFIXES = (".html", ".csv", ".xlsx", ".jsonl")
_ON_A_PAGE = 200
_NOTES_OF_A_KIND = 10
_MOST_TOKENS_DRAWN = 150
_LETTER_PIXELS, _GAP_PIXELS = 7.8, 8


class _Audit(Protocol):
    """What a report reads of an `Audit`, whose own `save` comes here."""

    @property
    def findings(self) -> Findings: ...
    @property
    def threshold(self) -> float: ...
    @property
    def _name(self) -> str: ...
    def alignment(self, index: int) -> Alignment: ...


def check_report(path: PathLike, top: int | None) -> None:
    if os.fspath(path) != "-":
        check_choice("report format", format_suffix(path), _SUFFIXES)
    if top is not None and top < 1:
        raise InputError(f"top must be 1 or more, not {top}")


def write_report(audit: _Audit, path: PathLike, top: int | None) -> None:
    check_report(path, top)
    suffix = format_suffix(path)
    if suffix in (".csv", ".xlsx"):
        header = [
            "Risk",
            "Flagged",
            "Source",
            "Target",
            "Reason",
            "Details",
            "File",
            "Line",
            "Unit",
        ]
        header += ["Context", *["Quality", "Low", "High"] * bool(audit.findings[0].quality)]
        rows = (_row(audit.findings[index]) for index in audit.findings._ranked()[0][:top])
        write_review_table(path, header, rows)
        return
    with open_output(path) as stream:
        if suffix == ".html":
            from diglot.core.pages import render

            title = f"Audit of {audit._name}"
            page = render("audit/templates/audit.html", title=title, **page_values(audit, top))
            stream.write(page.encode())
        else:
            stream.writelines(f"{json_text(record(f))}\n".encode() for f in audit.findings)


def record(finding: Finding) -> dict[str, object]:
    pair, quality = finding.pair, finding.quality
    fields: dict[str, object] = {"risk": finding.risk, "flagged": finding.flagged}
    fields["reasons"] = [asdict(r) | {"risk": round(r.risk, 4)} for r in finding.reasons]
    fields |= {"source": pair.source, "target": pair.target}
    places = {"file": pair.file, "line": pair.line, "unit": pair.unit, "context": pair.context}
    fields |= {name: value for name, value in places.items() if value is not None}
    if quality:
        fields["quality"] = {"score": quality.score, "low": quality.low, "high": quality.high}
    return fields


def _row(finding: Finding) -> list[Cell]:
    pair, quality = finding.pair, finding.quality
    return [
        round(finding.risk, 3),
        "yes" if finding.flagged else "no",
        pair.source,
        pair.target,
        ", ".join(dict.fromkeys(KINDS[reason.kind] for reason in finding.reasons)),
        "\n".join(reason.message for reason in finding.reasons),
        *(pair.file, pair.line, pair.unit, pair.context),
        *((quality.score, quality.low, quality.high) if quality else ()),
    ]


class _Word(NamedTuple):
    text: str
    centre: float


class _Card(NamedTuple):
    finding: Finding
    texts: list[list[tuple[str, bool]]]  # each side in pieces, marked or not
    rows: list[list[_Word]]
    links: list[tuple[float, float, float]]  # from, to, confidence
    width: float


def page_values(audit: _Audit, top: int | None) -> dict[str, object]:
    """The riskiest flagged pairs, and a few of each kind of those that are not flagged."""
    numbers, risks, kinds = audit.findings._ranked()
    is_flagged = risks > audit.threshold
    above, below = count_kinds(kinds[is_flagged]), count_kinds(kinds[~is_flagged])
    notes = [
        numbers[~is_flagged & (kinds == list(KINDS).index(kind))][:_NOTES_OF_A_KIND]
        for kind in ("term", "inconsistent")
    ]
    return {
        "audit": audit,
        "kinds": KINDS,
        "flagged": above.total(),
        "summary": [(kind, above[kind], below[kind]) for kind in KINDS if kind in above + below],
        "cards": [_card(audit, n) for n in numbers[is_flagged][: top or _ON_A_PAGE].tolist()],
        "notes": [_card(audit, n) for own in notes for n in own.tolist()],
    }


def _card(audit: _Audit, index: int) -> _Card:
    finding, alignment = audit.findings[index], audit.alignment(index)
    source_spans = [span for reason in finding.reasons for span in reason.source_spans]
    target_spans = [span for reason in finding.reasons for span in reason.target_spans]
    texts = [
        list(_pieces(finding.pair.source, source_spans)),
        list(_pieces(finding.pair.target, target_spans)),
    ]
    rows, width = _rows(alignment)
    links = [
        (rows[0][i].centre, rows[1][j].centre, confidence)
        for (i, j), confidence in zip(alignment.links, alignment.confidences, strict=True)
        if rows
    ]
    return _Card(finding, texts, rows, links, width)


def _pieces(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    change = Counter(start for start, _ in spans)
    change.subtract(end for _, end in spans)
    depth = 0
    for start, end in pairwise(sorted({0, len(text), *change})):
        depth += change[start]
        yield text[start:end], depth > 0


def _rows(alignment: Alignment) -> tuple[list[list[_Word]], float]:
    """Two rows of words in a font of fixed width, or none if there is nothing to draw."""
    sides = alignment.source, alignment.target
    if not 0 < max(map(len, sides)) <= _MOST_TOKENS_DRAWN:
        return [], 0
    rows: list[list[_Word]] = [[], []]
    ends = [0.0, 0.0]
    for side, tokens in enumerate(sides):
        for token in tokens:
            text = printable(token.text)
            width = _LETTER_PIXELS * cell_len(text) + _GAP_PIXELS
            rows[side].append(_Word(text, round(ends[side] + width / 2, 1)))
            ends[side] += width
    return rows, max(ends)
