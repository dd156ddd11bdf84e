"""JSON Lines: one object a pair. Its keys are read as a table's headings are."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from diglot.core.errors import InputError
from diglot.core.text import json_text
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.tables import Row
from diglot.corpus.tabular import Layout, named_layout
from diglot.corpus.units import (
    EMPTY_ROW,
    NO_SOURCE,
    NO_TARGET,
    Corrections,
    Request,
    Unit,
    check_length,
)


def read_jsonl(lines: Iterable[str], request: Request) -> Iterator[Unit]:
    layouts: dict[tuple[str, ...], Layout] = {}
    for number, line in enumerate(lines, 1):
        span = range(number, number + 1)
        if not line.strip():
            yield Unit(span, (), skipped=[EMPTY_ROW])
            continue
        fields = _fields(_parse(line, request.name, number))
        keys, values = tuple(fields), list(fields.values())
        if keys not in layouts:
            if not (layout := named_layout(Row(number, list(keys)), request)):
                cause = f'no "source" and "target", nor two languages, in {", ".join(keys)[:200]!r}'
                raise InputError.at(request.name, number, cause)
            layouts[keys] = layout
        layout = layouts[keys]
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
        languages = Languages(
            _label(fields.get("source_lang")) or layout.languages.source,
            _label(fields.get("target_lang")) or layout.languages.target,
        )
        yield Unit(span, [pair], languages, (), partial(_corrected, keys[layout.target]))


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
