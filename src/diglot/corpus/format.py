"""What a module in `formats/` provides. docs/architecture.md shows how to write one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple, Protocol

from diglot.core.progress import counted, log
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.pairs import Batch, Languages, Pair
from diglot.corpus.units import Edit, Entry

NO_STATES = "new states were left out; the file has no place for them"

_LINE_BREAK = re.compile(r"\r\n?|\n")


class Editor(Protocol):
    """Writes a file again. It gets every entry, in order, and all else goes to every output."""

    def put(self, entry: Entry, edit: Edit) -> None: ...

    def finish(self) -> None: ...


@dataclass
class Export:
    """The state of a new file: how many pairs it has, and what had to change in them."""

    languages: Languages
    written: int = 0
    changes: Counter[str] = field(default_factory=Counter)

    def note_state(self, pair: Pair) -> None:
        """For the formats that have no states."""
        self.changes["states that ask for a review were left out"] += pair.state == "fuzzy"

    def count(self, pair: Pair) -> None:
        """For the formats that have no inline codes."""
        self.written += 1
        if pair.source_codes or pair.target_codes:
            self.changes["inline codes were left out; TMX and XLIFF keep them"] += 1

    def with_text(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if pair.source.strip() or pair.target.strip():
                self.count(pair)
                yield pair
            else:
                self.changes["blank lines were left out"] += 1

    def changed(
        self, sides: tuple[str, str], change: Callable[[str], str], notice: str
    ) -> tuple[str, str]:
        changed = change(sides[0]), change(sides[1])
        if changed != sides:
            self.changes[notice] += 1
        return changed


def is_encodable(file: CorpusFile, text: str) -> bool:
    try:
        text.encode(file.encoding)
    except UnicodeEncodeError:
        return False
    return True


def holds_anything(_file: CorpusFile, _text: str) -> bool:
    """For a format with escapes for all that its encoding lacks."""
    return True


class Filling(NamedTuple):
    """What it takes to fill a format's untranslated units. An int is a position in the entry.

    has_states: whether the unit can be marked for review.
    holds: whether the file can take a text as it is.
    is_stand_in: whether a target is only a copy of the source that waits to be replaced.
    started: the text of a template as that of a new file of a language, or None if it needs none.
    is_whole: what a unit's new targets leave out would be copied from the source.
    """

    has_states: Callable[[Entry], bool] = lambda _entry: False
    holds: Callable[[CorpusFile, str], bool] = is_encodable
    is_locked: Callable[[Entry, int], bool] = lambda _entry, _position: False
    is_stand_in: Callable[[Entry, int], bool] = lambda _entry, _position: False
    started: Callable[[CorpusFile, str | None], str | None] = lambda _file, _language: None
    is_whole: bool = False


class Format(NamedTuple):
    """A kind of file. The first of its `suffixes` is that of a new file."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[CorpusFile], Iterator[Entry]]
    editor: Callable[[CorpusFile, Sequence[IO[bytes]]], Editor]
    create: Callable[[Iterable[Pair], Export], Iterator[str]] | None = None
    # From 0 to 1: how surely a file of no telling suffix is of this format, given its start.
    fit: Callable[[str], float] = lambda _start: 0
    batches: Callable[[CorpusFile], Iterator[Batch]] | None = None  # a faster way to its pairs
    has_codes: bool = False
    has_variants: bool = False  # a unit has several languages, and the reader takes the nearest
    is_keyed: bool = False  # it has one language, and is paired with another file
    own_path: str | None = None  # a pattern that tells it, even for a file too broken to fit
    compiled_from: str | None = None  # the suffix of a source that holds the same pairs
    filling: Filling = Filling()


def with_breaks_as(replacement: str, text: str) -> str:
    return _LINE_BREAK.sub(replacement, text) if "\n" in text or "\r" in text else text


def warn_of(changes: Counter[str]) -> None:
    for change, count in (+changes).items():
        log.warning(f"{change} ({counted(count, 'pair')})")
