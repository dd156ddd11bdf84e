"""Segment pairs from a table: which row is the header, and which two columns are meant."""

from collections.abc import Iterator
from itertools import chain, islice

from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.corpus.languages import best_matches, language_named
from diglot.corpus.pairs import Batch, Languages, Pair, batches_of
from diglot.corpus.tables import HEADER_ROWS, Row, column_names, pick_cells, rows_under

_SOURCE_NAMES = {"source", "src", "source text", "source segment", "original", "msgid"}
_TARGET_NAMES = {"target", "tgt", "trg", "target text", "target segment", "translation", "msgstr"}
_ROW_NUMBER_NAMES = {"id", "no", "nr"}  # also the codes of three languages


def read_tabular(rows: Iterator[Row], name: str, wanted: Languages) -> Iterator[Batch]:
    """A blank row gives a pair of two empty sides. A header and a title give none."""
    top = list(islice(rows, HEADER_ROWS))
    body: Iterator[Row] = chain(top, rows)
    header = _header_candidate(top)
    if header is None:
        return
    columns, languages = _named_columns(header, name, wanted)
    if columns:
        headings = " and ".join(repr(header.cells[column].strip()) for column in columns)
        log.info(f"{name}: line {header.line} is the header; reading {headings}.")
        body, width = rows_under(header, body, name), len(header.cells)
    else:
        columns = _unnamed_columns(top, header, name)
        width = columns[1] + 1

    def pair(row: Row) -> Pair:
        source, target = ("", "") if row.is_blank else pick_cells(row, columns, width, name)
        return Pair(source, target, name, row.line)

    yield from batches_of(map(pair, body), languages)


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if cell.strip()]


def _header_candidate(top: list[Row]) -> Row | None:
    """The first row that names its columns outright or, failing that, the first full row."""
    rows = [row for row in top if not row.is_blank]
    widest = max((len(_filled(row)) for row in rows), default=0)
    full = next((row for row in rows if len(_filled(row)) == widest), None)
    for row in rows:
        names = set(map(_role, column_names(row)))
        if row is full or (names & _SOURCE_NAMES and names & _TARGET_NAMES):
            return row
    return None


def _role(heading: str) -> str:
    """A heading without its decoration: source_text (en) is "source text"."""
    return heading.partition("(")[0].replace("_", " ").strip()


def _named_columns(header: Row, name: str, wanted: Languages) -> tuple[list[int], Languages]:
    """The source and the target column, or none if the row is no header."""
    names = column_names(header)
    sides = [
        [column for column, heading in enumerate(names) if _role(heading) in known]
        for known in (_SOURCE_NAMES, _TARGET_NAMES)
    ]
    if all(sides):
        if len(sides[0] + sides[1]) > 2:
            found = ", ".join(names[column] for column in sides[0] + sides[1])
            raise InputError.at(
                name, header.line, f"which two of {found} are meant? Rename the rest"
            )
        return sides[0] + sides[1], Languages()

    tags = {column: tag for column, heading in enumerate(names) if (tag := language_named(heading))}
    certain = {column: tag for column, tag in tags.items() if tag not in _ROW_NUMBER_NAMES}
    if len(certain) >= 2 and not set(wanted) & _ROW_NUMBER_NAMES:
        tags = certain
    if len(set(tags.values())) < 2:
        return [], Languages()
    source, target = _language_columns(tags, wanted, name, header.line)
    return [source, target], Languages(tags[source], tags[target])


def _language_columns(tags: dict[int, str], wanted: Languages, name: str, line: int) -> list[int]:
    choices = [
        [c for c in tags if not tag or tags[c] in best_matches(tag, tags.values())]
        for tag in wanted
    ]
    options = [[s, t] for s in choices[0] for t in choices[1] if s != t]
    if len(options) == 1 or (options and len(tags) == 2):
        return options[0]
    found = ", ".join(tags.values())
    cause = f"the languages are {found}; choose two of them with --source-lang and --target-lang"
    raise InputError.at(name, line, cause)


def _unnamed_columns(top: list[Row], first_full: Row, name: str) -> list[int]:
    columns = _filled(first_full)
    if len(columns) > 2 and 2 * sum(len(_filled(row)) > 2 for row in top) > len(top):
        cause = f"{len(columns)} columns and no header; name two of them source and target"
        raise InputError.at(name, first_full.line, cause)
    return columns if len(columns) == 2 else [0, 1]
