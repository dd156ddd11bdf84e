"""From the sheets of a workbook to entries."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.tables.delimited import Row
from diglot.corpus.tables.layout import Layout, find_layout, has_header, top_rows
from diglot.corpus.units import Entry

MAX_UNPACKED_BYTES = 1 << 30
MAX_ROWS = 1 << 20  # Excel's own limits
MAX_CELL_CHARACTERS = 32_767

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


class Sheet(NamedTuple):
    title: str
    part: str  # its file in the archive
    layout: Layout


def read(file: CorpusFile) -> Iterator[Entry]:
    """Where some sheets have a header, the others are notes. So is a sheet of one column."""
    book = load(b"".join(file.data()), file, streaming=True)
    sheets = book.worksheets
    tables = {
        sheet.title: top_rows(_rows(sheet, file.name))
        for sheet in sheets
        if sheet.sheet_state == "visible"
    }
    chosen = [title for title, (top, _) in tables.items() if has_header(top)] or [
        title
        for title, (top, _) in tables.items()
        if any(sum(map(bool, row.cells)) > 1 for row in top)
    ]
    if not chosen and any(top for top, _ in tables.values()):
        raise InputError(f"{file.name}: no sheet has a source and a target column")
    if others := [
        sheet.title
        for sheet in sheets
        if sheet.title not in chosen and (sheet.title not in tables or tables[sheet.title][0])
    ]:
        file.say(f"{file.name}: passed over hidden or other sheets: {', '.join(others)}.")
    for title in chosen:
        top, rows = tables[title]
        name = f"{file.name}, sheet {title}"
        if not (layout := find_layout(top, file, name)):
            continue
        sheet = Sheet(title, book[title]._worksheet_path, layout)
        blanks = [""] * (max(layout.source, layout.target) + 1)
        for row in layout.body(rows, file, name):
            # A cell cannot shift as in a text file, so what stands beside the table is a remark.
            entry = layout.entry(range(row.line, row.line + 1), row.cells + blanks, file, sheet)
            if len(chosen) > 1:
                pair = replace(entry.pairs[0], unit=f"{title}!{entry.pairs[0].unit or row.line}")
                entry = entry._replace(pairs=[pair])
            yield entry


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


def load(content: bytes, file: CorpusFile, *, streaming: bool) -> Any:
    import openpyxl

    name, packed = file.name, io.BytesIO(content)
    with _damage_named(name):
        if sum(part.file_size for part in zipfile.ZipFile(packed).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB"
            )
        return openpyxl.load_workbook(
            packed,
            read_only=streaming,
            keep_vba=file.suffix == ".xlsm",
            data_only=True,
            rich_text=not streaming,
        )


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that is too small
    numbered = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _damage_named(name):
            chunk = [Row(n, _texts(values)) for n, values in islice(numbered, 1024)]
        if not chunk:
            return
        if chunk[-1].line > MAX_ROWS:
            raise InputError(f"{name}: a sheet has more rows than the limit of {MAX_ROWS:,}")
        yield from (row for row in chunk if not row.is_blank)


def _texts(values: tuple[object, ...]) -> list[str]:
    """Up to the last that is filled, since a row is as wide as its furthest formatted cell."""
    filled = len(values) - values.count(None)
    texts: list[str] = []
    for value in values:
        if not filled:
            break
        filled -= value is not None
        texts.append(_text(value))
    return texts


def _text(value: object) -> str:
    if isinstance(value, str):
        if "_x" not in value:
            return value
        from openpyxl.utils.escape import unescape

        # Two escapes may be the halves of one character.
        return str(unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).removesuffix(" 00:00:00")
