"""What a `TranslationModel` answers, and the limits on what it is asked."""

from dataclasses import dataclass
from operator import index as as_integer
from typing import TYPE_CHECKING, Literal, TypeAlias

from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.text.messages.message import Span

if TYPE_CHECKING:
    from diglot.corpus.pairs import Pair

MAX_CHARACTERS = 10_000
MAX_K = 1000

_LEAST_CONFIDENT = 0.05

Side: TypeAlias = Literal["source", "target"]
SearchSide: TypeAlias = Literal["source", "target", "both"]


@dataclass(frozen=True, slots=True)
class Suggestion:
    """To accept it, replace what was typed with `typed[:start] + text`.

    `text` is `word`, after a space if one is missing. `source_spans` are what it translates.
    """

    word: str
    score: float
    start: int
    text: str
    source_spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Suggestions:
    """All that an editor needs after a keystroke.

    `confident`: the best one is likely, and likelier than the sentence's end, so worth showing in
    the text. `gaps`, after an accepted word: what goes before a character that is typed next. One
    that is not listed has the gap of "".
    """

    suggestions: list[Suggestion]
    continuation: Suggestion | None
    confident: bool
    gaps: dict[str, str] | None


def is_confident(best: float, ending: float, everything: float) -> bool:
    """From the chances of the best word, of the sentence's end, and of all that fits the text."""
    return best > ending and best >= _LEAST_CONFIDENT * everything


@dataclass(frozen=True, slots=True)
class Match:
    """A pair whose source is close to a query.

    `query_spans` and `source_spans` are where the two differ. `target_spans` translate the latter.
    """

    pair: "Pair"
    similarity: float
    copies: int
    confirmed: bool
    query_spans: tuple[Span, ...]
    source_spans: tuple[Span, ...]
    target_spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Hit:
    """A phrase and its translation in one pair. A span is None if no word is linked."""

    pair: "Pair"
    confirmed: bool
    source_span: Span | None
    target_span: Span | None


@dataclass(frozen=True, slots=True)
class HitGroup:
    """The hits on one `side` that share a translation, which is "" if no word is linked."""

    side: Side
    translation: str
    count: int
    examples: list[Hit]


@dataclass(frozen=True, slots=True)
class Concordance:
    """`hits` counts every occurrence, also those of groups that are not listed."""

    hits: int
    groups: list[HitGroup]

    def __repr__(self) -> str:
        groups = "".join(f"; {group.translation!r} {group.count:,}" for group in self.groups)
        return f"<Concordance: {counted(self.hits, 'hit')}{groups}>"

    def _repr_html_(self) -> str:
        from diglot.core.pages import render

        unlisted = self.hits - sum(group.count for group in self.groups)
        more = f", of which {unlisted:,} in rarer translations" if unlisted else ""
        summary = counted(self.hits, "hit") + more
        return render("memory/templates/concordance.html", summary=summary, groups=self.groups)


def check_text(name: str, text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"the {name} must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the {name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"the {name} is not valid Unicode at character {error.start}") from error


def check_count(name: str, count: int, least: int = 1) -> int:
    if not least <= count <= MAX_K:
        raise InputError(f"{name} must be from {least} to {MAX_K:,}, not {count}")
    return as_integer(count)


def check_share(name: str, share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(f"the {name} must be from 0 to 1, not {share}")


def percent(similarity: float) -> int:
    """Rounded down, so that only an exact match is 100."""
    return int(round(similarity * 100, 6))
