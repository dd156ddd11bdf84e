"""JSON Lines: one object a pair. Its keys are read as a table's headings are."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any

from diglot.core.errors import InputError
from diglot.core.model_files import CONFIRMATIONS
from diglot.core.printing import json_text
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Editor, Export, Filling, Format, holds_anything
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.splicing import LineCutter, Splicer, replaced, wants_escapes
from diglot.corpus.tables.delimited import Row
from diglot.corpus.tables.headings import languages_in, names_sides
from diglot.corpus.tables.layout import DETAIL_NAMES, Layout, has_states, named_layout
from diglot.corpus.units import (
    EMPTY_ROW,
    NO_SOURCE,
    NO_TARGET,
    OTHER_LANGUAGES,
    Edit,
    Entry,
    check_length,
)
from diglot.text.folding import composed
from diglot.text.languages import best_matches

_OVERRULED = "corrected or withdrawn"
_NESTED = "translation"  # Hugging Face data sets have {"translation": {"en": ..., "de": ...}}
_OPENING = re.compile(r'\s*\{\s*".*\}[ \t\r]*(?:\n|\Z)')
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')


def _read(file: CorpusFile) -> Iterator[Entry]:
    entries = _entries(file)
    return _standing(list(entries)) if file.name.endswith(CONFIRMATIONS) else entries


def _standing(entries: list[Entry]) -> Iterator[Entry]:
    """In a model's journal a source's last line counts, and an empty target withdraws it."""
    last = {composed(pair.source): entry for entry in entries for pair in entry.pairs}
    for entry in entries:
        stands = all(p.target and last[composed(p.source)] is entry for p in entry.pairs)
        yield entry if stands else Entry.skipped(entry.span, _OVERRULED)


def _entries(file: CorpusFile) -> Iterator[Entry]:
    layouts: dict[tuple[str, ...], Layout | None] = {}
    for number, line in enumerate(file.lines(), 1):
        span = range(number, number + 1)
        try:
            yield (
                _entry(line, span, layouts, file)
                if line.strip()
                else Entry.skipped(span, EMPTY_ROW)
            )
        except InputError as error:
            file.forgive(error, number)
            yield Entry.unreadable(span, Pair("", "", file.name, number))


def halver(file: CorpusFile) -> Callable[[str, int], list[str]]:
    """Gives the two sides of a line with its number. Both are empty if it has no pair."""
    layouts: dict[tuple[str, ...], Layout | None] = {}

    def halve(line: str, number: int) -> list[str]:
        try:
            for pair in _entry(line, range(number, number + 1), layouts, file).pairs:
                return [pair.source, pair.target]
        except InputError as error:
            file.forgive(error, number)
        return ["", ""]

    return halve


def _entry(
    line: str, span: range, layouts: dict[tuple[str, ...], Layout | None], file: CorpusFile
) -> Entry:
    file.check_bytes(line, span.start)
    record = _parse(line, file.name, span.start)
    fields = nested if isinstance(nested := record.get(_NESTED), dict) else record
    keys, values = tuple(fields), list(fields.values())
    if keys not in layouts:
        layouts[keys] = _layout(
            Row(span.start, list(keys)), file, next(iter(layouts.values()), None)
        )
    if not (layout := layouts[keys]):
        found = list(languages_in(keys).values())
        return Entry.skipped(span, OTHER_LANGUAGES)._replace(other_languages=found)
    if values[layout.source] is None:
        return Entry.skipped(span, NO_SOURCE)
    reason = NO_TARGET if values[layout.target] is None else None
    values[layout.target] = "" if reason else values[layout.target]
    if not (isinstance(values[layout.source], str) and isinstance(values[layout.target], str)):
        raise InputError.at(file.name, span.start, "the source and the target must be strings")
    return layout.entry(span, values, file, origin=layout)._replace(reasons=[reason])


def _layout(keys: Row, file: CorpusFile, first: Layout | None) -> Layout | None:
    """None for other languages than those asked for. The first object sets the direction."""
    wanted = file.options.languages
    # Beside "source" and "target", "id" and "ts" are no languages.
    if not names_sides(keys) and len(found := list(languages_in(keys.cells).values())) >= 2:
        if not all(best_matches(tag, found) for tag in wanted if tag):
            return None
        if first and all(tag in found for tag in first.languages):
            wanted = first.languages
    if not (layout := named_layout(keys, file.name, wanted)):
        cause = f'no "source" and "target", nor two languages, in {", ".join(keys.cells)[:200]!r}'
        raise InputError.at(file.name, keys.line, cause)
    return layout


def _parse(line: str, name: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
        if "\\ud" in line or "\\uD" in line:
            json_text(record).encode()
    except UnicodeEncodeError as error:
        raise InputError.at(name, number, "a string holds half of a surrogate pair") from error
    except RecursionError as error:
        raise InputError.at(name, number, "the JSON is nested too deeply") from error
    except ValueError as error:
        cause = f"malformed JSON: {getattr(error, 'msg', error)}; expected one object a line"
        raise InputError.at(name, number, cause) from error
    if not isinstance(record, dict):
        raise InputError.at(name, number, 'expected an object with "source" and "target"')
    return record


def _editor(file: CorpusFile, outputs: Sequence[IO[bytes]]) -> Editor:
    return Splicer(file, outputs, LineCutter(file), partial(_edited, file))


def _edited(file: CorpusFile, entry: Entry, edit: Edit, line: str) -> str:
    spans = _value_spans(line, 0)
    if _NESTED in spans and line[spans[_NESTED][0]] == "{":
        spans = _value_spans(line, spans[_NESTED][0])
    written = json.dumps if wants_escapes(line, file.encoding) else json_text
    places, new = list(spans.values()), entry.origin.new_cells(entry, edit, file)
    return replaced(
        line, [(places[at][0], places[at][1], written(text)) for at, text in new.items()]
    )


def _value_spans(line: str, position: int) -> dict[str, tuple[int, int]]:
    """Where the values lie of the object that begins at `position`."""
    spans, decoder = {}, json.JSONDecoder()
    while key := _KEY.match(line, position):
        position = decoder.raw_decode(line, key.end())[1]
        spans[json.loads(key[1])] = key.end(), position
    return spans


def _create(pairs: Iterable[Pair], export: Export) -> Iterator[str]:
    languages = {
        f"{side}_lang": tag for side, tag in zip(Languages._fields, export.languages, strict=True)
    }
    for pair in export.with_text(pairs):
        check_length(pair)
        details = {name: getattr(pair, name) for name in ("file", "line", *DETAIL_NAMES)}
        known = {key: value for key, value in (details | languages).items() if value}
        yield json_text({"source": pair.source, "target": pair.target, **known}) + "\n"


def _fit(start: str) -> float:
    """One object alone, whose keys name no pair, may be a file of keys on one line."""
    if not (opening := _OPENING.match(start)):
        return 0
    keys = Row(1, [key[1:-1] for key in _KEY.findall(opening[0])])
    has_pair = names_sides(keys) or len(languages_in(keys.cells)) >= 2
    return 0.9 if has_pair or start[opening.end() :].strip() else 0.8


FORMATS = [
    Format(
        "jsonl",
        (".jsonl", ".ndjson"),
        _read,
        _editor,
        _create,
        _fit,
        filling=Filling(has_states, holds_anything),
    )
]
