"""JSON Lines: one object a pair. Its keys are read as a table's headings are."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from diglot.core.errors import InputError
from diglot.core.printing import json_text
from diglot.corpus.headings import names_sides
from diglot.corpus.pairs import Pair
from diglot.corpus.tables import Row
from diglot.corpus.tabular import Layout, named_layout
from diglot.corpus.units import (
    EMPTY_ROW,
    NO_SOURCE,
    NO_TARGET,
    OTHER_LANGUAGES,
    Corrections,
    Request,
    Unit,
    check_length,
)
from diglot.text.languages import best_matches, language_named


def read_jsonl(lines: Iterable[str], request: Request) -> Iterator[Unit]:
    layouts: dict[tuple[str, ...], Layout | None] = {}
    for number, line in enumerate(lines, 1):
        span = range(number, number + 1)
        if not line.strip():
            yield Unit(span, (), skipped=[EMPTY_ROW])
            continue
        fields = _fields(_parse(line, request.name, number))
        keys, values = tuple(fields), list(fields.values())
        if keys not in layouts:
            layouts[keys] = _layout(
                Row(number, list(keys)), request, next(iter(layouts.values()), None)
            )
        if not (layout := layouts[keys]):
            yield Unit(span, (), skipped=[OTHER_LANGUAGES], other_languages=_languages(keys))
            continue
        source, target = values[layout.source], values[layout.target]
        if source is None or target is None:
            yield Unit(span, (), skipped=[NO_SOURCE if source is None else NO_TARGET])
            continue
        if not (isinstance(source, str) and isinstance(target, str)):
            raise InputError.at(request.name, number, "the source and the target must be strings")
        unit, context = (
            None if c is None else _label(values[c]) for c in (layout.unit, layout.context)
        )
        pair = Pair(source, target, request.name, number, unit, context)
        check_length(pair)
        languages = layout.languages_of(values)
        yield Unit(span, [pair], languages, (), partial(_corrected, keys[layout.target]))


def _layout(keys: Row, request: Request, first: Layout | None) -> Layout | None:
    """None for other languages than those asked for. The first object sets the direction."""
    found = _languages(keys.cells)
    if len(found) >= 2 and not names_sides(keys):  # beside those, "id" and "ts" are no languages
        if not all(best_matches(tag, found) for tag in request.wanted if tag):
            return None
        if first and all(tag in found for tag in first.languages):
            request = request._replace(wanted=first.languages)
    if not (layout := named_layout(keys, request)):
        cause = f'no "source" and "target", nor two languages, in {", ".join(keys.cells)[:200]!r}'
        raise InputError.at(request.name, keys.line, cause)
    return layout


def _languages(keys: Iterable[str]) -> list[str]:
    return [tag for tag in map(language_named, keys) if tag]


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


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    """Hugging Face data sets nest the sides: {"translation": {"en": ..., "de": ...}}."""
    nested = record.get("translation")
    return nested if isinstance(nested, dict) else record


def _label(value: object) -> str | None:
    return str(value) if isinstance(value, str | int) else None


def _corrected(key: str, text: str, corrections: Corrections) -> str:
    record = json.loads(text)
    _fields(record)[key] = corrections[0]
    return json_text(record) + "\n"
