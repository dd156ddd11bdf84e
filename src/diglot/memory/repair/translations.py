"""What the memory can make of a source, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

from diglot.memory.completion.completer import Completer
from diglot.memory.matches import ALMOST, Close, closest, find_matches, match_of
from diglot.memory.repair.network import shipped
from diglot.memory.repair.search import Search
from diglot.memory.repair.soundness import is_sound
from diglot.memory.repair.wordings import Wording
from diglot.memory.repair.writing import Written, write
from diglot.memory.results import Match
from diglot.text.folding import composed
from diglot.text.messages.message import Span

LONGEST_SOURCE = 200  # tokens; the matches of a longer one are left as they are

_CANDIDATES = 3


@dataclass(frozen=True, slots=True)
class Translation:
    """A match's target, repaired where that is safe. `changed_spans` are what is new in `text`."""

    text: str
    similarity: float
    changed_spans: tuple[Span, ...]
    match: Match


def translations(completer: Completer, source: str, least: float) -> Iterator[Translation]:
    """The closest first. Each is repaired or, if that would break a program, as it was."""
    stores, rules = completer.reader.stores, completer.habits.rules
    query = Wording(source, rules)
    words = list(map(rules.fold, query.written))
    found = closest(stores, words, _CANDIDATES, least, weighed=True)
    if found and found[0].similarity == 1:
        for match in find_matches(stores, source, _CANDIDATES, 1):
            yield Translation(match.pair.target, 1.0, (), match)
    for close in near_matches(found, source, least):
        match, repaired = match_of(query.tokens, close), None
        if len(words) <= LONGEST_SOURCE:
            search = Search(completer, query, close)
            search.repair(shipped())
            repaired = write(search, match.pair)
        for written in (repaired, Written(match.pair.target)):
            if written and is_sound(source, written.text, match.pair):
                yield Translation(written.text, match.similarity, written.changed_spans, match)
                break


def near_matches(found: list[Close], source: str, least: float) -> list[Close]:
    """Less the exact ones. Of those with one source, a confirmed one overrules the older ones."""
    near, overruled = [], {composed(source)}
    for close in found:
        text = composed(close.store.text(0, close.number))
        if text not in overruled and least <= ALMOST:
            near.append(close._replace(similarity=min(close.similarity, ALMOST)))
        if close.confirmed:
            overruled.add(text)
    return near
