"""A unit, which is all that a file has under one key, and its entry in that file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.pairs import STATES, Languages, Pair, State

MAX_SEGMENT_CHARACTERS = 1 << 20

NO_SOURCE = "no source text"
NO_TARGET = "no translation"
FUZZY = "fuzzy"
OBSOLETE = "obsolete"
STALE = "stale key"
OTHER_LANGUAGES = "other languages"
EMPTY_ROW = "empty row"
UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Unit:
    """A catalog's entry, a `<tu>`, a `<trans-unit>` or a row.

    `pairs` has one for each of its plural forms or segments, translated or not. Each carries the
    unit's context, languages, notes, dates, syntax and length limit. `key` is its id in the file.
    """

    key: str | None
    pairs: tuple[Pair, ...]

    @property
    def state(self) -> State:
        """That of the pair that is least far on. A target of no stated state is translated."""
        own = (
            p.state or ("translated" if p.target.strip() else "untranslated") for p in self.pairs
        )
        return min(own, key=STATES.index)


class Entry(NamedTuple):
    """A unit as a format reads it. Only that format knows what `span` and `origin` mean."""

    span: range
    pairs: Sequence[Pair] = ()
    reasons: Sequence[str | None] = (None,)  # for each pair: why the corpus leaves it out
    languages: Languages = Languages()  # as declared
    origin: Any = None
    key: str | None = None  # if it is not that of its first pair
    other_languages: Sequence[str] = ()  # those it has in place of the wanted ones
    is_unreadable: bool = False

    @classmethod
    def skipped(cls, span: range, reason: str) -> "Entry":
        return cls(span, (), (reason,))

    @classmethod
    def unreadable(cls, span: range, stand_in: Pair | None = None) -> "Entry":
        """A blank pair can stand in for a line, so that results stay in step with lines."""
        pairs = [stand_in] if stand_in else []
        return cls(span, pairs, [None] * len(pairs), is_unreadable=True)

    @property
    def taken(self) -> list[int]:
        """The positions of the pairs that are part of the corpus."""
        return [position for position, reason in enumerate(self.reasons) if reason is None]


class Provenance(NamedTuple):
    """Where a target that is yet to be reviewed comes from: in words, and as the memory's pair."""

    note: str
    origin: Pair


class Edit(NamedTuple):
    """What becomes of an entry when its file is written again."""

    output: int | None = 0  # which of the outputs gets it; None drops it
    pairs: Mapping[int, Pair] = {}  # by position: those with a new target, new codes or a new state
    provenances: Mapping[int, Provenance] = {}  # of some of those, for formats with a place for it


def check_length(pair: Pair) -> None:
    if len(pair.source) > MAX_SEGMENT_CHARACTERS or len(pair.target) > MAX_SEGMENT_CHARACTERS:
        limit = f"{MAX_SEGMENT_CHARACTERS:,} characters"
        raise InputError(f"{pair.place}: a segment is longer than the limit of {limit}")


def skip_reason(pair: Pair) -> str | None:
    """Why a segment of a memory or a catalog is no pair, if it is none."""
    check_length(pair)
    if not pair.source.strip():
        return NO_SOURCE
    return None if pair.target.strip() else NO_TARGET


def skip_reason_or_fuzzy(pair: Pair, *, untranslated: bool) -> str | None:
    """For a format whose fuzzy targets are left out, unless the untranslated are asked for."""
    return skip_reason(pair) or (FUZZY if pair.state == "fuzzy" and not untranslated else None)
