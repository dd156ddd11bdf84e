"""A corpus as its lines arrive, for a command that answers each line before it waits for more.

Nothing is read ahead, so there is no header and no quoting: each line is one pair.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats import jsonl, lines, with_suffix
from diglot.corpus.line_batches import line_columns, packed
from diglot.corpus.pairs import BATCH_PAIRS, Batch
from diglot.corpus.reading import Corpus

_LINE_FORMATS = "text", "tsv", "jsonl"

_Halve = Callable[[str, int], list[str]]


def arriving_batches(corpus: Corpus) -> Iterator[Batch]:
    """Each batch has the lines that were waiting. A blank or skipped line gives a blank pair."""
    if corpus._parallel or not corpus._is_one_file:
        raise InputError("--stream reads one file, or - for standard input")
    file = corpus._with(corpus._options._replace(at_once=True))._open(corpus._paths[0])
    if (format := with_suffix(file.suffix)) and format.name not in _LINE_FORMATS:
        raise InputError(f"{file.name}: --stream reads lines with |||, with tabs, or of JSON")
    halve, first = None, 1
    for column in line_columns(file):
        texts = iter(column.to_pylist())
        while some := list(islice(texts, BATCH_PAIRS)):
            halve = halve or next((_halver(text, file) for text in some if text.strip()), None)
            sides: list[list[str]] = []
            try:
                for number, text in enumerate(some, first):
                    sides.append(halve(text, number) if halve and text.strip() else ["", ""])
            except InputError:
                if sides:  # the lines before a bad one are still answered
                    yield packed(sides, file, first)
                raise
            yield packed(sides, file, first)
            first += len(some)


def _halver(line: str, file: CorpusFile) -> _Halve:
    """The first line tells the format."""
    if jsonl.FORMATS[0].fit(line):
        return jsonl.halver(file)
    if file.options.columns or file.suffix == ".tsv" or ("\t" in line and "|||" not in line):
        return lambda text, number: _cells(text, number, file)
    return lambda text, number: [side.strip() for side in lines.halve(text, number, file)]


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
