"""Tables that people open in a spreadsheet. No text in them ever runs as a formula."""

import codecs
import csv
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import IO, TypeAlias

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.progress import counted, log
from diglot.corpus.formats.xlsx.editing import with_escapes
from diglot.corpus.formats.xlsx.reading import MAX_CELL_CHARACTERS, MAX_ROWS

Cell: TypeAlias = str | int | float | None

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Where the list separator is ";", a spreadsheet starts a cell there, quotes or not.
_FORMULA_INSIDE = re.compile(r'(?<=[;\t\n])(?=[ "]*[=+\-@])')
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
_WIDE_COLUMN = 60


def write_review_table(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """Write XLSX if the name ends in .xlsx, and CSV otherwise. Numbers stay numbers."""
    write = _write_xlsx if format_suffix(path) == ".xlsx" else _write_csv
    with open_output(path) as output:
        write(output, header, rows)


def _write_csv(output: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    # Without the byte-order mark, Excel takes the file for the system's code page.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(output), quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        writer.writerow([inert(cell) if isinstance(cell, str) else cell for cell in row])


def inert(text: str) -> str:
    shown = _FORMULA_INSIDE.sub("'", text.translate(_CONTROL_PICTURES))
    return f"'{shown}" if _FORMULA_START.match(text) else shown


def _write_xlsx(output: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Review")
    sheet.freeze_panes = "A2"
    rows = iter(rows)
    top = list(islice(rows, 100))
    for number, column in enumerate(zip(header, *top, strict=False), 1):
        width = min(max(len(str(cell)) for cell in column) + 3, _WIDE_COLUMN)
        sheet.column_dimensions[get_column_letter(number)].width = width
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    count = shortened = 0
    try:
        for count, row in enumerate(chain([header], top, rows), 1):
            if count > MAX_ROWS:
                raise InputError(f"a sheet holds at most {MAX_ROWS:,} rows; write CSV instead")
            cells = [WriteOnlyCell(sheet) for _ in row]
            for cell, value in zip(cells, row, strict=True):
                if isinstance(value, str):
                    shortened += len(value) > MAX_CELL_CHARACTERS
                    cell.value = with_escapes(value.translate(_CONTROL_PICTURES))
                    cell.data_type = "s"  # never a formula
                elif value is not None and math.isfinite(value):
                    cell.value = value
                cell.alignment = wrapped
                if count == 1:
                    cell.font = bold
            sheet.append(cells)
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{count}"
    finally:
        sheet.close()
    book.save(output)
    if shortened:
        log.warning(
            f"cut {counted(shortened, 'cell')} to the {MAX_CELL_CHARACTERS:,} characters that fit"
        )
