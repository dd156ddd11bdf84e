"""From a repaired draft to text. What was not repaired stays letter for letter."""

from itertools import pairwise
from typing import NamedTuple

from diglot.corpus.pairs import Pair
from diglot.memory.repair.capitals import Capitals
from diglot.memory.repair.drafts import NONE, Piece
from diglot.memory.repair.keys import put_key
from diglot.memory.repair.numbering import renumber
from diglot.memory.repair.search import Search
from diglot.memory.repair.wordings import Wording
from diglot.text.folding import is_markup
from diglot.text.messages.message import Span


class Written(NamedTuple):
    text: str
    changed_spans: tuple[Span, ...] = ()


class _Place(NamedTuple):
    """Where a word is taken from: the match, another stored translation, or the query."""

    home: Wording
    at: int


def write(search: Search, match: Pair) -> Written | None:
    """None if no word is left, or if placeholders are in an order that their syntax forbids."""
    habits, query = search.completer.habits, search.wording
    source, target = (Wording(text, habits.rules) for text in (match.source, match.target))
    pieces, homes = search.draft.pieces[1:-1], {match.target: target}
    places = [_place(search, piece, target, homes) for piece in pieces]
    capitals, words = Capitals(habits, query, source, target), list[str]()
    for piece, place in zip(pieces, places, strict=True):
        folded = search.words.words[piece.word]
        asked = range(max(piece.low, 0), piece.high + 1)
        words.append(folded if is_markup(folded) else capitals.spell(*place, words, asked))
    if not words or not renumber(words, [piece.low for piece in pieces], search.query, match):
        return None

    kept = {at: n for n, (home, at) in enumerate(places) if home is target}
    same = {n for at, n in kept.items() if words[n] in (target.words[at], target.written[at])}
    opening, closing = (target if query.edges == source.edges else query).edges
    gaps = [opening, *_gaps(search, words, places, target), closing]
    put_key(words, gaps, kept, (query, source, target))
    text, spans = "", list[Span]()
    for n, word in enumerate(words):
        text += gaps[n]
        if n not in same:
            start = spans.pop()[0] if n and n - 1 not in same else len(text)
            spans.append((start, len(text) + len(word)))
        text += word
    return Written(text + gaps[-1], tuple(spans))


def _place(search: Search, piece: Piece, target: Wording, homes: dict[str, Wording]) -> _Place:
    if piece.fill == NONE:
        return _Place(target, piece.origin)
    fill = search.fills[piece.fill]
    if not fill.donor:
        return _Place(search.wording, search.wording.positions[fill.span[0] + piece.origin])
    store, pair, positions = fill.donor
    if (text := store.text(1, pair)) not in homes:
        homes[text] = Wording(text, store.rules)
    return _Place(homes[text], positions[piece.origin])


def _gaps(search: Search, words: list[str], places: list[_Place], target: Wording) -> list[str]:
    """Those between the words. Words that were neighbours keep theirs."""
    gaps, before = [], words[0]
    spacing = search.completer.habits.spacing.of_source(search.wording.text, [target.text])
    for n, ((left_home, left), (home, at)) in enumerate(pairwise(places), 1):
        if home is left_home and home.neighbour(left, 1) == at:
            gap = home.gap(left, at)
            gap = " " if _is_layout(gap) and home not in (target, search.wording) else gap
        else:
            olds = [target.gap(left, target.neighbour(left, 1))] if left_home is target else []
            olds += [target.gap(target.neighbour(at, -1), at)] if home is target else []
            gap = next(filter(_is_layout, olds), None) or spacing.gap(
                before, words[n], words[n - 1]
            )
        gaps.append(gap)
        before += gap + words[n]
    return gaps


def _is_layout(gap: str) -> bool:
    """Line breaks and columns belong to a text, whatever words they stand between."""
    return len(gap) > 1 or gap in ("\n", "\t")
