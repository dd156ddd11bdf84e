"""Edits to a unit of any version, and new files of version 1.2, which every tool imports."""

from collections.abc import Iterable, Iterator

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Export
from diglot.corpus.formats.xliff.filling import add_notes
from diglot.corpus.formats.xliff.reading import Origin, Sides, marked_segments
from diglot.corpus.formats.xliff.states import VERSION_1, VERSION_2, tool_state
from diglot.corpus.pairs import STATES, Pair, State
from diglot.corpus.units import Edit, Entry
from diglot.corpus.xml import writing
from diglot.corpus.xml.editing import UnitText, with_attribute
from diglot.corpus.xml.stream import Element
from diglot.corpus.xml.targets import target_markup
from diglot.text.codes import Code


def change(text: UnitText, entry: Entry, edit: Edit, file: CorpusFile) -> None:
    origin: Origin = entry.origin
    is_version_2 = origin.unit.tag == "unit"
    lacking: dict[Sides, str] = {}  # the new targets that have no element yet
    states: dict[Sides, State] = {}
    for position, contents in enumerate(origin.contents()):
        sides, old = origin.segments[position], entry.pairs[position]
        new = edit.pairs.get(position, old)
        if (new.target, new.target_codes) != (old.target, old.target_codes):
            markup = target_markup(text, *contents, new, file, has_cp=is_version_2)
            if sides.target:
                text.set_content(sides.target, markup)
            else:
                lacking[sides] = markup
        if new.state and (new.state != old.state or position in edit.provenances):
            states[sides] = new.state
    if is_version_2:
        _finish_2(text, lacking, states)
    else:
        pairs = (edit.pairs.get(position, pair) for position, pair in enumerate(entry.pairs))
        overall = min((pair.state or "translated" for pair in pairs), key=STATES.index)
        qualifier = "fuzzy-match" if edit.provenances else None
        _finish_1(text, origin.unit, lacking, states, overall, qualifier)
    add_notes(text, origin.unit, edit.provenances.values())


def _finish_2(text: UnitText, lacking: dict[Sides, str], states: dict[Sides, State]) -> None:
    for sides, markup in lacking.items():
        if sides.source:
            text.add_after(sides.source, _target_like(sides.source, markup))
    for sides, state in states.items():
        assert sides.segment
        text.set_attribute(sides.segment, VERSION_2.name, VERSION_2.value(state))
        text.set_attribute(sides.segment, "subState", None)


def _finish_1(
    text: UnitText,
    unit: Element,
    lacking: dict[Sides, str],
    states: dict[Sides, State],
    overall: State,
    qualifier: str | None,
) -> None:
    """The standard has one state for a whole target, so that is the least of its segments'."""
    target, segmented = unit.child("target"), unit.child("seg-source")
    is_standard = False
    for sides, state in states.items():
        if found := tool_state(unit, sides.id):
            text.set_attribute(found[0], found[1].name, found[1].value(state))
        is_standard |= not found or bool(target and VERSION_1.name in target.attributes)
    if states and "approved" in unit.attributes:
        text.set_attribute(unit, "approved", "yes" if overall == "approved" else "no")
    if target and is_standard:
        text.set_attribute(target, VERSION_1.name, VERSION_1.value(overall))
        if qualifier:
            text.set_attribute(target, "state-qualifier", qualifier)

    marks = {sides.source: markup for sides, markup in lacking.items() if sides.source and sides.id}
    if target and marked_segments(target):
        for mark, markup in marks.items():
            text.add_inside(target, f"{text.start_tag(mark)}{markup}</{mark.name}>")
        return
    content = next(iter(lacking.values()), None)
    if marks and segmented:  # the target takes the frame of the segmented source
        inner = {mark: marks.get(mark, "") for _, mark in marked_segments(segmented)}
        content = text.with_inner(segmented, inner)
    if target and content is not None:
        text.set_content(target, content)
    elif content is not None and (source := unit.child("source")):
        state_value = VERSION_1.value(overall) if is_standard else None
        added = with_attribute(_target_like(source, content), VERSION_1.name, state_value)
        added = with_attribute(added, "state-qualifier", qualifier if is_standard else None)
        text.add_after(segmented or source, added)


def _target_like(source: Element, content: str) -> str:
    name = source.name.removesuffix("source") + "target"
    return with_attribute(
        f"<{name}>{content}</{name}>", "xml:space", source.attributes.get("xml:space")
    )


def create(pairs: Iterable[Pair], export: Export) -> Iterator[str]:
    """Ids must be unique, so units are numbered, and a pair's own id becomes its `resname`."""
    source_lang, target_lang = writing.language_attributes(export)
    yield (
        f"{writing.DECLARATION}"
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'  <file original="corpus" datatype="plaintext" source-language={source_lang}'
        f" target-language={target_lang}>\n    <body>\n"
    )
    for number, pair in enumerate(writing.fit_for_xml(pairs, export, untranslated=True), 1):
        name = f" resname={writing.attribute(pair.unit)}" if pair.unit else ""
        limit = f' maxwidth="{pair.max_length}" size-unit="char"' if pair.max_length else ""
        state = f' state="{VERSION_1.value(pair.state)}"' if pair.state else ""
        source, target = (
            writing.segment_markup(pair, side, _code_style, highlights=False) for side in (0, 1)
        )
        yield (
            f'      <trans-unit id="{number}"{name}{limit} xml:space="preserve">\n'
            f"        <source>{source}</source>\n        <target{state}>{target}</target>\n"
        )
        if pair.context:
            context = f'<context context-type="x-context">{writing.escaped(pair.context)}</context>'
            yield f'        <context-group purpose="information">{context}</context-group>\n'
        for note in pair.notes:
            yield f"        <note>{writing.escaped(note)}</note>\n"
        yield "      </trans-unit>\n"
    yield "    </body>\n  </file>\n</xliff>\n"


def _code_style(code: Code, is_paired: bool, is_break: bool) -> tuple[str, str]:
    number = f'id="{code.id}"'
    if code.kind != "alone" and not is_paired:
        return "it", f'{number} pos="{code.kind}"'
    tags = {"alone": ("ph", "x"), "open": ("bpt", "bx"), "close": ("ept", "ex")}[code.kind]
    return tags[not code.native], number + ' ctype="lb"' * is_break
