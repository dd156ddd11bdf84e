"""An audit as a page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from rich.cells import cell_len

from diglot.audit.findings import Finding
from diglot.audit.reasons import KINDS
from diglot.audit.reports.view import Audited, form_label, new_count
from diglot.core.pages import render
from diglot.core.printing import printable
from diglot.core.progress import counted
from diglot.corpus.by_language import language_of
from diglot.text.codes import Codes, shown
from diglot.text.messages.message import Span

if TYPE_CHECKING:
    from diglot.align.alignment import Alignment

_ON_A_PAGE, _IN_A_NOTEBOOK = 200, 20
_NOTES_OF_A_KIND = 10
_MOST_TOKENS_DRAWN = 150
_LETTER_PIXELS, _GAP_PIXELS = 7.8, 8


class _Word(NamedTuple):
    text: str
    centre: float


class _Piece(NamedTuple):
    text: str
    look: Literal["plain", "marked", "code"]


class _Card(NamedTuple):
    finding: Finding
    form: str
    is_accepted: bool
    texts: list[list[_Piece]]
    rows: list[list[_Word]]
    links: list[tuple[float, float, float]]  # from, to, confidence
    width: float


class _Language(NamedTuple):
    tag: str
    pairs: int
    flagged: int
    new: int
    cards: list[_Card]


def page(audit: Audited, top: int | None) -> str:
    title = f"Audit of {audit._name}"
    return render("audit/reports/templates/audit.html", title=title, **page_values(audit, top))


def notebook_table(audit: Audited) -> str:
    flagged = audit.findings._ranked(audit.threshold)
    summary = f"{len(flagged):,} of {counted(len(audit.findings), 'pair')} flagged"
    summary += f"; the {_IN_A_NOTEBOOK} riskiest" * (len(flagged) > _IN_A_NOTEBOOK)
    cards = [_card(audit, one.number) for one in flagged[:_IN_A_NOTEBOOK]]
    return render(
        "audit/reports/templates/notebook.html", summary=summary, cards=cards, kinds=KINDS
    )


def page_values(audit: Audited, top: int | None) -> dict[str, object]:
    """The riskiest flagged pairs, new ones first, and a few of those that are not flagged."""
    ranked, accepted = audit.findings._ranked(), audit._accepted or ()
    flagged = [one for one in ranked if one.risk > audit.threshold]
    others = ranked[len(flagged) :]
    above, below = (Counter(one.kind for one in own) for own in (flagged, others))
    flagged.sort(key=lambda one: one.number in accepted)
    cards = [_card(audit, one.number) for one in flagged[: top or _ON_A_PAGE]]
    notes = [
        [one.number for one in others if one.kind == kind][:_NOTES_OF_A_KIND]
        for kind in ("term", "inconsistent")
    ]
    return {
        "audit": audit,
        "kinds": KINDS,
        "flagged": len(flagged),
        "new": None if audit._accepted is None else len(flagged) - len(accepted),
        "summary": [(kind, above[kind], below[kind]) for kind in KINDS if kind in above + below],
        "languages": list(_languages(audit, cards)) if len(audit.by_language) > 1 else [],
        "cards": cards,
        "notes": [_card(audit, number) for own in notes for number in own],
    }


def _languages(audit: Audited, cards: list[_Card]) -> Iterator[_Language]:
    for tag, own in audit.by_language.items():
        flagged = sum(own.counts().values())
        its_cards = [card for card in cards if language_of(card.finding.pair) == tag]
        yield _Language(tag, len(own.findings), flagged, new_count(own), its_cards)


def _card(audit: Audited, index: int) -> _Card:
    finding = audit.findings[index]
    pair = finding.pair
    source_spans = [span for reason in finding.reasons for span in reason.source_spans]
    target_spans = [span for reason in finding.reasons for span in reason.target_spans]
    texts = [
        list(_pieces(pair.source, source_spans, pair.source_codes)),
        list(_pieces(pair.target, target_spans, pair.target_codes)),
    ]
    rows: list[list[_Word]] = []
    links, width = [], 0.0
    if audit._rules:  # or nothing was aligned
        alignment = audit.alignment(index)
        rows, width = _rows(alignment)
        links = [
            (rows[0][i].centre, rows[1][j].centre, confidence)
            for (i, j), confidence in zip(alignment.links, alignment.confidences, strict=True)
            if rows
        ]
    is_accepted = index in (audit._accepted or ())
    return _Card(finding, form_label(pair), is_accepted, texts, rows, links, width)


def _pieces(text: str, spans: Sequence[Span], codes: Codes) -> Iterator[_Piece]:
    change = Counter(start for start, _ in spans)
    change.subtract(end for _, end in spans)
    depth, waiting = 0, list(reversed(codes))
    cuts = sorted({0, len(text), *change, *(code.offset for code in codes)})
    for start, end in pairwise([*cuts, len(text)]):
        while waiting and waiting[-1].offset <= start:
            yield _Piece(shown(waiting.pop()), "code")
        depth += change[start]
        if start < end:
            yield _Piece(text[start:end], "marked" if depth > 0 else "plain")


def _rows(alignment: "Alignment") -> tuple[list[list[_Word]], float]:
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
