"""Xcode's string catalogs, which hold every language. A key with no source is its own."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any, NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile, SeveralLanguagesError
from diglot.corpus.format import Filling, Format
from diglot.corpus.formats.apple.strings import SYNTAX, undefined_variables
from diglot.corpus.keyed.json_tree import parse_json
from diglot.corpus.keyed.tree import Document, Node, Place
from diglot.corpus.pairs import Languages, Pair, with_fault
from diglot.corpus.plurals import category_pairs, state_of
from diglot.corpus.splicing import Replacement, line_end_in, replaced
from diglot.corpus.units import STALE, Edit, Entry, skip_reason_or_fuzzy
from diglot.text.languages import best_matches, regions_differ, standard_tag
from diglot.text.plural_categories import CATEGORIES

_UNIT, _ALL = "stringUnit", "localizations"
_INDENT = "  "


class _Origin(NamedTuple):
    document: Document
    node: Node
    tags: Languages  # as the file writes them
    places: Sequence[Place]  # of each pair, within its language


def _read(file: CorpusFile) -> Iterator[Entry]:
    document = parse_json(file)
    if not ((strings := document.find(("strings",))) and document.text_at(("sourceLanguage",))):
        raise document.error(0, 'expected a catalog, with "sourceLanguage" and "strings"')
    tags = _languages(document, strings)
    source_lang, target_lang = file.languages(tags)
    for key, node in strings.members.items():
        place = "strings", key
        if (flag := node.members.get("shouldTranslate")) and "false" in document.text[
            slice(*flag.value)
        ]:
            continue
        if document.text_at((*place, "extractionState")) == "stale":
            yield Entry(range(0), (), (STALE,), tags, _Origin(document, node, tags, ()))
            continue
        note = document.text_at((*place, "comment"))
        first = Pair(key, "", file.name, document.line(node.start), key, source_lang=source_lang)
        first = replace(first, target_lang=target_lang, notes=(note,) if note else ())
        sources, targets = (
            dict(_units(document.find((*place, _ALL, tag or "")), ())) for tag in tags
        )
        places, pairs = zip(*_pairs(document, first, sources, targets), strict=True)
        variables = document.find((*place, _ALL, tags.target or "", "substitutions"))
        defined = variables.members if variables else ()
        pairs = tuple(with_fault(one, undefined_variables(one.target, defined)) for one in pairs)
        reasons = [
            skip_reason_or_fuzzy(one, untranslated=file.options.untranslated) for one in pairs
        ]
        yield Entry(range(0), pairs, reasons, tags, _Origin(document, node, tags, places), key)


def _languages(document: Document, strings: Node) -> Languages:
    groups = (node.members[_ALL] for node in strings.members.values() if _ALL in node.members)
    own, wanted = document.text_at(("sourceLanguage",)) or "", document.file.options.languages
    tags = list(dict.fromkeys([own, *(tag for group in groups for tag in group.members)]))
    source = next(iter(best_matches(wanted.source or own, tags)), own)
    others = [tag for tag in tags if tag != source]
    if wanted.target:  # it may be new to the catalog
        near = (
            t for t in best_matches(wanted.target, others) if not regions_differ(wanted.target, t)
        )
        return Languages(source, next(near, standard_tag(wanted.target)))
    if len(others) > 1:
        raise SeveralLanguagesError.among(document.file.name, 1, tags, source, wanted)
    return Languages(source, others[0] if others else None)


def _units(node: Node | None, place: Place) -> Iterator[tuple[Place, Node]]:
    for name, member in node.members.items() if node else ():
        if name == _UNIT:
            yield place, member
        else:
            yield from _units(member, (*place, name))


def _field(unit: Node | None, name: str) -> str:
    member = unit and unit.members.get(name)
    return (member.text or "") if member else ""


def _pairs(
    document: Document, first: Pair, sources: dict[Place, Node], targets: dict[Place, Node]
) -> Iterator[tuple[Place, Pair]]:
    """A language may vary by number or by device where its source does not, or the other way."""

    def group_of(place: Place) -> Place:
        return place[:-1] if place[-2:-1] == ("plural",) else place

    texts = {place: _field(unit, "value") for place, unit in sources.items()} or {(): first.source}
    for group in dict.fromkeys(map(group_of, targets or texts)):
        own = {
            p[-1] if p != group else "other": t for p, t in texts.items() if group_of(p) == group
        }
        if not own:
            own = {"other": next((t for p, t in texts.items() if p[-1:] in ((), ("other",))), "")}
            if "substitutions" in group:  # it is only a part of what the source says
                own = {"other": ""}
        text = own.get("other", "")
        named = replace(
            first, source=text, unit=".".join([first.source, *group[1::2]]), syntax=SYNTAX(text)
        )
        found = [(group, replace(named, target=_field(targets.get(group), "value")))]
        if group[-1:] == ("plural",):
            forms = {p[-1]: _field(unit, "value") for p, unit in targets.items() if p[:-1] == group}
            found = [((*group, c), one) for c, one in category_pairs(named, own, forms, CATEGORIES)]
        for place, pair in found:
            unit = targets.get(place)
            state = state_of(pair.target, is_fuzzy=_field(unit, "state") in ("needs_review", "new"))
            yield (
                place,
                replace(pair, state=state, line=document.line(unit.start) if unit else pair.line),
            )


class _Editor:
    """A key that changes is written anew, in Xcode's layout. Dropping it takes out one language."""

    def __init__(self, file: CorpusFile, outputs: Sequence[IO[bytes]]) -> None:
        self._file, self._outputs, self._text = file, outputs, ""
        self._changes: list[list[Replacement]] = [[] for _ in outputs]

    def put(self, entry: Entry, edit: Edit) -> None:
        document, node, tags, places = entry.origin
        self._text, span = document.text, (node.value[0] - 1, node.end)
        for output, changes in enumerate(self._changes):
            if output == edit.output and not edit.pairs:
                continue
            record = json.loads(self._text[slice(*span)])
            if output == edit.output:
                for position, new in sorted(edit.pairs.items()):
                    _set(record, tags, places[position], new)
            elif record.get(_ALL, {}).pop(tags.target, None) is None:
                continue
            written = json.dumps(
                record, ensure_ascii=False, indent=_INDENT, separators=(",", " : ")
            )
            changes.append((*span, written.replace("\n", f"\n{2 * _INDENT}")))

    def finish(self) -> None:
        text = self._text or "".join(self._file.chunks())
        line_end = line_end_in(text)
        for output, changes in zip(self._outputs, self._changes, strict=True):
            own = ((start, end, new.replace("\n", line_end)) for start, end, new in changes)
            output.write(replaced(text, own).encode(self._file.encoding))


def _set(record: dict[str, Any], tags: Languages, place: Place, pair: Pair) -> None:
    if not tags.target:
        raise InputError(f"{pair.place}: name the new target's language with --target-lang")
    own = record.setdefault(_ALL, {})
    model = own.get(tags.source, {})
    if tags.target not in own:
        own = record[_ALL] = dict(sorted({**own, tags.target: {}}.items()))
    own = own[tags.target]
    for name in place:
        own, model = own.setdefault(name, {}), model.get(name, {})
        for fact in {"argNum", "formatSpecifier"} & model.keys() - own.keys():
            own[fact] = model[fact]
    state = "needs_review" if pair.state == "fuzzy" else "translated"
    own[_UNIT] = {"state": state, "value": pair.target}


FORMAT = Format(
    "xcstrings",
    (".xcstrings",),
    _read,
    _Editor,
    has_variants=True,
    filling=Filling(lambda _entry: True),
)
