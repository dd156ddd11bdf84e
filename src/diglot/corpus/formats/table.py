"""CSV and TSV: one pair for each row."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import IO

from diglot.core.errors import InputError
from diglot.core.printing import json_text
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Editor, Export, Filling, Format, is_encodable, with_breaks_as
from diglot.corpus.pairs import Pair
from diglot.corpus.splicing import LineCutter, Splicer, line_end_in
from diglot.corpus.tables.delimited import Dialect, parse_rows, quoted, settled_dialect
from diglot.corpus.tables.layout import find_layout, has_states, top_rows
from diglot.corpus.units import EMPTY_ROW, Edit, Entry

_NEEDS_QUOTES = re.compile(r'\A"|[\t\n]')


def _read(file: CorpusFile) -> Iterator[Entry]:
    """With no header, a blank row gives a pair of two empty sides, so that lines stay in step."""
    top, rows = top_rows(parse_rows(file.blocks(), file.name, file.suffix))
    if not (layout := find_layout(top, file)):
        rows = (row for row in rows if row.fault)
    for row in layout.body(rows, file) if layout else rows:
        text = "".join(row.cells)
        span = range(row.line, row.line + text.count("\n") + 1)
        try:
            if row.fault:
                raise row.fault
            file.check_bytes(text, row.line)
            assert layout
            if text.strip():
                yield layout.entry(span, layout.cells_of(row, file.name), file, origin=layout)
            elif layout.header:
                yield Entry.skipped(span, EMPTY_ROW)
            else:
                yield Entry(span, [Pair("", "", file.name, row.line)], origin=layout)
        except InputError as error:
            file.forgive(error, row.line)
            yield Entry.unreadable(span, Pair("", "", file.name, row.line))


def _editor(file: CorpusFile, outputs: Sequence[IO[bytes]]) -> Editor:
    return Splicer(file, outputs, LineCutter(file), partial(_edited, file, _dialect_of(file)))


def _edited(file: CorpusFile, dialect: Dialect, entry: Entry, edit: Edit, text: str) -> str:
    row = text.rstrip("\r\n")
    line_end = text[len(row) :]
    cells = dialect.written_cells(row)
    for column, new in entry.origin.new_cells(entry, edit, file).items():
        cells += [""] * (column + 1 - len(cells))
        held = dialect.holdable(new)
        file.changes["tabs or line breaks that the table cannot hold became spaces"] += held != new
        cell = dialect.written(held, like=cells[column] if cells[column].strip() else cells[0])
        cells[column] = cell.replace("\n", line_end or line_end_in(text))
    return dialect.separator.join(cells) + line_end


def _create(pairs: Iterable[Pair], export: Export) -> Iterator[str]:
    """Plain if that is safe, else with every cell in quotes. Only the last row tells which."""
    needs_quotes = has_contexts = False
    without_returns = partial(with_breaks_as, "\n")
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
        for pair in export.with_text(pairs):
            export.note_state(pair)
            sides = pair.source, pair.target
            cells = export.changed(sides, without_returns, "carriage returns became line feeds")
            row = [*cells, without_returns(pair.context or "")]
            needs_quotes = needs_quotes or any(map(_NEEDS_QUOTES.search, row))
            has_contexts |= bool(pair.context)
            spool.write(json_text(row) + "\n")
        spool.seek(0)
        header = ["source", "target", "context"][: 2 + has_contexts]
        rows = (row[: len(header)] for row in map(json.loads, spool))
        # An empty cell at its end keeps a pair from being taken for a repeated header.
        for row in chain([header], ([*row, ""] if row == header else row for row in rows)):
            yield "\t".join(map(quoted, row) if needs_quotes else row) + "\n"


@lru_cache(maxsize=1)
def _dialect_of(file: CorpusFile) -> Dialect:
    return settled_dialect(file.blocks(), file.name, file.suffix)


def _holds(file: CorpusFile, text: str) -> bool:
    return _dialect_of(file).holdable(text) == text and is_encodable(file, text)


_FILLING = Filling(has_states, _holds)
FORMATS = [
    Format(
        "tsv",
        (".tsv", ".tab"),
        _read,
        _editor,
        _create,
        lambda start: 0.4 * ("\t" in start),
        filling=_FILLING,
    ),
    Format("csv", (".csv",), _read, _editor, filling=_FILLING),
]
