"""Delimited tables as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import BLOCK_BYTES, PathLike, display_name, format_suffix, read_blocks
from diglot.core.progress import counted, log

HEADER_ROWS = 30  # how far down a header is looked for
MAX_CELL_CHARACTERS = 1 << 24

_SEPARATORS = "\t;,|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's first line
_SAMPLE_LINES = 500
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")*+)"(?=[\t\n])')
_ALL_QUOTED = re.compile(r'(?:"(?:[^"]++|"")*+"[\t\n]\n*+)++')
_UNFINISHED_CELL = re.compile(r'"(?:[^"]++|"")*+')


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))


class Dialect(NamedTuple):
    separator: str
    quoted: bool

    def cell(self, text: str, always_quoted: bool) -> str:
        """Text as a cell. Without quoting, tabs and line breaks can only become spaces."""
        if not self.quoted:
            return re.sub("[\t\r\n]", " ", text)
        if always_quoted or text.startswith(" ") or set(text) & {self.separator, '"', "\n"}:
            return '"' + text.replace('"', '""') + '"'
        return text


def read_table(
    path: PathLike,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = "utf-8",
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the named cells of each row that is not blank.

    Names are given in lower case and match a header in any case and order. An optional column that
    the file lacks is left out of the rows.
    """
    name = display_name(path)
    _, rows = parse_rows(read_blocks(path, encoding), name, format_suffix(path))
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        raise InputError(f"{name}: the file is empty")
    header = max(top, key=lambda row: len({*required, *optional} & set(column_names(row))))
    names = column_names(header)
    if missing := [column for column in required if column not in names]:
        cause = f"no column named {', '.join(missing)}; found {', '.join(names)[:200]!r}"
        raise InputError.at(name, header.line, cause)
    columns = {column: names.index(column) for column in (*required, *optional) if column in names}
    if repeated := [column for column in columns if names.count(column) > 1]:
        raise InputError.at(name, header.line, f"two columns are named {repeated[0]}")
    for row in rows_under(header, chain(top, rows), name):
        if not row.is_blank:
            cells = pick_cells(row, list(columns.values()), len(names), name)
            yield row.line, dict(zip(columns, cells, strict=True))


def column_names(row: Row) -> list[str]:
    return [" ".join(cell.casefold().split()) for cell in row.cells]


def rows_under(
    header: Row, rows: Iterable[Row], name: str, say: Callable[[str], None] = log.info
) -> Iterator[Row]:
    """The rows after the header. It is said when a title above it is passed over."""
    title_rows = 0
    for row in rows:
        if row.line < header.line:
            title_rows += not row.is_blank
        elif row.line == header.line:
            if title_rows:
                say(f"{name}: passed over {counted(title_rows, 'row')} above the header.")
        elif row.cells != header.cells:  # files that were joined end to end repeat their header
            yield row


def pick_cells(row: Row, columns: Sequence[int], width: int, name: str) -> list[str]:
    """The cells of the given columns, unless the row's shape shows that they may have shifted."""
    if len(row.cells) <= max(columns) or any(cell.strip() for cell in row.cells[width:]):
        hint = "a separator is missing" if len(row.cells) < width else "a cell holds the separator"
        cause = f"{counted(len(row.cells), 'cell')} in a table of {width} columns; {hint}"
        raise InputError.at(name, row.line, cause)
    return [row.cells[column] for column in columns]


def parse_rows(blocks: Iterator[str], name: str, suffix: str) -> tuple[Dialect, Iterator[Row]]:
    """Split the blocks of `read_blocks` into rows. The first block decides how."""
    sample = next(blocks, "")
    if hint := _SEPARATOR_HINT.match(sample):
        separator, first_line, sample = hint[1], 2, sample[hint.end() :]
    else:
        separator, first_line = _find_separator(sample, suffix), 1
    lines = (line for block in chain([sample], blocks) for line in block.split("\n")[:-1])
    all_quoted = separator == "\t" and _is_all_quoted(sample)
    if separator == "\t" and not all_quoted and not _has_quoted_cells(sample):
        rows = (Row(number, line.split("\t")) for number, line in enumerate(lines, first_line))
        return Dialect(separator, quoted=False), rows
    may_be_stray = separator == "\t" and not all_quoted
    return Dialect(separator, True), _quoted_rows(lines, separator, first_line, name, may_be_stray)


def _csv_reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    # The module takes a lone CR for a line's end; here it is white space, as in every other format.
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, strict=strict, skipinitialspace=separator != "\t")


def _find_separator(sample: str, suffix: str) -> str:
    """The separator that gives the most rows one width, with ties going to the suffix's own."""
    lines = [line for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    if sum("\t" in line for line in lines) * 2 >= len(lines) or _is_all_quoted(sample):
        return "\t"  # prose is full of commas, but has no tabs

    def agreeing_rows(separator: str) -> int:
        widths = Counter(len(cells) for cells in _csv_reader(lines, separator, strict=False))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max(";,\t|" if suffix == ".csv" else _SEPARATORS, key=agreeing_rows)


def _is_all_quoted(sample: str) -> bool:
    """Whether tabs divide cells that are all in quotes, so that no quote can be a stray one."""
    cells = _ALL_QUOTED.match(sample)
    if not cells or '"\t"' not in sample.partition("\n")[0]:
        return False
    is_cut = len(sample) > BLOCK_BYTES // 8 and _UNFINISHED_CELL.fullmatch(sample, cells.end())
    return cells.end() == len(sample) or bool(is_cut)


def _has_quoted_cells(sample: str) -> bool:
    """Tell a spreadsheet's tab-separated export from raw text, where a quote is just a character.

    A spreadsheet leaves no quote outside a quoted cell, and quotes either all text or only the
    cells that need it.
    """
    quoted = _QUOTED_CELL.findall(sample)
    bare = _QUOTED_CELL.sub("", sample)
    if not quoted or '"' in bare[: BLOCK_BYTES // 8]:  # not to its end, which may cut a cell in two
        return False
    if any("\n" in cell for cell in quoted):
        # If every line is a full row as it stands, two stray quotes met by chance.
        return len({line.count("\t") for line in sample.split("\n") if line.strip()}) > 1
    needs_quotes = all(re.search('[",;]', cell) for cell in quoted)
    return needs_quotes or not any(character.isalpha() for character in bare)


def _quoted_rows(
    lines: Iterable[str], separator: str, first_line: int, name: str, may_be_stray: bool
) -> Iterator[Row]:
    reader = _csv_reader(lines, separator, strict=True)
    line = first_line
    try:
        for cells in reader:
            if may_be_stray and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("it would take in the next rows")
            yield Row(line, cells)
            line = first_line + reader.line_num
    except csv.Error as error:
        cause = f'a quoted cell is not closed properly ({error}); write a " inside one as ""'
        raise InputError.at(name, line, cause) from error
