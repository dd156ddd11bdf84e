"""Lines of plain text straight into columns, with no object for each pair."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import pyarrow.compute as pc

from diglot.core.columns import Column, column_of, lines_of, numbers_of, take
from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.pairs import Batch, Languages

Halve: TypeAlias = Callable[[str, int, CorpusFile], list[str]]  # for a line that is not plain


def read_joined(file: CorpusFile, separator: str, halve: Halve) -> Iterator[Batch]:
    """A blank line gives a pair of two empty sides, so that pairs and lines stay in step."""
    first = 1
    for lines in _line_columns(file):
        numbers = range(first, first + len(lines))
        halves = pc.split_pattern(lines, separator)
        if np.all(np.diff(numbers_of(halves.offsets)) == 2):
            source, target = (take(halves.values, np.arange(len(lines)) * 2 + at) for at in (0, 1))
        else:
            sides = [halve(*line, file) for line in zip(lines.to_pylist(), numbers, strict=True)]
            source, target = map(column_of, zip(*sides, strict=True))
        yield _batch(
            pc.utf8_trim_whitespace(source), pc.utf8_trim_whitespace(target), file, numbers
        )
        first = numbers.stop


def _line_columns(file: CorpusFile) -> Iterator[Column]:
    """A line with a bad byte that is skipped is blank."""
    first = 1
    for block in file.blocks():
        try:
            lines = lines_of(block)
        except UnicodeEncodeError:
            numbered = enumerate(block[:-1].split("\n"), first)
            lines = column_of([readable(line, number, file) for number, line in numbered])
        first += len(lines)
        yield lines


def packed(sides: list[list[str]], file: CorpusFile, first: int) -> Batch:
    """Of consecutive lines, from the line `first`."""
    source, target = map(column_of, zip(*sides, strict=True))
    return _batch(source, target, file, range(first, first + len(sides)))


def readable(line: str, number: int, file: CorpusFile) -> str:
    try:
        file.check_bytes(line, number)
    except InputError as error:
        file.forgive(error, number)
        return ""
    return line


def _batch(source: Column, target: Column, file: CorpusFile, numbers: range) -> Batch:
    tags = file.languages(Languages())
    return Batch(
        source, target, file.name, numbers, {}, {"source_lang": tags[0], "target_lang": tags[1]}
    )


def read_parallel(source: CorpusFile, target: CorpusFile) -> Iterator[Batch]:
    streams = [_line_columns(file) for file in (source, target)]
    held: list[Column] = [[], []]
    paired = 0
    while True:
        held = [lines or next(stream, []) for lines, stream in zip(held, streams, strict=True)]
        if not (size := min(map(len, held))):
            break
        yield _batch(held[0][:size], held[1][:size], source, range(paired + 1, paired + 1 + size))
        held = [lines[size:] for lines in held]
        paired += size
    if any(held):
        totals = [paired + len(held[side]) + sum(map(len, streams[side])) for side in (0, 1)]
        raise InputError(
            f"{source.name} has {counted(totals[0], 'line')} but {target.name} has "
            f"{counted(totals[1], 'line')}; parallel files need one segment a line each"
        )
