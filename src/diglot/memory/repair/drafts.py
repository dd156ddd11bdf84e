"""A match's translation while it is being repaired: what each word stands for, and what is due."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from diglot.memory.completion.evidence import Row
from diglot.memory.matches import Close
from diglot.memory.repair.numbering import unnumbered
from diglot.memory.repair.wordings import stored_positions
from diglot.memory.repair.words import Words
from diglot.text.folding import is_markup

NONE = -100  # as a position
SETTLED, TOUCHED, NEW = range(3)  # a word of the query; a touched one is beside a dropped one

_LIKELY, _UNLIKELY = 0.15, 0.03  # shares of a word's links


class Piece(NamedTuple):
    """A word of a draft. Positions are the query's, except for `origin`."""

    word: int
    low: int = NONE  # the first and the last word that it translates
    high: int = NONE
    is_stale: int = 0  # it translates a word that the query lacks
    hole_start: int = NONE  # what the query has in that word's place
    hole_stop: int = NONE
    stale_percent: int = 0  # how often it translates such a word
    fill: int = NONE  # what brought it in, if it is not the match's own
    origin: int = NONE  # its place in the match's translation, or in that fill


WORD, LOW, HIGH, IS_STALE, HOLE_START, HOLE_STOP, STALE_PERCENT, FILL, _ = range(len(Piece._fields))


@dataclass
class Draft:
    """`pieces` begin and end with the marks of a sentence's start and end."""

    pieces: list[Piece]
    states: list[int]  # of the query's words
    surplus: Counter[int]  # the copies of a word that are too many, or too few

    @property
    def words(self) -> list[int]:
        return [piece.word for piece in self.pieces]

    def replace(self, start: int, stop: int, new: list[Piece], covered: range) -> None:
        """Words that stay the same at either end keep their spelling and their spaces."""
        old = self.pieces[start:stop]
        self.surplus.subtract(piece.word for piece in old)
        self.surplus.update(piece.word for piece in new)
        shared = min(len(old), len(new))
        for places in (range(shared), range(-1, -shared - 1, -1)):
            for at in places:
                if not shared or old[at].word != new[at].word:
                    break
                new[at] = new[at]._replace(fill=old[at].fill, origin=old[at].origin)
                shared -= 1
        self.pieces[start:stop] = new
        for position in covered:
            self.states[position] = SETTLED


def start_draft(match: Close, query: list[str], words: Words, row: Callable[[str], Row]) -> Draft:
    store, number = match.store, match.number
    source, written = (side.sentence(number) for side in store.sides)
    source_places = stored_positions(store, 0, number, source)
    target_places = stored_positions(store, 1, number, written)
    target, links = unnumbered(source, written, store.links.of_pair(number))

    states = [SETTLED] * len(query)
    kept: dict[int, int] = {}
    holes: dict[int, tuple[int, int]] = {}
    for same, theirs, ours in _differences([source[i] for i in source_places], query):
        if same:
            kept.update(zip(source_places[theirs.start : theirs.stop], ours, strict=True))
            continue
        holes |= dict.fromkeys(source_places[theirs.start : theirs.stop], (ours.start, ours.stop))
        for position in ours:
            states[position] = NEW
        for position in () if ours else (ours.start - 1, ours.start):
            if 0 <= position < len(query):
                states[position] = max(states[position], TOUCHED)

    linked: list[list[int]] = [[] for _ in target]
    for i, j in _trusted(source, target, links):
        linked[j].append(i)
    rows = {i: row(source[i]) for i in holes}
    pieces = [Piece(words.start, -1, -1)]
    for j in target_places:
        word = target[j]
        own = [kept[i] for i in linked[j] if i in kept]
        dropped = [i for i in linked[j] if i in holes]
        share, likeliest = max(
            ((one[word][0], i) for i, one in rows.items() if word in one), default=(0, 0)
        )
        if not dropped and share > _LIKELY and words.support(word) < _UNLIKELY:
            dropped = [likeliest]  # a link that the aligner missed
        low, high = (min(own), max(own)) if own else (NONE, NONE)
        hole = holes[dropped[0]] if dropped else (NONE, NONE)
        for position in own if dropped else ():
            states[position] = max(states[position], TOUCHED)
        percent = int(100 * share)
        pieces.append(Piece(words.number(word), low, high, bool(dropped), *hole, percent, NONE, j))
    pieces.append(Piece(words.end, len(query), len(query)))

    surplus: Counter[int] = Counter()
    added = [word for word, state in zip(query, states, strict=True) if state == NEW]
    for word in {*added, *(source[i] for i in holes)}:
        if count := min(source.count(word) - query.count(word), target.count(word)):
            surplus[words.number(word)] = count
    return Draft(pieces, states, surplus)


def _differences(source: list[str], query: list[str]) -> Iterator[tuple[bool, range, range]]:
    """Stretches of the two, and whether they are the same. Most pairs differ in one place."""
    shorter = min(len(source), len(query))
    head = next((n for n in range(shorter) if source[n] != query[n]), shorter)
    tail = next((n for n in range(shorter - head) if source[~n] != query[~n]), shorter - head)
    theirs, ours = range(head, len(source) - tail), range(head, len(query) - tail)
    middles = source[head : theirs.stop], query[head : ours.stop]
    yield True, range(head), range(head)
    if not set(middles[0]).isdisjoint(middles[1]):
        for kind, a, b, c, d in SequenceMatcher(None, *middles, autojunk=False).get_opcodes():
            yield kind == "equal", theirs[a:b], ours[c:d]
    elif theirs or ours:
        yield False, theirs, ours
    yield True, range(theirs.stop, len(source)), range(ours.stop, len(query))


def _trusted(
    source: list[str], target: list[str], links: Sequence[tuple[int, int]]
) -> Sequence[tuple[int, int]]:
    """A placeholder or a tag translates its own copy, and nothing else."""
    own = {word for word in target if is_markup(word) and word in source}
    return [
        (i, j)
        for i, j in links
        if source[i] == target[j] or not (source[i] in own or target[j] in own)
    ]
