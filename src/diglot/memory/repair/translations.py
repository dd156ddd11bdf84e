"""What the memory can make of a source, best first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from diglot.corpus.pairs import Pair
from diglot.memory.completion.completer import Completer
from diglot.memory.matches import ALMOST, Close, closest, find_matches, match_of
from diglot.memory.repair.network import shipped
from diglot.memory.repair.ranking import ranked_drafts
from diglot.memory.repair.search import Search
from diglot.memory.repair.soundness import is_sound
from diglot.memory.repair.writing import Written, write
from diglot.memory.results import Match
from diglot.text.folding import composed
from diglot.text.messages.message import Span

LONGEST_SOURCE = 200  # tokens; the matches of a longer one are left as they are

CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class Translation:
    """A match's target, repaired where that is safe. `changed_spans` are what is new in `text`."""

    text: str
    similarity: float
    changed_spans: tuple[Span, ...]
    match: Match


def translations(completer: Completer, source: str, least: float) -> Iterator[Translation]:
    """Exact matches as they are, and then near ones, by the word edits that they seem to need."""
    stores, rules = completer.reader.stores, completer.habits.rules
    words = list(map(rules.fold, rules.split(source)))
    found = closest(stores, words, CANDIDATES, least, weighed=True)
    if found and found[0].similarity == 1:
        for match in find_matches(stores, source, CANDIDATES, 1):
            yield Translation(match.pair.target, 1.0, (), match)
    near = near_matches(found, source, least)
    if len(words) > LONGEST_SOURCE:
        yield from _sound(source, [(close, None) for close in near])
    elif near:
        search = Search(completer, source, near)
        drafts = ranked_drafts(search, shipped())
        yield from _sound(source, [(one.match, partial(write, search, one)) for one in drafts])


def _sound(
    source: str, candidates: list[tuple[Close, Callable[[Pair], Written | None] | None]]
) -> Iterator[Translation]:
    """Each as it is repaired or, if that would break a program, as it was."""
    for close, repair in candidates:
        match = match_of(source, close)
        for written in (repair and repair(match.pair), Written(match.pair.target)):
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
