"""A corpus as its lines arrive, for a command that answers each line before it waits for more.

Nothing is read ahead, so there is no header and no quoting: each line is one pair.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats import jsonl, lines, with_suffix
from diglot.corpus.line_batches import packed, readable
from diglot.corpus.pairs import BATCH_PAIRS, Batch
from diglot.corpus.reading import Corpus

_LINE_FORMATS = "text", "tsv", "jsonl"

_Halve = Callable[[str, int], list[str]]


class Arrived(NamedTuple):
    """The lines that were waiting. A blank or skipped one gives a blank pair."""

    batch: Batch
    lines: list[str]  # as they came, with a bad byte as a surrogate
    unreadable: set[int]  # the numbers of those that were skipped


def arriving_batches(corpus: Corpus) -> Iterator[Batch]:
    return (one.batch for one in arriving_lines(corpus))


def arriving_lines(corpus: Corpus) -> Iterator[Arrived]:
    if corpus._parallel or not corpus._is_one_file:
        raise InputError("--stream reads one file, or - for standard input")
    file = corpus._with(corpus._options._replace(at_once=True))._open(corpus._paths[0])
    if (format := with_suffix(file.suffix)) and format.name not in _LINE_FORMATS:
        raise InputError(f"{file.name}: --stream reads lines with |||, with tabs, or of JSON")
    return _arrivals(file)


def _arrivals(file: CorpusFile) -> Iterator[Arrived]:
    halve, first = None, 1
    for block in file.blocks():
        texts = iter(block[:-1].split("\n"))
        while some := list(islice(texts, BATCH_PAIRS)):
            sides: list[list[str]] = []
            try:
                for number, text in enumerate(some, first):
                    if not readable(text, number, file).strip():
                        sides.append(["", ""])
                        continue
                    sides.append((own := halve or _halver(text, file))(text, number))
                    halve = halve or (None if number in file.unreadable else own)
            except InputError:
                if sides:  # the lines before a bad one are still answered
                    yield Arrived(packed(sides, file, first), some[: len(sides)], set())
                raise
            numbers = range(first, first := first + len(some))
            skipped = set(filter(file.unreadable.__contains__, numbers))
            yield Arrived(packed(sides, file, numbers.start), some, skipped)


def _halver(line: str, file: CorpusFile) -> _Halve:
    """The first line that can be read tells the format."""
    if jsonl.FORMATS[0].fit(line) or with_suffix(file.suffix) is jsonl.FORMATS[0]:
        return jsonl.halver(file)
    if file.options.columns or file.suffix == ".tsv" or ("\t" in line and "|||" not in line):
        return lambda text, number: _cells(text, number, file)
    if "\t" in line.strip():
        return lambda _, number: _unclear(number, file)
    return lambda text, number: [side.strip() for side in lines.halve(text, number, file)]


def _unclear(number: int, file: CorpusFile) -> list[str]:
    cause = "both ||| and a tab may part the sides; for cells, name the --columns"
    file.forgive(InputError.at(file.name, number, cause), number)
    return ["", ""]


def _cells(line: str, number: int, file: CorpusFile) -> list[str]:
    cells, columns = line.split("\t"), file.options.columns
    if columns and len(cells) >= max(columns):
        return [cells[column - 1] for column in columns]
    if not columns and len(cells) > 1 and not any(map(str.strip, cells[2:])):
        return cells[:2]
    advice = file.options.columns_advice if len(cells) > 2 and not columns else "a tab is missing"
    cause = f"{counted(len(cells), 'cell')}; {advice}"
    file.forgive(InputError.at(file.name, number, cause), number)
    return ["", ""]
