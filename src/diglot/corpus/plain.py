"""Plain parallel text: `source ||| target` lines, or two files with one segment a line."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from diglot.core.columns import Column, column_of, lines_of, numbers_of
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, read_blocks
from diglot.core.progress import counted
from diglot.corpus.pairs import Batch

SEPARATOR = "|||"


def read_joined(blocks: Iterator[str], name: str) -> Iterator[Batch]:
    """A blank line gives a pair of two empty sides, so that pairs and lines stay in step."""
    first = 1
    for block in blocks:
        lines = lines_of(block)
        numbers = range(first, first + len(lines))
        halves = pc.split_pattern(lines, SEPARATOR)
        if np.all(np.diff(numbers_of(halves.offsets)) == 2):
            source, target = pc.list_element(halves, 0), pc.list_element(halves, 1)
        else:
            sides = [_halve(*line, name) for line in zip(lines.to_pylist(), numbers, strict=True)]
            source, target = map(column_of, zip(*sides, strict=True))
        yield Batch(pc.utf8_trim_whitespace(source), pc.utf8_trim_whitespace(target), name, numbers)
        first = numbers.stop


def _halve(line: str, number: int, name: str) -> list[str]:
    if not line.strip():
        return ["", ""]
    for separator in (SEPARATOR, f" {SEPARATOR} "):
        if len(halves := line.split(separator)) == 2:
            return halves
    if SEPARATOR in line:
        raise InputError.at(name, number, f"more than one {SEPARATOR}; which one ends the source?")
    raise InputError.at(name, number, f"no {SEPARATOR} between source and target: {line[:60]!r}")


def read_parallel(source: PathLike, target: PathLike, encoding: str) -> Iterator[Batch]:
    names = display_name(source), display_name(target)
    if names[0] == names[1] == display_name("-"):
        raise InputError("only one of the two parallel files can be standard input")
    streams = [map(lines_of, read_blocks(path, encoding)) for path in (source, target)]
    held: list[Column] = [[], []]
    paired = 0
    while True:
        held = [lines or next(stream, []) for lines, stream in zip(held, streams, strict=True)]
        if not (size := min(map(len, held))):
            break
        yield Batch(held[0][:size], held[1][:size], names[0], range(paired + 1, paired + 1 + size))
        held = [lines[size:] for lines in held]
        paired += size
    if any(held):
        totals = [paired + len(held[side]) + sum(map(len, streams[side])) for side in (0, 1)]
        raise InputError(
            f"{names[0]} has {counted(totals[0], 'line')} but {names[1]} has "
            f"{counted(totals[1], 'line')}; parallel files need one segment a line each"
        )
