"""XLIFF 1.x and 2.x, and the dialects of Trados, memoQ and Phrase: one pair for each segment."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from diglot.corpus.inline import corrected_unit, read_segments
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import Request, Unit, sift
from diglot.corpus.xml_stream import Element

UNIT_TAGS = {"trans-unit", "unit"}

_NOT_TO_TRANSLATE = 'translate="no"'
_CONTEXT_TYPES = {"x-context", "x-gettext-msgctxt", "x-po-msgctxt", "x-qt-context"}


class _Sides(NamedTuple):
    id: str | None
    source: Element | None
    target: Element | None


def read_xliff(elements: Iterator[Element], request: Request) -> Iterator[Unit]:
    """Match candidates lie deeper in a unit than its own segments, and so are never met."""
    for element in elements:
        if element.inherited("translate") == "no":
            yield Unit(element.span, (), skipped=[_NOT_TO_TRANSLATE])
            continue
        segments = _segments_2(element) if element.tag == "unit" else _segments_1(element)
        positions, pairs, skipped = sift(_pairs(element, segments, request.name))
        targets = [target for position in positions if (target := segments[position].target)]
        languages = _languages(element, segments[positions[0]]) if pairs else Languages()
        corrected = partial(corrected_unit, element, targets)
        yield Unit(element.span, pairs, languages, skipped, corrected)


def _pairs(unit: Element, segments: list[_Sides], name: str) -> Iterator[Pair]:
    stores = unit.children("originalData")
    natives = {d.attributes.get("id", ""): d.text for s in stores for d in s.children("data")}
    natives.pop("", None)
    context, unit_id = _context(unit), unit.attributes.get("id")
    for number, sides in enumerate(segments, 1):
        source, target = read_segments(sides.source, sides.target, natives)
        line, label = unit.line, unit_id
        if len(segments) > 1:
            line, label = (sides.source or unit).line, f"{unit_id or ''}/{sides.id or number}"
        yield Pair(source.text, target.text, name, line, label, context, source.codes, target.codes)


def _segments_2(unit: Element) -> list[_Sides]:
    return [
        _Sides(segment.attributes.get("id"), segment.child("source"), segment.child("target"))
        for segment in unit.children("segment")
    ]


def _segments_1(unit: Element) -> list[_Sides]:
    target = unit.child("target")
    sources = _marked_segments(unit.child("seg-source"))
    targets = dict(_marked_segments(target)) if sources else {}
    if not targets:
        return [_Sides(None, unit.child("source"), target)]
    matched = [_Sides(mid, source, targets.pop(mid, None)) for mid, source in sources]
    return matched + [_Sides(mid, None, orphan) for mid, orphan in targets.items()]


def _marked_segments(side: Element | None) -> list[tuple[str, Element]]:
    marks = [e for e in side.descendants() if e.attributes.get("mtype") == "seg"] if side else []
    return [(mark.attributes.get("mid", str(number)), mark) for number, mark in enumerate(marks, 1)]


def _languages(unit: Element, sides: _Sides) -> Languages:
    def language(side: Element | None, *attributes: str) -> str | None:
        declared = unit.inherited(attributes[0]) or unit.inherited(attributes[1])
        return declared or (side.attributes.get("xml:lang") if side else None)

    return Languages(
        language(sides.source, "source-language", "srcLang"),
        language(sides.target, "target-language", "trgLang"),
    )


def _context(unit: Element) -> str | None:
    """A gettext or Qt context, or Angular's "meaning"."""
    for group in unit.children("context-group"):
        for context in group.children("context"):
            if context.attributes.get("context-type") in _CONTEXT_TYPES:
                return context.text or None
    for note in (unit.child("notes") or unit).children("note"):
        if "meaning" in (note.attributes.get("from"), note.attributes.get("category")):
            return note.text or None
    return None
