"""The lines of a PO file as records, each with the places of its parts.

The gettext libraries load a whole catalog, and read a string that lacks its closing quote as a
shorter one. The grammar is small, so it is checked here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.splicing import exact_lines

STRING = r'"([^"\\\n]*+(?:\\.[^"\\\n]*+)*+)"'

_PIECE = re.compile(
    rf"\s*+(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*[0-9]+\s*\])?|domain)?((?:\s*+{STRING})*+)"
)
_STRINGS = re.compile(STRING)
_FOLLOWS = {
    "msgctxt": {""},
    "msgid": {"", "msgctxt"},
    "msgid_plural": {"msgid"},
    "msgstr": {"msgid"},
}


class Comment(NamedTuple):
    start: int
    end: int  # after its line's end
    text: str


@dataclass(slots=True)
class Field:
    line: int
    start: int
    end: int
    strings: list[str]


@dataclass(slots=True)
class Record:
    """An entry, with the comments and the blank lines above it. Places count characters."""

    start: int
    end: int = 0
    comments: list[Comment] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    last: str = ""  # keyword
    is_obsolete: bool = False
    is_broken: bool = False

    @property
    def is_whole(self) -> bool:
        return self.last.startswith("msgstr")


def read_records(file: CorpusFile) -> Iterator[Record]:
    mark, lines = exact_lines(file)
    reader, start, number = _Reader(len(mark)), len(mark), 0
    for number, line in enumerate(lines, 1):
        try:
            reader.read_line(line, start, number)
        except ValueError as error:
            if not reader.record.is_broken:
                file.forgive(InputError.at(file.name, number, f"malformed PO: {error}"), number)
            reader.record.is_broken, reader.record.end = True, start + len(line)
            reader.record.last = "msgstr" if "msgstr" in line[:10] else reader.record.last
        start += len(line)
        if reader.finished:
            yield from reader.finished
            reader.finished.clear()
    record = reader.record
    if record.last and not (record.is_whole or record.is_obsolete or record.is_broken):
        number = record.fields[record.last].line
        cause = "malformed PO: the last entry has no msgstr"
        file.forgive(InputError.at(file.name, number, cause), number)
        record.is_broken = True
    if record.end:
        yield record


class _Reader:
    def __init__(self, start: int) -> None:
        self.record = Record(start)
        self.finished: list[Record] = []
        self._comments: list[Comment] = []  # they belong to the entry of the next keyword

    def read_line(self, line: str, start: int, number: int) -> None:
        text = line.strip()
        if not text:
            if self.record.is_broken:
                self._finish()
        elif text.startswith("#~") and not text.startswith("#~|"):
            self._read_obsolete(text[2:].lstrip(), start + len(line))
        elif text[0] == "#":
            self._comments.append(Comment(start, start + len(line), text))
        else:
            self._read_pieces(line, start, number)

    def _read_obsolete(self, text: str, end: int) -> None:
        if self.record.is_whole and text.startswith(("msgctxt", "msgid")):
            self._finish()
        if not self.record.fields and (text.startswith("msg") or self.record.is_obsolete):
            self.record.is_obsolete, self.record.end = True, end
            self.record.last = "msgstr" if text.startswith("msgstr") else self.record.last
            self._comments = []

    def _read_pieces(self, line: str, start: int, number: int) -> None:
        position, length = 0, len(line.rstrip())
        while position < length:
            piece = _PIECE.match(line, position)
            assert piece
            if not (piece[1] or piece[2]):
                if position and line[piece.end()] == "#":
                    break
                cause = (
                    "a quote is missing or not escaped" if '"' in line else "not a line of an entry"
                )
                raise ValueError(f"{cause}: {line.strip()[:60]!r}")
            position = piece.end()
            self._read_piece(piece, start, number)
        if self.record.last:
            self.record.end = start + len(line)
        else:
            self.record.start = start + len(line)  # after a domain, which goes to every output

    def _read_piece(self, piece: re.Match[str], start: int, number: int) -> None:
        keyword = "".join(piece[1].split()) if piece[1] else ""
        record = self.record
        if keyword in ("msgctxt", "msgid", "domain") and (record.is_whole or record.is_obsolete):
            record = self._finish()
        if keyword == "domain" and not record.last:
            self._comments = []
            return
        if not record.last:
            record.comments, self._comments = self._comments, []
        if not _may_follow(keyword, record):
            last = record.last or "a comment or the start"
            raise ValueError(f"{keyword or 'a string'} cannot follow {last}")
        if keyword:
            record.last = keyword
            record.fields[keyword] = Field(number, start + piece.start(1), 0, [])
        own = record.fields[record.last]
        own.strings += _STRINGS.findall(piece[2])
        own.end = record.end = start + piece.end()

    def _finish(self) -> Record:
        self.finished.append(self.record)
        self.record = Record(self.record.end)
        return self.record


def _may_follow(keyword: str, record: Record) -> bool:
    if record.is_obsolete or (record.is_broken and record.last not in ("", *record.fields)):
        return False
    if not keyword:
        return bool(record.last)
    if keyword in _FOLLOWS:
        return record.last in _FOLLOWS[keyword]
    forms = len(record.fields) - 2 - ("msgctxt" in record.fields)
    return "msgid_plural" in record.fields and keyword == f"msgstr[{forms}]"
