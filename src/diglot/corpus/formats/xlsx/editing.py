"""A workbook with new targets, which go into its sheets' own XML, or with fewer rows."""

import io
import re
import zipfile
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import IO, Any

from diglot.core.errors import InputError
from diglot.core.progress import counted, log
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.xlsx.reading import MAX_CELL_CHARACTERS, Sheet, load
from diglot.corpus.units import Edit, Entry
from diglot.corpus.xml.editing import UnitText, XmlCutter, with_attribute
from diglot.corpus.xml.stream import Element, read_elements
from diglot.corpus.xml.writing import escaped

_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_CHUNK = 1 << 18


def with_escapes(text: str) -> str:
    """Control characters in Excel's own escapes."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


class WorkbookEditor:
    """Only an output that loses rows or a formula is saved anew, with values for its formulas."""

    def __init__(self, file: CorpusFile, outputs: Sequence[IO[bytes]]) -> None:
        self._file, self._outputs = file, outputs
        self._cells: dict[str, dict[int, dict[int, str]]] = defaultdict(dict)  # by part and row
        self._gone: list[dict[str, list[int]]] = [defaultdict(list) for _ in outputs]
        self._has_lost_formula = False

    def put(self, entry: Entry, edit: Edit) -> None:
        sheet: Sheet = entry.origin
        for output, gone in enumerate(self._gone):
            if output != edit.output:
                gone[sheet.title].append(entry.span.start)
        if edit.pairs:
            cells = sheet.layout.new_cells(entry, edit, self._file)
            if any(len(text) > MAX_CELL_CHARACTERS for text in cells.values()):
                limit = f"{MAX_CELL_CHARACTERS:,} characters"
                raise InputError(f"{entry.pairs[0].place}: a cell holds at most {limit}")
            self._cells[sheet.part][entry.span.start] = cells

    def finish(self) -> None:
        content = b"".join(self._file.data())
        if self._cells:
            content = self._with_cells(content)
        for output, gone in zip(self._outputs, self._gone, strict=True):
            is_anew = gone or self._has_lost_formula
            output.write(self._saved_without(content, gone) if is_anew else content)

    def _with_cells(self, content: bytes) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
            for part in old.infolist():
                data = old.read(part)
                if rows := self._cells.get(part.filename):
                    data = self._edited_sheet(data.decode(), rows).encode()
                new.writestr(part, data)
        return packed.getvalue()

    def _edited_sheet(self, xml: str, rows: dict[int, dict[int, str]]) -> str:
        chunks = [xml[start : start + _CHUNK] for start in range(0, len(xml), _CHUNK)]
        cutter, number = XmlCutter(iter(chunks)), 0
        pieces: list[str] = []
        for row in read_elements(chunks, self._file.name, "worksheet", {"row"}):
            number = int(row.attributes.get("r", number + 1))
            if number in rows:
                before, text = cutter.cut(row.span)
                pieces += before, self._edited_row(row, number, text, rows[number])
        return "".join([*pieces, *cutter.rest()])

    def _edited_row(self, row: Element, number: int, text: str, new: dict[int, str]) -> str:
        from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

        unit, prefix = UnitText(row, text), row.name.removesuffix("row")
        cells, column = {}, -1
        for cell in row.children("c"):
            place = cell.attributes.get("r")
            column = coordinate_to_tuple(place)[1] - 1 if place else column + 1
            cells[column] = unit.whole(cell), cell
        written = {column: markup for column, (markup, _) in cells.items()}
        for column, value in new.items():
            tag = f'<{prefix}c r="{get_column_letter(column + 1)}{number}" t="inlineStr">'
            if column in cells:
                self._has_lost_formula |= cells[column][1].child("f") is not None
                tag = with_attribute(tag, "s", cells[column][1].attributes.get("s"))
            inner = f'<{prefix}t xml:space="preserve">{escaped(with_escapes(value))}</{prefix}t>'
            written[column] = f"{tag}<{prefix}is>{inner}</{prefix}is></{prefix}c>"
        unit.set_content(row, "".join(written[column] for column in sorted(written)))
        return str(unit)

    def _saved_without(self, content: bytes, gone: dict[str, list[int]]) -> bytes:
        if count := _formulas(content):
            log.warning(
                f"{self._file.name} is saved anew, with the last saved value, if there is one, "
                f"in place of {counted(count, 'formula')}"
            )
        book = load(content, self._file, streaming=False)
        for title, rows in gone.items():
            _close_up(book[title], rows)
        saved = io.BytesIO()
        book.save(saved)
        return saved.getvalue()


def _formulas(content: bytes) -> int:
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        sheets = (book.read(name) for name in book.namelist() if "worksheets/" in name)
        return sum(len(_FORMULA.findall(sheet)) for sheet in sheets)


def _close_up(sheet: Any, gone: list[int]) -> None:
    """openpyxl's own ways to move rows visit every empty cell, up to the furthest formatted one."""
    removed = set(gone)

    def moved(row: int) -> int:
        return row - bisect_left(gone, row)

    for merged in [cells for cells in sheet.merged_cells.ranges if cells.max_row >= gone[0]]:
        sheet.unmerge_cells(merged.coord)
    cells = [cell for cell in sheet._cells.values() if cell.row not in removed]
    sheet._cells.clear()
    for cell in cells:
        cell.row = moved(cell.row)
        sheet._cells[cell.row, cell.column] = cell
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    sizes = [size for row, size in sheet.row_dimensions.items() if row not in removed]
    sheet.row_dimensions.clear()
    for size in sizes:
        size.index = moved(size.index)
        sheet.row_dimensions[size.index] = size
