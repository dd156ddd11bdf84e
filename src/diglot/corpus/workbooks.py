"""XLSX workbooks: each visible sheet is a table."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, open_input
from diglot.corpus.tables import Row
from diglot.corpus.tabular import find_layout, has_header, top_rows
from diglot.corpus.units import Request, Unit, check_length

MAX_UNPACKED_BYTES = 1 << 30
MAX_ROWS = 1 << 20  # Excel's own limits
MAX_CELL_CHARACTERS = 32_767

_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    SyntaxError,
    LookupError,
    TypeError,
    ValueError,
    OSError,
    EOFError,
)

# For each sheet and its target column: the rows to take out (None), and those with a new target.
Changes = Mapping[tuple[str, int], Mapping[int, str | None]]


def read_xlsx(path: PathLike, request: Request) -> Iterator[Unit]:
    """Where some sheets have a header, the others are notes. So is a sheet of one column."""
    sheets = _load(path, streaming=True).worksheets
    tables = {
        sheet.title: top_rows(_rows(sheet, request.name))
        for sheet in sheets
        if sheet.sheet_state == "visible"
    }
    chosen = [title for title, (top, _) in tables.items() if has_header(top)] or [
        title
        for title, (top, _) in tables.items()
        if any(sum(map(bool, row.cells)) > 1 for row in top)
    ]
    if not chosen and any(top for top, _ in tables.values()):
        raise InputError(f"{request.name}: no sheet has a source and a target column")
    if others := [
        sheet.title
        for sheet in sheets
        if sheet.title not in chosen and (sheet.title not in tables or tables[sheet.title][0])
    ]:
        request.say(f"{request.name}: passed over hidden or other sheets: {', '.join(others)}.")
    for title in chosen:
        top, rows = tables[title]
        in_sheet = request._replace(name=f"{request.name}, sheet {title}")
        if not (layout := find_layout(top, in_sheet)):
            continue
        width = max(layout.source, layout.target) + 1
        for row in layout.body(rows, in_sheet):
            # A cell cannot shift as in a text file, so what stands beside the table is a remark.
            cells = (row.cells + [""] * width)[
                : len(layout.header.cells) if layout.header else width
            ]
            check_length(pair := layout.pair(Row(row.line, cells), request.name))
            if len(chosen) > 1:
                pair = replace(pair, unit=f"{title}!{pair.unit or row.line}")
            span = range(row.line, row.line + 1)
            yield Unit(
                span,
                [pair],
                layout.languages_of(row.cells),
                target_cells=(title, layout.target + 1),
            )


def xlsx_part(path: PathLike, changes: Changes) -> bytes:
    """The workbook with some rows changed. Rows move, so formulas give way to their values."""
    book = _load(path, streaming=False)
    for (title, column), rows in changes.items():
        sheet = book[title]
        for number, target in rows.items():
            if target is not None:
                set_text(sheet.cell(number, column), target)
        if gone := {number for number, target in rows.items() if target is None}:
            _close_up(sheet, gone)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def set_text(cell: Any, text: str) -> None:
    """Text that is never a formula, with control characters in Excel's own escapes."""
    cell.value = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    cell.data_type = "s"


def _close_up(sheet: Any, gone: set[int]) -> None:
    """`delete_rows` would move all later rows once for each row that goes."""
    first, last, width = min(gone), sheet.max_row, sheet.cell(1, sheet.max_column).column_letter
    for merged in [cells for cells in sheet.merged_cells.ranges if cells.max_row >= first]:
        sheet.unmerge_cells(merged.coord)
    staying = [number for number in range(first, last + 1) if number not in gone]
    for new, old in enumerate(staying, first):
        for cell in sheet[f"A{old}:{width}{old}"][0]:
            if cell.hyperlink:
                cell.hyperlink.ref = f"{cell.column_letter}{new}"
        sheet.move_range(f"A{old}:{width}{old}", rows=new - old)
        sheet.row_dimensions[new].height = sheet.row_dimensions[old].height
        sheet.row_dimensions[new].hidden = sheet.row_dimensions[old].hidden
    sheet.delete_rows(first + len(staying), len(gone))


@contextmanager
def _damage_named(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles and extensions
            yield
    except InputError:
        raise
    except _DAMAGE as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{name}: not an XLSX workbook, or a damaged one: {cause}") from error


def _load(path: PathLike, streaming: bool) -> Any:
    name = display_name(path)
    with open_input(path) as stream:
        packed = io.BytesIO(stream.read())
    with _damage_named(name):
        if sum(part.file_size for part in zipfile.ZipFile(packed).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB"
            )
        return openpyxl.load_workbook(packed, streaming, data_only=True, rich_text=not streaming)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that is too small
    numbered = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _damage_named(name):
            chunk = [Row(n, list(map(_text, values))) for n, values in islice(numbered, 1024)]
        if not chunk:
            return
        if chunk[-1].line > MAX_ROWS:
            raise InputError(f"{name}: a sheet has more rows than the limit of {MAX_ROWS:,}")
        yield from (row for row in chunk if not row.is_blank)


def _text(value: object) -> str:
    if isinstance(value, str):
        # Two escapes may be the halves of one character.
        return (
            unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if "_x" in value
            else value
        )
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).removesuffix(" 00:00:00")
