"""What the readers of all structured formats take and give."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from diglot.core.errors import InputError
from diglot.corpus.pairs import Languages, Pair

MAX_SEGMENT_CHARACTERS = 1 << 20

NO_SOURCE = "no source text"
NO_TARGET = "no translation"
OTHER_LANGUAGES = "other languages"
EMPTY_ROW = "empty row"

# New target texts, by the position of their pair in its unit.
Corrections: TypeAlias = Mapping[int, str]


class Request(NamedTuple):
    """One file to read: its name, the languages asked for, and where notices go."""

    name: str
    wanted: Languages
    say: Callable[[str], None]


class Unit(NamedTuple):
    """The smallest part that can be cut out of a file: a <tu>, a catalog entry, a row.

    `span` counts bytes of UTF-8 in XML, entries in MO, and lines or rows elsewhere. `skipped` has
    a reason for each segment that gave no pair. `corrected` rewrites the unit's text.
    """

    span: range
    pairs: Sequence[Pair]
    languages: Languages = Languages()
    skipped: Sequence[str] = ()
    corrected: Callable[[str, Corrections], str] | None = None
    other_languages: Sequence[str] = ()  # those it has in place of the wanted ones
    target_cells: tuple[str, int] = ("", 0)  # in a workbook: the sheet, and the target's column


def check_length(pair: Pair) -> None:
    if max(len(pair.source), len(pair.target)) > MAX_SEGMENT_CHARACTERS:
        limit = f"{MAX_SEGMENT_CHARACTERS:,} characters"
        raise InputError(f"{pair.place}: a segment is longer than the limit of {limit}")


def skip_reason(pair: Pair) -> str | None:
    """Why a segment of a memory or a catalog is no pair, if it is none."""
    check_length(pair)
    if not pair.source.strip():
        return NO_SOURCE
    return None if pair.target.strip() else NO_TARGET


def sift(candidates: Iterable[Pair]) -> tuple[list[int], list[Pair], list[str]]:
    """The positions of the real pairs, these pairs, and the reasons why the rest are none."""
    positions, pairs, skipped = [], [], []
    for position, pair in enumerate(candidates):
        if reason := skip_reason(pair):
            skipped.append(reason)
        else:
            positions.append(position)
            pairs.append(pair)
    return positions, pairs, skipped
