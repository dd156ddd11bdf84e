"""Plain parallel text: `source ||| target` lines, or two files with one segment a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import IO

import numpy as np
import pyarrow.compute as pc

from diglot.core.columns import Column, column_of, lines_of, numbers_of
from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import NO_STATES, Editor, Export, Format, with_breaks_as
from diglot.corpus.pairs import Batch, Languages, Pair
from diglot.corpus.splicing import LineCutter, Splicer
from diglot.corpus.units import Edit, Entry

_SEPARATOR = "|||"
_BARS = re.compile(r"\|{3,}")
_BREAKS = "line breaks became spaces"


def _read_joined(file: CorpusFile) -> Iterator[Batch]:
    """A blank line gives a pair of two empty sides, so that pairs and lines stay in step."""
    first = 1
    for lines in _line_columns(file):
        numbers = range(first, first + len(lines))
        halves = pc.split_pattern(lines, _SEPARATOR)
        if np.all(np.diff(numbers_of(halves.offsets)) == 2):
            source, target = pc.list_element(halves, 0), pc.list_element(halves, 1)
        else:
            sides = [_halve(*line, file) for line in zip(lines.to_pylist(), numbers, strict=True)]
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
            lines = column_of([_readable(line, number, file) for number, line in numbered])
        first += len(lines)
        yield lines


def _readable(line: str, number: int, file: CorpusFile) -> str:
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


def _separator_in(line: str) -> str | None:
    return next((one for one in (_SEPARATOR, f" {_SEPARATOR} ") if line.count(one) == 1), None)


def _halve(line: str, number: int, file: CorpusFile) -> list[str]:
    if separator := _separator_in(line):
        return line.split(separator)
    if line.strip():
        cause = f"no {_SEPARATOR} between source and target: {line[:60]!r}"
        if _SEPARATOR in line:
            cause = f"more than one {_SEPARATOR}; which one ends the source?"
        file.forgive(InputError.at(file.name, number, cause), number)
    return ["", ""]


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


def line_entries(batches: Iterable[Batch], *files: CorpusFile) -> Iterator[Entry]:
    for line, pair in enumerate((pair for batch in batches for pair in batch.pairs()), 1):
        is_unreadable = any(line in file.unreadable for file in files)
        yield Entry(range(line, line + 1), [pair], is_unreadable=is_unreadable)


def _new_line(file: CorpusFile, entry: Entry, edit: Edit) -> str:
    new = edit.pairs[0]
    file.changes[NO_STATES] += new.state != entry.pairs[0].state
    file.changes[_BREAKS] += (line := with_breaks_as(" ", new.target)) != new.target
    return line


def _edited_joined(file: CorpusFile, entry: Entry, edit: Edit, text: str) -> str:
    target, line = _new_line(file, entry, edit), text.rstrip("\r\n")
    if _SEPARATOR in target:
        raise InputError(f"{entry.pairs[0].place}: the new target cannot hold {_SEPARATOR}")
    source, separator, old = line.partition(_separator_in(line) or _SEPARATOR)
    before = old[: len(old) - len(old.lstrip())]
    after = old[len(old.rstrip()) :] if old.strip() else ""
    if not before and separator[-1:] != " " and (not old or target.startswith("|")):
        before = " "
    return f"{source}{separator or _SEPARATOR}{before}{target}{after}{text[len(line) :]}"


def _edited_line(file: CorpusFile, entry: Entry, edit: Edit, text: str) -> str:
    return _new_line(file, entry, edit) + text[len(text.rstrip("\r\n")) :]


class ParallelEditor:
    def __init__(self, files: Sequence[CorpusFile], outputs: Sequence[Sequence[IO[bytes]]]) -> None:
        self._sources, self._targets = (
            Splicer(file, own, LineCutter(file), partial(_edited_line, file))
            for file, own in zip(files, outputs, strict=True)
        )

    def put(self, entry: Entry, edit: Edit) -> None:
        self._sources.put(entry, Edit(edit.output))
        self._targets.put(entry, edit)

    def finish(self) -> None:
        self._sources.finish()
        self._targets.finish()


def _editor(file: CorpusFile, outputs: Sequence[IO[bytes]]) -> Editor:
    return Splicer(file, outputs, LineCutter(file), partial(_edited_joined, file))


def parallel_lines(pairs: Iterable[Pair], export: Export) -> Iterator[tuple[str, str]]:
    """Blank pairs stay, so that line numbers do."""
    for pair in pairs:
        export.count(pair)
        if pair.context:
            export.changes["contexts were left out; plain text has no place for them"] += 1
        yield export.changed((pair.source, pair.target), partial(with_breaks_as, " "), _BREAKS)


def _create(pairs: Iterable[Pair], export: Export) -> Iterator[str]:
    for sides in parallel_lines(pairs, export):
        sides = export.changed(sides, str.strip, "white space around a segment was left out")
        sides = export.changed(sides, _without_separator, f"{_SEPARATOR} in a segment became | | |")
        yield f"{sides[0]} {_SEPARATOR} {sides[1]}\n"


def _without_separator(text: str) -> str:
    return _BARS.sub(lambda bars: " ".join(bars[0]), text) if _SEPARATOR in text else text


def _fit(start: str) -> float:
    """It is the format of last resort, since its error says best what a corpus looks like."""
    if _SEPARATOR in start.lstrip().partition("\n")[0]:
        return 0.95
    return 0.5 if start.count(_SEPARATOR) >= max(start.count("\t"), 1) else 0.1


FORMATS = [
    Format(
        "text",
        (".txt",),
        lambda file: line_entries(_read_joined(file), file),
        _editor,
        _create,
        _fit,
        batches=_read_joined,
    )
]
