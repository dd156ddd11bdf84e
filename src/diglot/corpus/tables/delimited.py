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
_ANY_QUOTED_CELL = re.compile(r'(?:(?<![^\n\t;,|])|(?<=[;,|] ))"(?:[^"]++|"")*+"(?![^\n\t;,|])')
_ALL_QUOTED = re.compile(r'(?:"(?:[^"]++|"")*+"[\t\n]\n*+)++')
_UNFINISHED_CELL = re.compile(r'"(?:[^"]++|"")*+')


class Row(NamedTuple):
    line: int
    cells: list[str]
    fault: InputError | None = None  # why it could not be split; it then has no cells

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))


class Dialect(NamedTuple):
    separator: str
    quoted: bool | None  # None for a TSV that has had no quotation mark so far
    padded: bool = False  # a space follows every separator, and is no part of the next cell
    may_be_stray: bool = False  # a quotation mark may turn out to be text

    def written_cells(self, row: str) -> list[str]:
        """A row's cells as they stand in the file."""
        if not self.quoted:
            return row.split(self.separator)
        pattern = re.compile(
            rf'(?:{" *" * self.padded}"(?:[^"]++|"")*+")?[^{re.escape(self.separator)}]*+'
        )
        cells, position = [], 0
        while position <= len(row) and (found := pattern.match(row, position)):
            cells.append(found[0])
            position = found.end() + 1
        return cells

    def holdable(self, text: str) -> str:
        """Without quoting, tabs and line breaks can only become spaces."""
        if not self.quoted:
            return re.sub("\r\n|[\t\r\n]", " ", text)
        text = text.replace("\r\n", "\n").replace("\r", " ")
        return text.replace("\t", " ") if self.separator == "\t" and self.may_be_stray else text

    def written(self, text: str, like: str) -> str:
        """Text as a cell, in quotes if it needs them or if the cell `like` has them needlessly."""
        if self.quoted is None:
            return quoted(text) if _has_quoted_cells(f"{text}\n") else text
        padding = like[: len(like) - len(like.lstrip(" "))] * self.padded
        like = like.removeprefix(padding)
        is_habit = like.startswith('"') and not re.search('[",;|\t\n]', like[1:-1])
        is_needed = set(text) & {self.separator, '"', "\n"} or (self.padded and text[:1] == " ")
        is_all = self.separator == "\t" and not self.may_be_stray
        return padding + (
            quoted(text) if self.quoted and (is_all or is_habit or is_needed) else text
        )


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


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
    rows = map(_sound, parse_rows(read_blocks(path, encoding), name, format_suffix(path)))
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


def _sound(row: Row) -> Row:
    if row.fault:
        raise row.fault
    return row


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


def parse_rows(blocks: Iterator[str], name: str, suffix: str) -> Iterator[Row]:
    """Split the blocks of `read_blocks` into rows."""
    for dialect, first_line, own in _runs(blocks, name, suffix):
        lines = (line for block in own for line in block.split("\n")[:-1])
        if dialect.quoted:
            yield from _quoted_rows(lines, dialect, first_line, name)
        else:
            yield from (Row(n, line.split("\t")) for n, line in enumerate(lines, first_line))


def settled_dialect(blocks: Iterator[str], name: str, suffix: str) -> Dialect:
    return [dialect for dialect, _, _ in _runs(blocks, name, suffix)][-1]


def _runs(
    blocks: Iterator[str], name: str, suffix: str
) -> Iterator[tuple[Dialect, int, Iterable[str]]]:
    """Blocks with their dialect and first line. A TSV shows its quoting at its first quote."""
    block = next(blocks, "") + next(blocks, "")  # a last line with no end is a block of its own
    if hint := _SEPARATOR_HINT.match(block):
        separator, line, block = hint[1], 2, block[hint.end() :]
    else:
        separator, line = _find_separator(block, name, suffix), 1
    if separator != "\t":
        yield Dialect(separator, True, _is_padded(block, separator)), line, chain([block], blocks)
        return
    if _is_all_quoted(block):
        yield Dialect(separator, quoted=True), line, chain([block], blocks)
        return
    while '"' not in block:
        yield Dialect(separator, quoted=None), line, [block]
        line += block.count("\n")
        if not (block := next(blocks, "")):
            return
    sample = block + next(blocks, "")
    start = sample.rfind("\n", 0, sample.index('"')) + 1
    from_quote = sample[sample.rfind("\n", 0, max(start - 1, 0)) + 1 :]
    dialect = Dialect(separator, _has_quoted_cells(from_quote), may_be_stray=True)
    yield dialect, line, chain([sample], blocks)


def _csv_reader(lines: Iterable[str], separator: str, *, strict: bool, padded: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    # The module takes a lone CR for a line's end; here it is white space, as in every other format.
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, strict=strict, skipinitialspace=padded)


def _first_lines(sample: str) -> list[str]:
    return [line for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _find_separator(sample: str, name: str, suffix: str) -> str:
    """The separator that gives the most rows one width. What is in quotes is left out for that."""
    lines = _first_lines(sample)
    if sum("\t" in line for line in lines) * 2 >= len(lines) or _is_all_quoted(sample):
        return "\t"  # prose is full of commas, but has no tabs
    rows = _ANY_QUOTED_CELL.sub("_", "\n".join(lines)).split("\n")

    def agreeing_rows(separator: str) -> int:
        widths = Counter(row.count(separator) for row in rows if separator in row)
        return max(widths.values(), default=0)

    scores = {one: agreeing_rows(one) for one in (";,\t|" if suffix == ".csv" else _SEPARATORS)}
    best = [one for one, score in scores.items() if score == max(scores.values())]
    # In prose a space follows, and in a number a digit.
    likely = [
        one for one in best if re.search(rf"(?<!\d)\{one}(?! )|\{one}(?![ \d])", "\n".join(rows))
    ]
    if len(rivals := likely or best) > 1 and scores[best[0]]:
        found = " or ".join(map(repr, rivals))
        cause = (
            f'the separator may be {found}; settle it with a first line such as "sep={rivals[0]}"'
        )
        raise InputError(f"{name}: {cause}")
    return rivals[0]


def _is_padded(sample: str, separator: str) -> bool:
    """As in "source, target". Elsewhere the spaces at a cell's edges are part of its text."""
    rows = _ANY_QUOTED_CELL.sub("_", "\n".join(_first_lines(sample)))
    return not re.search(rf"{re.escape(separator)}[^ \n{re.escape(separator)}]", rows)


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
    lines: Iterable[str], dialect: Dialect, first_line: int, name: str
) -> Iterator[Row]:
    reader = _csv_reader(lines, dialect.separator, strict=True, padded=dialect.padded)
    line = first_line
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
            if dialect.may_be_stray and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("it would take in the next rows")
            yield Row(line, cells)
        except csv.Error as error:
            cause = f'a quoted cell is not closed properly ({error}); write a " inside one as ""'
            fault = InputError.at(name, line, cause)
            yield from (Row(n, [], fault) for n in range(line, first_line + reader.line_num))
        line = first_line + reader.line_num
