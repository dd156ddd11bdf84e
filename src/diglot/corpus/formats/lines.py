"""Plain parallel text: `source ||| target` lines, or two files with one segment a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import IO

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import (
    NO_STATES,
    Editor,
    Export,
    Filling,
    Format,
    is_encodable,
    with_breaks_as,
)
from diglot.corpus.pairs import Batch, Pair
from diglot.corpus.splicing import LineCutter, Splicer
from diglot.corpus.units import Edit, Entry

_SEPARATOR = "|||"
_BARS = re.compile(r"\|{3,}")
_BREAKS = "line breaks became spaces"


def _read_joined(file: CorpusFile) -> Iterator[Batch]:
    from diglot.corpus.line_batches import read_joined

    return read_joined(file, _SEPARATOR, halve)


def _separator_in(line: str) -> str | None:
    return next((one for one in (_SEPARATOR, f" {_SEPARATOR} ") if line.count(one) == 1), None)


def halve(line: str, number: int, file: CorpusFile) -> list[str]:
    if separator := _separator_in(line):
        return line.split(separator)
    if line.strip():
        cause = f"no {_SEPARATOR} between source and target: {line[:60]!r}"
        if _SEPARATOR in line:
            cause = f"more than one {_SEPARATOR}; which one ends the source?"
        file.forgive(InputError.at(file.name, number, cause), number)
    return ["", ""]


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
        export.note_state(pair)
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


def _holds(file: CorpusFile, text: str) -> bool:
    return with_breaks_as(" ", text) == text and _SEPARATOR not in text and is_encodable(file, text)


FILLING = Filling(holds=_holds)
FORMATS = [
    Format(
        "text",
        (".txt",),
        lambda file: line_entries(_read_joined(file), file),
        _editor,
        _create,
        _fit,
        batches=_read_joined,
        filling=FILLING,
    )
]
