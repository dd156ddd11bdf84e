"""A file with the labels of each pair: JSON lines, a line of tags for each, or CoNLL's columns."""

import json
from itertools import groupby
from typing import Any, Literal, NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, read_lines
from diglot.tags.projection.labels import is_tag

_KEYS = "spans", "entities", "label", "labels", "tags", "ner_tags"
_MOSTLY = 0.75  # in columns, at most about half of the fields are tags


class Labels(NamedTuple):
    """Of one pair. `text` is its source, if the file repeats that."""

    items: Any
    place: str = ""
    text: str | None = None


class LabelFile(NamedTuple):
    form: Literal["json", "lines", "columns"]
    labels: list[Labels]


def read_label_file(path: PathLike, encoding: str | None = None) -> LabelFile:
    name = display_name(path)
    lines = [(f"{name}, line {n}", line) for n, line in enumerate(read_lines(path, encoding), 1)]
    filled = [line for _, line in lines if line.strip()]
    if filled and filled[0].lstrip()[0] in "[{" and not is_tag(filled[0].split()[-1]):
        return LabelFile("json", [_of_json(*line) for line in lines])
    fields = [field for line in filled[:1000] for field in line.split()]
    if sum(map(is_tag, fields)) >= _MOSTLY * len(fields) or len(filled[0].split()) == 1:
        return LabelFile("lines", [Labels(line.split(), place) for place, line in lines])
    rows = ((place, line.split()) for place, line in lines if not line.startswith("-DOCSTART-"))
    sentences = (list(own) for has_text, own in groupby(rows, lambda row: bool(row[1])) if has_text)
    return LabelFile("columns", list(map(_of_columns, sentences)))


def _of_columns(rows: list[tuple[str, list[str]]]) -> Labels:
    for place, fields in rows:
        if len(fields) < 2 or not is_tag(fields[-1]):
            raise InputError(
                f"{place}: expected only tags such as O and B-PER, or else a token and its tag, "
                f"not {' '.join(fields)[:40]!r}"
            )
    return Labels([row[-1] for _, row in rows], rows[0][0], " ".join(row[0] for _, row in rows))


def _of_json(place: str, line: str) -> Labels:
    try:
        record = json.loads(line) if line.strip() else []
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not a line of JSON: {line[:40]!r}") from error
    if not isinstance(record, dict):
        return Labels(record, place)
    if not (lists := [record[key] for key in _KEYS if isinstance(record.get(key), list)]):
        raise InputError(f"{place}: no list of labels under any of {', '.join(_KEYS)}")
    items: list[Any] = next(filter(None, lists), [])
    match record:
        case {"text": str(text)}:
            return Labels(items, place, text)
        case {"tokens": [str(), *_] as tokens} if items and isinstance(items[0], str):
            return Labels(items, place, " ".join(map(str, tokens)))
    return Labels(items, place)
