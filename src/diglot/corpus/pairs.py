"""Segment pairs: one at a time for users, and in batches of columns for the engines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from diglot.core.columns import Column, column_of

BATCH_PAIRS = 1 << 14


@dataclass(frozen=True, slots=True)
class Pair:
    """A source segment and its translation, with the line or the unit that they come from."""

    source: str
    target: str
    file: str | None = None
    line: int | None = None
    unit: str | None = None

    @property
    def place(self) -> str:
        """Where to find the pair, for messages: "menus.tsv, line 12"."""
        within = f"unit {self.unit}" if self.line is None else f"line {self.line}"
        return f"{self.file}, {within}" if self.file else f"pair {self.line}"


class Languages(NamedTuple):
    """Language tags, as asked for or as a file declares them."""

    source: str | None = None
    target: str | None = None


class Batch(NamedTuple):
    """Consecutive pairs of one file."""

    source: Column
    target: Column
    file: str | None
    lines: Sequence[int | None]
    units: Sequence[str | None] | None = None
    languages: Languages = Languages()

    def pairs(self) -> Iterator[Pair]:
        units = self.units or [None] * len(self.lines)
        rows = zip(self.source.to_pylist(), self.target.to_pylist(), self.lines, units, strict=True)
        return (Pair(source, target, self.file, line, unit) for source, target, line, unit in rows)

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
        )
