"""What the memory can make of a source, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

from diglot.memory.completion.completer import Completer
from diglot.memory.matches import find_matches
from diglot.memory.results import Match
from diglot.text.messages.message import Span

_CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class Translation:
    """A match's target, repaired where that is safe. `changed_spans` are what is new in `text`."""

    text: str
    similarity: float
    changed_spans: tuple[Span, ...]
    match: Match


def translations(completer: Completer, source: str, least: float) -> Iterator[Translation]:
    for match in find_matches(completer.reader.stores, source, _CANDIDATES, least):
        yield Translation(match.pair.target, match.similarity, (), match)
