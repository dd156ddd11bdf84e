"""Segment pairs from a table: which row is the header, and which two columns are meant."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice, pairwise, tee
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.headings import filled, named_columns, names_columns, names_sides
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.tables import HEADER_ROWS, Dialect, Row, column_names, pick_cells, rows_under
from diglot.corpus.units import EMPTY_ROW, Corrections, Request, Unit, check_length
from diglot.text.languages import language_named

_UNIT_NAMES = {"unit", "id", "key", "identifier"}
_CONTEXT_NAMES = {"context", "msgctxt"}
_LANGUAGE_NAMES = (
    {"source lang", "source language", "source locale", "src lang"},
    {"target lang", "target language", "target locale", "tgt lang", "trg lang"},
)
_TITLE_ROWS = 5


class Layout(NamedTuple):
    """Which columns of a table hold what."""

    source: int
    target: int
    header: Row | None = None
    languages: Languages = Languages()
    unit: int | None = None
    context: int | None = None
    title_lines: int = 0  # above a table with no header
    language_columns: Sequence[int | None] = (None, None)

    def languages_of(self, cells: Sequence[object]) -> Languages:
        if self.language_columns == (None, None):
            return self.languages
        own = (cells[c] if c is not None and c < len(cells) else "" for c in self.language_columns)
        names = (name.strip() if isinstance(name, str) else "" for name in own)
        tags = (
            name if len(name) < 3 or "-" in name else language_named(name) or name for name in names
        )
        return Languages(*(tag or usual for tag, usual in zip(tags, self.languages, strict=True)))

    def body(self, rows: Iterable[Row], request: Request) -> Iterable[Row]:
        if self.title_lines:
            request.say(
                f"{request.name}: passed over a title of {counted(self.title_lines, 'line')}."
            )
        if not (header := self.header):
            return dropwhile(lambda row: row.line <= self.title_lines, rows)
        headings = " and ".join(repr(header.cells[c].strip()) for c in (self.source, self.target))
        request.say(f"{request.name}: line {header.line} is the header; reading {headings}.")
        return rows_under(header, rows, request.name, request.say)

    def pair(self, row: Row, name: str) -> Pair:
        cells = row.cells
        width = len(self.header.cells) if self.header else self.target + 1
        source, target = pick_cells(row, (self.source, self.target), width, name)
        if not self.header:
            return Pair(source, target, name, row.line)
        unit, context = (
            None if column is None or column >= len(cells) else cells[column] or None
            for column in (self.unit, self.context)
        )
        return Pair(source, target, name, row.line, unit, context)


def read_tabular(dialect: Dialect, rows: Iterator[Row], request: Request) -> Iterator[Unit]:
    """With no header, a blank row gives a pair of two empty sides, so that lines stay in step."""
    top, rows = top_rows(rows)
    if not (layout := find_layout(top, request)):
        return
    for row in layout.body(rows, request):
        breaks = "".join(row.cells).count("\n") if dialect.quoted else 0
        span = range(row.line, row.line + breaks + 1)
        if not row.is_blank:
            corrected = partial(_corrected, dialect, row, layout.target)
            check_length(pair := layout.pair(row, request.name))
            yield Unit(span, [pair], layout.languages_of(row.cells), (), corrected)
        elif layout.header:
            yield Unit(span, (), skipped=[EMPTY_ROW])
        else:
            yield Unit(span, [Pair("", "", request.name, row.line)])


def _corrected(dialect: Dialect, row: Row, column: int, text: str, corrections: Corrections) -> str:
    cells = [*row.cells[:column], corrections[0], *row.cells[column + 1 :]]
    in_quotes = text.startswith('"')
    return dialect.separator.join(dialect.cell(cell, in_quotes) for cell in cells) + "\n"


def top_rows(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows that are not blank, and all rows from the start again."""
    ahead, rows = tee(rows)
    return list(islice((row for row in ahead if not row.is_blank), HEADER_ROWS)), rows


def find_layout(top: list[Row], request: Request) -> Layout | None:
    if not top:
        return None
    header = _header_candidate(top)
    if layout := named_layout(header, request):
        return layout
    source, target = _unnamed_columns(top, header, request.name)
    return Layout(source, target, title_lines=_title_lines(top, header))


def _title_lines(top: list[Row], first_full: Row) -> int:
    """What stands above the first full row is a title if it has no separator, or a gap follows."""
    above = [row for row in top if row.line < first_full.line]
    if not 0 < len(above) <= _TITLE_ROWS or any(len(filled(row)) > 1 for row in above):
        return 0
    is_title = _is_apart(above[-1], first_full) or all(len(row.cells) == 1 for row in above)
    return first_full.line - 1 if is_title else 0


def _is_apart(upper: Row, lower: Row) -> bool:
    return lower.line > upper.line + 1 + "".join(upper.cells).count("\n")


def named_layout(header: Row, request: Request) -> Layout | None:
    """The columns that a row names, or None if it is no header."""
    columns, languages = named_columns(header, request.name, request.wanted)
    if not columns:
        return None
    others = [(c, name) for c, name in enumerate(column_names(header)) if c not in columns]
    unit, context, source, target = (
        next((column for column, name in others if name.replace("_", " ") in known), None)
        for known in (_UNIT_NAMES, _CONTEXT_NAMES, *_LANGUAGE_NAMES)
    )
    return Layout(columns[0], columns[1], header, languages, unit, context, 0, (source, target))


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


def _unnamed_columns(top: list[Row], first_full: Row, name: str) -> list[int]:
    columns = filled(first_full)
    if len(columns) > 2 and 2 * sum(len(filled(row)) > 2 for row in top) > len(top):
        cause = f"{len(columns)} columns and no header; name two of them source and target"
        raise InputError.at(name, first_full.line, cause)
    return columns if len(columns) == 2 else [0, 1]
