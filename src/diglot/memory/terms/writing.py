"""A glossary as a table or as TBX."""

from collections.abc import Iterable

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.outputs import is_stream
from diglot.corpus.pairs import Pair
from diglot.corpus.review_tables import Cell, inert, write_review_table
from diglot.corpus.writing import write_corpus
from diglot.memory.terms.ranking import Term

_HEADER = "source", "target", "count", "occurrences", "rivals"
_SUFFIXES = ".tsv", ".csv", ".xlsx", ".tbx"


def write_terms(terms: Iterable[Term], path: PathLike) -> None:
    """Write a `.tsv`, `.csv`, `.xlsx` or `.tbx` file, or TSV to "-". `audit` reads each."""
    suffix = terms_suffix(path)
    rows = map(_row, terms)
    if suffix == ".tbx":
        write_corpus(map(_as_pair, terms), path)
    elif suffix == ".tsv":
        with open_output(path) as stream:
            for row in (_HEADER, *rows):
                cells = (" ".join(inert(str(cell)).split()) for cell in row)
                stream.write(("\t".join(cells) + "\n").encode())
    else:
        write_review_table(path, _HEADER, rows)


def terms_suffix(path: PathLike) -> str:
    suffix = ".tsv" if is_stream(path) and not format_suffix(path) else format_suffix(path)
    if suffix not in _SUFFIXES:
        raise InputError(f"{path}: end the name in {', '.join(_SUFFIXES)}")
    return suffix


def _row(term: Term) -> tuple[Cell, ...]:
    return term.source, term.target, term.count, term.occurrences, _rivals(term)


def _rivals(term: Term) -> str:
    return "; ".join(f"{target} ({count})" for target, count in term.rivals)


def _as_pair(term: Term) -> Pair:
    """Rivals are only a note, or an audit would take them for approved."""
    notes = [f"Used in {term.count} of {term.occurrences} occurrences"]
    notes += [f"Rivals: {_rivals(term)}"] if term.rivals else []
    return Pair(
        term.source,
        term.target,
        source_lang=term.source_lang,
        target_lang=term.target_lang,
        notes=tuple(notes),
    )
