"""Segment pairs from a table: which row is the header, and which columns hold what."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile, islice, pairwise, tee
from typing import Any, NamedTuple

from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import NO_STATES
from diglot.corpus.pairs import STATES, Languages, Pair
from diglot.corpus.tables.delimited import HEADER_ROWS, Row, column_names, pick_cells, rows_under
from diglot.corpus.tables.headings import (
    filled,
    languages_in,
    named_columns,
    names_columns,
    names_sides,
)
from diglot.corpus.units import Edit, Entry, check_length
from diglot.text.language_names import language_named

# The headings of the columns that fill a pair's other fields
DETAIL_NAMES = {
    "unit": {"unit", "id", "key", "identifier"},
    "context": {"context", "msgctxt"},
    "source_lang": {"source lang", "source language", "source locale", "src lang"},
    "target_lang": {"target lang", "target language", "target locale", "tgt lang", "trg lang"},
    "state": {"state"},
    "notes": {"notes", "note", "comment", "comments"},
    "created": {"created"},
    "changed": {"changed", "modified"},
    "syntax": {"syntax"},
    "max_length": {"max length"},
}
# These say how a term is used. Each becomes a note such as "status: forbidden".
_REMARKS = re.compile(
    r"(?:\w+ )?status|usage|flags|forbidden(?: \w+)?"
    r"|do not translate|dnt|translatable|case.sensitive"
)
_TITLE_ROWS = 5


class Layout(NamedTuple):
    source: int
    target: int
    header: Row | None = None
    languages: Languages = Languages()
    details: Mapping[str, int] = {}
    title_lines: int = 0  # above a table with no header
    width: int = 0  # of a table with no header, if it has more than the two columns

    def body(self, rows: Iterable[Row], file: CorpusFile, name: str = "") -> Iterable[Row]:
        name = name or file.name
        if self.title_lines:
            file.say(f"{name}: passed over a title of {counted(self.title_lines, 'line')}.")
        if not (header := self.header):
            return dropwhile(lambda row: row.line <= self.title_lines, rows)
        headings = " and ".join(repr(header.cells[c].strip()) for c in (self.source, self.target))
        file.say(f"{name}: line {header.line} is the header; reading {headings}.")
        return rows_under(header, rows, name, file.say)

    def cells_of(self, row: Row, name: str) -> list[str]:
        """A row's cells, unless its shape shows that they may have shifted."""
        width = len(self.header.cells) if self.header else max(self.width, self.target + 1)
        pick_cells(row, (self.source, self.target), width, name)
        return row.cells

    def entry(self, span: range, cells: Sequence[Any], file: CorpusFile, origin: object) -> Entry:
        declared, details = self.languages, {}
        if self.details:
            values = {name: cells[at] for name, at in self.details.items() if at < len(cells)}
            own = (_language(values.pop(f"{side}_lang", None)) for side in Languages._fields)
            declared = Languages(*(tag or usual for tag, usual in zip(own, declared, strict=True)))
            details = {name: _detail(name, value, file) for name, value in values.items()}
            for name in (name for name in values if name not in DETAIL_NAMES):
                if remark := details.pop(name):
                    details["notes"] = (*details.get("notes", ()), f"{name}: {remark}")
        source_lang, target_lang = file.languages(declared)
        pair = Pair(
            cells[self.source],
            cells[self.target],
            file.name,
            span.start,
            source_lang=source_lang,
            target_lang=target_lang,
            **details,
        )
        check_length(pair)
        return Entry(span, [pair], (None,), declared, origin)

    def new_cells(self, entry: Entry, edit: Edit, file: CorpusFile) -> dict[int, str]:
        """The text of each column that an edit changes."""
        old, new = entry.pairs[0], edit.pairs[0]
        cells = {self.target: new.target} if new.target != old.target else {}
        if new.state != old.state:
            if "state" in self.details:
                cells[self.details["state"]] = new.state or ""
            else:
                file.changes[NO_STATES] += 1
        if edit.provenances and "notes" in self.details and not old.notes:
            cells[self.details["notes"]] = edit.provenances[0].note
        return cells


def has_states(entry: Entry) -> bool:
    """For `Filling`, in a format whose origin is its layout."""
    return "state" in entry.origin.details


def _language(cell: object) -> str:
    name = cell.strip() if isinstance(cell, str) else ""
    return name if len(name) < 3 or "-" in name else language_named(name) or name


def _detail(name: str, cell: object, file: CorpusFile) -> Any:
    if name in ("notes", "syntax"):
        return tuple(
            one
            for one in (cell if isinstance(cell, list) else [cell])
            if one and isinstance(one, str)
        )
    text = str(cell) if isinstance(cell, str | int) else ""
    if name in ("created", "changed"):
        return file.time(text)
    if name == "state":
        return next((state for state in STATES if state == text.strip().lower()), None)
    if name == "max_length":
        return int(text) if text.strip().isdecimal() and len(text) < 10 else None
    return text or None


def top_rows(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows that are not blank, and all rows from the start again."""
    ahead, rows = tee(rows)
    return list(islice((row for row in ahead if not row.is_blank), HEADER_ROWS)), rows


def find_layout(top: list[Row], file: CorpusFile, name: str = "") -> Layout | None:
    if not top:
        return None
    name, header = name or file.name, _header_candidate(top)
    if file.options.columns:
        return _chosen_layout(top, header, file.options.columns, name)
    if layout := named_layout(header, name, file.options.languages):
        return layout
    source, target = _unnamed_columns(top, header, name, file.options.columns_advice)
    return Layout(source, target, title_lines=_title_lines(top, header))


def _chosen_layout(top: list[Row], header: Row, columns: tuple[int, int], name: str) -> Layout:
    if max(columns) > len(header.cells):
        cause = f"--columns names column {max(columns)}, and the table has {len(header.cells)}"
        raise InputError.at(name, header.line, cause)
    source, target = (column - 1 for column in columns)
    if not names_columns(header):
        width = max(len(top[0].cells), len(header.cells))
        return Layout(source, target, title_lines=_title_lines(top, header), width=width)
    tags = languages_in(header.cells)
    languages = Languages(tags.get(source), tags.get(target))
    return Layout(source, target, header, languages, _detail_columns(header, [source, target]))


def _title_lines(top: list[Row], first_full: Row) -> int:
    """What stands above the first full row is a title if it has no separator, or a gap follows."""
    above = [row for row in top if row.line < first_full.line]
    if not 0 < len(above) <= _TITLE_ROWS or any(len(filled(row)) > 1 for row in above):
        return 0
    is_title = _is_apart(above[-1], first_full) or all(len(row.cells) == 1 for row in above)
    return first_full.line - 1 if is_title else 0


def _is_apart(upper: Row, lower: Row) -> bool:
    return lower.line > upper.line + 1 + "".join(upper.cells).count("\n")


def named_layout(header: Row, name: str, wanted: Languages) -> Layout | None:
    """The columns that a row names, or None if it is no header."""
    columns, languages = named_columns(header, name, wanted)
    if not columns:
        return None
    return Layout(columns[0], columns[1], header, languages, _detail_columns(header, columns))


def _detail_columns(header: Row, taken: list[int]) -> dict[str, int]:
    headings = [(c, name.replace("_", " ")) for c, name in enumerate(column_names(header))]
    remarks = {name: at for at, name in headings if _REMARKS.fullmatch(name) and at not in taken}
    return remarks | {
        detail: column
        for column, heading in reversed(headings)
        for detail, known in DETAIL_NAMES.items()
        if heading in known and column not in taken
    }


def has_header(top: list[Row]) -> bool:
    return bool(top) and names_columns(_header_candidate(top))


def _header_candidate(top: list[Row]) -> Row:
    """The first row that names its columns or, failing that, the first full row."""
    full = max(top, key=lambda row: len(filled(row)))
    headers = [row for row in top if row.line <= full.line and names_columns(row)]
    # A title with a comma in it can look like a full row, but "it" and "es" can be a pair.
    headers += [
        row
        for above, (upper, row) in enumerate(pairwise(top[: _TITLE_ROWS + 1]), 1)
        if (_is_apart(upper, row) and names_columns(row))
        or (names_sides(row) and sum(filled(r) == filled(row) for r in top[:above]) < 2)
    ]
    return headers[0] if headers else full


def _unnamed_columns(top: list[Row], first_full: Row, name: str, advice: str) -> list[int]:
    columns = filled(first_full)
    if len(columns) > 2 and 2 * sum(len(filled(row)) > 2 for row in top) > len(top):
        cause = f"{len(columns)} columns and no header; {advice}"
        raise InputError.at(name, first_full.line, cause)
    return columns if len(columns) == 2 else [0, 1]
