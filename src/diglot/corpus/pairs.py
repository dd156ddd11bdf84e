"""Segment pairs: one at a time for users, and in batches of columns for the engines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Literal, NamedTuple, TypeAlias

from diglot.core.columns import Column, column_of

BATCH_PAIRS = 1 << 14

CodeKind: TypeAlias = Literal["open", "close", "alone"]


class Code(NamedTuple):
    """An inline code of a TMX or XLIFF segment, which stands beside the text and not in it."""

    offset: int  # how many characters of the text come before it
    kind: CodeKind
    id: int  # shared by an opening and its closing, and by the same code in source and target
    native: str = ""  # the original markup, such as "<b>", if the file has it


Codes: TypeAlias = tuple[Code, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    """A source segment and its translation, with the line or the unit that they come from."""

    source: str
    target: str
    file: str | None = None
    line: int | None = None
    unit: str | None = None
    context: str | None = None
    source_codes: Codes = ()
    target_codes: Codes = ()

    @property
    def place(self) -> str:
        """Where to find the pair, for messages: "menus.tsv, line 12"."""
        if not self.file:
            return f"pair {self.line}"
        parts = self.file, self.line and f"line {self.line}", self.unit and f"unit {self.unit}"
        return ", ".join(part for part in parts if part)


class Languages(NamedTuple):
    """Language tags, as asked for or as a file declares them."""

    source: str | None = None
    target: str | None = None


class Batch(NamedTuple):
    """Consecutive pairs of one file. A column that is None is empty for all of them."""

    source: Column
    target: Column
    file: str | None
    lines: Sequence[int | None]
    units: Sequence[str | None] | None = None
    languages: Languages = Languages()
    contexts: Sequence[str | None] | None = None
    source_codes: Sequence[Codes] | None = None
    target_codes: Sequence[Codes] | None = None

    @property
    def size(self) -> int:
        """Roughly its bytes in memory."""
        return int(self.source.nbytes + self.target.nbytes + 100 * len(self.source))

    def pairs(self) -> Iterator[Pair]:
        return map(
            Pair,
            self.source.to_pylist(),
            self.target.to_pylist(),
            repeat(self.file),
            self.lines,
            self.units or repeat(None),
            self.contexts or repeat(None),
            self.source_codes or repeat(()),
            self.target_codes or repeat(()),
        )

    def place(self, index: int) -> str:
        unit = self.units[index] if self.units else None
        return Pair("", "", self.file, self.lines[index], unit).place


def batches_of(pairs: Iterable[Pair], languages: Languages) -> Iterator[Batch]:
    """Pack the pairs of one file."""
    remaining = iter(pairs)
    while chunk := list(islice(remaining, BATCH_PAIRS)):
        yield Batch(
            column_of([pair.source for pair in chunk]),
            column_of([pair.target for pair in chunk]),
            chunk[0].file,
            [pair.line for pair in chunk],
            [pair.unit for pair in chunk],
            languages,
            [pair.context for pair in chunk],
            [pair.source_codes for pair in chunk],
            [pair.target_codes for pair in chunk],
        )
