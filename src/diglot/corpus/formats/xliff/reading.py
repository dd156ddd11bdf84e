"""From the elements of XLIFF to entries."""

from collections.abc import Iterator
from typing import NamedTuple

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.xliff.states import VERSION_1, VERSION_2, tool_state
from diglot.corpus.pairs import Languages, Pair, State
from diglot.corpus.units import Entry, skip_reason
from diglot.corpus.xml.segments import Content, read_contents
from diglot.corpus.xml.stream import Element, read_file

_NOT_TO_TRANSLATE = 'translate="no"'
_CONTEXT_TYPES = {"x-context", "x-gettext-msgctxt", "x-po-msgctxt", "x-qt-context"}


class Sides(NamedTuple):
    """Of one segment. In version 1 they are <mrk> elements if the unit is segmented."""

    id: str | None
    source: Element | None
    target: Element | None
    segment: Element | None = None  # in version 2


class Origin(NamedTuple):
    unit: Element
    segments: list[Sides]

    def contents(self) -> Iterator[tuple[Content, Content]]:
        stores = self.unit.children("originalData")
        natives = {d.attributes.get("id", ""): d.text for s in stores for d in s.children("data")}
        natives.pop("", None)
        return (read_contents(sides.source, sides.target, natives) for sides in self.segments)


def read(file: CorpusFile) -> Iterator[Entry]:
    """Match candidates lie deeper in a unit than its own segments, and so are never met."""
    for unit in read_file(file, "xliff", {"trans-unit", "unit"}):
        if unit.is_broken:
            yield Entry.unreadable(unit.span)
        elif unit.inherited("translate") == "no":
            yield Entry.skipped(unit.span, _NOT_TO_TRANSLATE)
        else:
            origin = Origin(unit, _segments_2(unit) if unit.tag == "unit" else _segments_1(unit))
            declared = _languages(origin)
            pairs = list(_pairs(origin, file.languages(declared), file))
            reasons = [skip_reason(pair) for pair in pairs]
            yield Entry(unit.span, pairs, reasons, declared, origin, unit.attributes.get("id"))


def _pairs(origin: Origin, languages: Languages, file: CorpusFile) -> Iterator[Pair]:
    unit, segments = origin
    context, unit_id = _context(unit), unit.attributes.get("id")
    notes = tuple(
        note for note in (unit.child("notes") or unit).texts_of("note") if note != context
    )
    changed = file.time(unit.attributes.get("mq:lastchangedtimestamp") or unit.inherited("date"))
    for number, (sides, (source, target)) in enumerate(
        zip(segments, origin.contents(), strict=True), 1
    ):
        line, label = unit.line, unit_id
        if len(segments) > 1:
            line, label = (sides.source or unit).line, f"{unit_id or ''}/{sides.id or number}"
        yield Pair(
            source.text,
            target.text,
            file.name,
            line,
            label,
            context,
            source.codes,
            target.codes,
            *languages,
            state=_state(unit, sides) if target.text.strip() else "untranslated",
            notes=notes,
            changed=changed,
            max_length=_max_length(unit),
            _stretches=source.stretches + target.stretches,
        )


def _segments_2(unit: Element) -> list[Sides]:
    return [
        Sides(
            segment.attributes.get("id"), segment.child("source"), segment.child("target"), segment
        )
        for segment in unit.children("segment")
    ]


def _segments_1(unit: Element) -> list[Sides]:
    target = unit.child("target")
    sources = marked_segments(unit.child("seg-source"))
    targets = dict(marked_segments(target)) if sources else {}
    if not sources or (not targets and target and target.text.strip()):
        return [Sides(None, unit.child("source"), target)]
    matched = [Sides(mid, source, targets.pop(mid, None)) for mid, source in sources]
    return matched + [Sides(mid, None, orphan) for mid, orphan in targets.items()]


def marked_segments(side: Element | None) -> list[tuple[str, Element]]:
    marks = [e for e in side.descendants() if e.attributes.get("mtype") == "seg"] if side else []
    return [(mark.attributes.get("mid", str(number)), mark) for number, mark in enumerate(marks, 1)]


def _state(unit: Element, sides: Sides) -> State | None:
    if sides.segment:
        return VERSION_2.read(sides.segment)
    if (found := tool_state(unit, sides.id)) and (state := found[1].read(found[0])):
        return state
    if unit.attributes.get("approved") == "yes":
        return "approved"
    target = unit.child("target")
    return VERSION_1.read(target) if target else None


def _max_length(unit: Element) -> int | None:
    """Version 1 measures in pixels unless it is told otherwise."""
    limit = unit.attributes.get("slr:sizeRestriction", "").rpartition(",")[2]
    if (width := unit.inherited("maxwidth")) and unit.inherited("size-unit") == "char":
        limit = width
    return int(limit) if limit.isdecimal() and len(limit) < 10 else None


def _languages(origin: Origin) -> Languages:
    unit, segments = origin
    sides = segments[0] if segments else Sides(None, None, None)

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
