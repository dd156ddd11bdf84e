"""Which segments await a translation, and how a guess tells where it comes from."""

from collections.abc import Iterable

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Filling
from diglot.corpus.formats.xliff.reading import Origin, read
from diglot.corpus.formats.xliff.states import tool_state
from diglot.corpus.units import Entry, Provenance
from diglot.corpus.xml.editing import UnitText, with_attribute_on
from diglot.corpus.xml.stream import Element
from diglot.corpus.xml.writing import escaped, fits_xml

_LOCKS = {"locked": "true", "mq:locked": "locked", "m:locked": "true", "approved": "yes"}
_CLOSED_STATES = "final", "signed-off"
_UNSTARTED_STATES = "new", "needs-translation", "initial"


def add_notes(text: UnitText, unit: Element, provenances: Iterable[Provenance]) -> None:
    prefix, key = unit.name.removesuffix(unit.tag), "category" if unit.tag == "unit" else "from"
    notes = [f'<{prefix}note {key}="diglot">{escaped(p.note)}</{prefix}note>' for p in provenances]
    children = [item for item in unit.content if isinstance(item, Element)]
    if unit.tag == "trans-unit":  # a tool's own elements must stay last
        last = [child for child in children if ":" not in child.tag][-1]
        for note in dict.fromkeys(notes):
            text.add_after(last, note)
    elif notes and (group := unit.child("notes")):
        text.add_inside(group, "".join(dict.fromkeys(notes)))
    elif notes:
        first = next(one for one in children if one.tag in ("originalData", "segment", "ignorable"))
        text.add_before(first, f"<{prefix}notes>{''.join(dict.fromkeys(notes))}</{prefix}notes>")


def _is_locked(entry: Entry, position: int) -> bool:
    origin: Origin = entry.origin
    unit, sides = origin.unit, origin.segments[position]
    found = tool_state(unit, sides.id)
    owners = [unit, *([found[0]] if found else [])]
    if any(owner.attributes.get(name) == on for owner in owners for name, on in _LOCKS.items()):
        return True
    return _stated(origin, position) in _CLOSED_STATES


def _is_stand_in(entry: Entry, position: int) -> bool:
    """Extractors copy the source into the target, and say that it is yet to be translated."""
    pair = entry.pairs[position]
    return pair.target == pair.source and _stated(entry.origin, position) in _UNSTARTED_STATES


def _stated(origin: Origin, position: int) -> str | None:
    owner = origin.segments[position].segment or origin.unit.child("target")
    return owner.attributes.get("state") if owner else None


def _started(file: CorpusFile, language: str | None) -> str | None:
    first = next((entry for entry in read(file) if entry.pairs), None)
    if not (language and first) or first.languages.target:
        return None
    text = "".join(file.chunks())
    if first.origin.unit.tag == "unit":
        return with_attribute_on(text, "xliff", "trgLang", language)
    return with_attribute_on(text, "file", "target-language", language)


FILLING = Filling(lambda _entry: True, fits_xml, _is_locked, _is_stand_in, _started)
