"""Gettext PO files, entry by entry.

The gettext libraries load a whole catalog, and read a string that lacks its closing quote as a
shorter one. The grammar is small, so it is checked here, where each entry's lines are known too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from diglot.core.errors import InputError
from diglot.corpus.catalogs import catalog_language, translations
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import Corrections, Request, Unit, sift

_STRING = r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"'
_LINE = re.compile(
    rf"(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\d+\])?)?\s*((?:{_STRING}\s*)*+)(?:#.*)?"
)
_STRINGS = re.compile(_STRING)
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|\\(.)")
_CHARACTERS = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))
_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in _CHARACTERS.items()})
_FOLLOWS = {
    "msgctxt": {""},
    "msgid": {"", "msgctxt"},
    "msgid_plural": {"msgid"},
    "msgstr": {"msgid"},
}
_LANGUAGE = re.compile(r"^Language:[ \t]*(\S+)", re.MULTILINE | re.IGNORECASE)


@dataclass(slots=True)
class _Field:
    start: int
    stop: int
    strings: list[str]


@dataclass(slots=True)
class _Entry:
    """With the comments and the blank lines above it."""

    start: int
    stop: int = 0
    fuzzy: bool = False
    obsolete: bool = False
    fields: dict[str, _Field] = field(default_factory=dict)


def read_po(lines: Iterable[str], request: Request, encoding: str) -> Iterator[Unit]:
    """A pair's line is that of its msgid."""
    languages = None
    for entry in _entries(lines, request.name):
        span = range(entry.start, entry.stop)
        if entry.obsolete:
            yield Unit(span, (), skipped=["obsolete"])
            continue
        line = entry.fields["msgid"].start
        try:
            texts = {key: _text(value.strings, encoding) for key, value in entry.fields.items()}
        except ValueError as error:
            raise InputError.at(request.name, line, f"malformed PO: {error}") from error
        keys = [key for key in texts if key.startswith("msgstr")]
        is_header = not texts["msgid"] and "msgctxt" not in texts
        if languages is None:
            declared = _LANGUAGE.search(texts[keys[0]]) if is_header else None
            languages = Languages(target=catalog_language(declared and declared[1], request.name))
        if is_header:
            continue
        if entry.fuzzy:
            yield Unit(span, (), skipped=["fuzzy"])
            continue
        sides = translations(texts["msgid"], texts.get("msgid_plural"), keys)
        context = texts.get("msgctxt")
        positions, pairs, skipped = sift(
            Pair(source, texts[key], request.name, line, None, context) for source, key in sides
        )
        corrected = partial(_corrected, entry, [sides[position][1] for position in positions])
        yield Unit(span, pairs, languages, skipped, corrected)


def _entries(lines: Iterable[str], name: str) -> Iterator[_Entry]:
    entry, last = _Entry(1), ""
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if not line:
            continue
        if is_obsolete := line.startswith("#~") and not line.startswith("#~|"):
            line = line[2:].lstrip()
        if is_comment := not line or line[0] == "#":
            keyword, strings = "", []
        elif match := _LINE.fullmatch(line):
            keyword, strings = (match[1] or "").replace(" ", ""), _STRINGS.findall(match[2])
        elif is_obsolete:
            continue
        else:
            cause = "a quote is missing or not escaped" if '"' in line else "not a line of an entry"
            raise InputError.at(name, number, f"malformed PO: {cause}: {line[:60]!r}")

        starts_entry = keyword in ("msgctxt", "msgid") or line.startswith("#,")
        if starts_entry and (last.startswith("msgstr") or (entry.obsolete and not is_obsolete)):
            yield entry
            entry, last = _Entry(entry.stop), ""
        if is_comment:
            entry.fuzzy |= line.startswith("#,") and "fuzzy" in re.split(r"[\s,]+", line)
            continue
        if is_obsolete:
            if not entry.fields or entry.obsolete:
                entry.obsolete, entry.stop, last = True, number + 1, keyword or last
            continue
        if entry.obsolete or not _may_follow(keyword, last, entry):
            cause = f"{keyword or 'a string'} cannot follow {last or 'a comment or the start'}"
            raise InputError.at(name, number, f"malformed PO: {cause}")
        if keyword:
            entry.fields[last := keyword] = _Field(number, number, [])
        entry.fields[last].strings += strings
        entry.fields[last].stop = entry.stop = number + 1
    if last and not last.startswith("msgstr") and not entry.obsolete:
        raise InputError.at(name, entry.stop - 1, "malformed PO: the last entry has no msgstr")
    if last:
        yield entry


def _may_follow(keyword: str, last: str, entry: _Entry) -> bool:
    if not keyword:
        return bool(last)
    if keyword in _FOLLOWS:
        return last in _FOLLOWS[keyword]
    forms = len(entry.fields) - 2 - ("msgctxt" in entry.fields)
    return "msgid_plural" in entry.fields and keyword == f"msgstr[{forms}]"


def _text(strings: list[str], encoding: str) -> str:
    def unescaped(match: re.Match[str]) -> str:
        if match[1]:
            return match[1].encode().decode("unicode_escape").encode("latin-1").decode(encoding)
        return _CHARACTERS.get(match[2], match[0])

    if not strings:
        raise ValueError("a keyword has no string")
    text = "".join(strings)
    return _ESCAPE.sub(unescaped, text) if "\\" in text else text


def _corrected(entry: _Entry, keys: Sequence[str], text: str, corrections: Corrections) -> str:
    lines = text.split("\n")
    new = {keys[index]: target for index, target in corrections.items()}
    for key, old in reversed(entry.fields.items()):
        if key in new:
            line = f'{key} "{new[key].translate(_ESCAPES)}"'
            lines[old.start - entry.start : old.stop - entry.start] = [line]
    return "\n".join(lines)
