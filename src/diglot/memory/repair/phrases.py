"""What may fill a hole: the translations that stored pairs give a query's phrases, and copies."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diglot.align.links.arrays import MAX_POSITION, Links
from diglot.core.arrays import Float64s, Int32s, Int64s
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import UNKNOWN, Sentences
from diglot.memory.matches import Close
from diglot.memory.repair.wordings import MAY_BE_OF_KEY, stored_positions
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.messages.message import Span

FILL_TRAITS = (
    "share",
    "share in like sentences",
    "uses",
    "uses of the phrase",
    "likest sentence",
    "takes a word before",
    "takes a word after",
    "translates more",
    "is a copy",
)

_USES = 24  # of a phrase, that are read
_PLACES = 500  # of its rarest word, that are searched for them
_TRANSLATIONS = 4
_LEAST_SHARE = 0.07
_LONGEST_TRANSLATION = 8
_SHARPNESS = 5.0  # of a use's weight, by the share of words that its sentence has with the query
_CONFIRMED_USES = 4  # what a confirmed pair is worth
_SPAN, _PAIR, _START, _STOP, _COUNT, _WEIGHT, _LIKENESS, _SIDE, _SHARED = range(9)
_ALL_USES, _ALL_WEIGHT, _COLUMNS = range(9, 12)


class Donor(NamedTuple):
    store: StoredPairs
    pair: int
    positions: Sequence[int]  # in its translation


class Fill(NamedTuple):
    """Folded words for a span of the query. A copy of the span may have no donor."""

    span: Span
    words: list[str]
    traits: tuple[float, ...]
    donor: Donor | None = None
    is_copy: bool = False


NOTHING = Fill((0, 0), [], (0.0,) * len(FILL_TRAITS))


def find_fills(
    stores: Sequence[StoredPairs],
    match: Close,
    query: list[str],
    spans: list[Span],
    copied: list[Span],
) -> list[Fill]:
    """In order of span. A phrase that was confirmed is translated as it was then."""
    fills: dict[tuple[Span, tuple[str, ...]], Fill] = {}
    settled: set[Span] = set()
    for is_confirmed, store in reversed(list(enumerate(stores))):
        source, target = store.sides
        found = _translate(
            np.array([source.words.ids.get(word, UNKNOWN) for word in query], np.int32),
            np.array(spans, np.int64).reshape(-1, 2),
            np.array([match.number] * (match.store is store), np.int64),
            source.sentences,
            source.places,
            source.owners,
            store.links,
            target.sentences,
        )
        worth = _CONFIRMED_USES if is_confirmed else 1
        own = [_fill(store, query, spans[int(row[_SPAN])], row, worth) for row in found.tolist()]
        own = [fill for fill in own if fill.words and fill.span not in settled]
        for fill in own:
            fills.setdefault((fill.span, tuple(fill.words)), fill)
        settled.update(fill.span for fill in own)
    for span in copied:
        words = query[slice(*span)]
        copy = Fill(span, words, (*NOTHING.traits[1:], 1.0), None, True)
        fills.setdefault((span, tuple(words)), copy)
    return [NOTHING, *sorted(fills.values(), key=lambda fill: fill.span)]


def _fill(store: StoredPairs, query: list[str], span: Span, row: list[float], worth: int) -> Fill:
    _, pair, start, stop, count, weight, likeness, side, shared, uses, all_weight = row
    target, number = store.sides[1], int(pair)
    positions: Sequence[int] = range(int(start), int(stop))
    first, spellings = int(target.sentences.offsets[number]), target.words.words
    ids = target.sentences.ids[first + positions[0] : first + positions[-1] + 1]
    words = [spellings[word] for word in ids.tolist()]
    if not MAY_BE_OF_KEY.isdisjoint(words):
        sentence = target.sentence(number)
        positions = [j for j in stored_positions(store, 1, number, sentence) if j in positions]
        words = [sentence[j] for j in positions]
    is_copy = words == query[span[0] : span[1]]
    traits = (
        count / uses,
        weight / all_weight,
        math.log(count * worth + 1),
        math.log(uses * worth + 1),
        likeness,
        side < 0,
        side > 0,
        shared / count,
        is_copy,
    )
    return Fill(span, words, traits, Donor(store, number, positions), is_copy)


@kernel
def _translate(
    query: Int32s,
    spans: Int64s,
    matches: Int64s,
    source: Sentences,
    places: Sentences,
    owners: Int32s,
    links: Links,
    target: Sentences,
) -> Float64s:
    """The commonest translations of each span, in a sample of its uses and in the match."""
    found = np.empty((len(spans) * _TRANSLATIONS, _COLUMNS))
    tallies = np.empty((3 * _USES, _COLUMNS))
    hashes, uses = np.empty(3 * _USES, np.int64), np.empty(_USES, np.int64)
    size = 0
    for span in range(len(spans)):
        first, length = spans[span, 0], spans[span, 1] - spans[span, 0]
        used = _find_uses(query[first : first + length], matches, source, places, owners, uses)
        kinds, all_weight = 0, 0.0
        for use in uses[:used]:
            pair = owners[use]
            opening, closing = source.offsets[pair], source.offsets[pair + 1]
            common = 0
            for place in range(opening, closing):
                is_common = False
                for word in query:
                    is_common |= word == source.ids[place]
                common += is_common
            likeness = min(common, len(query)) / max(closing - opening, len(query))
            weight = math.exp(_SHARPNESS * likeness)
            all_weight += weight
            low, high, shared, before, after = _linked(links, pair, use - opening, length)
            if not low < high <= low + _LONGEST_TRANSLATION:
                continue
            offset = target.offsets[pair]
            after &= offset + high < target.offsets[pair + 1]
            for side in range(-before, after + 1):
                start, stop, key = low + min(side, 0), high + max(side, 0), 0
                for place in range(offset + start, offset + stop):
                    key = key * 1_000_003 + target.ids[place] + 1
                kind = 0
                while kind < kinds and hashes[kind] != key:
                    kind += 1
                if kind == kinds:
                    hashes[kind], kinds = key, kinds + 1
                    for column in range(_COLUMNS):
                        tallies[kind, column] = 0
                if likeness > tallies[kind, _LIKENESS]:
                    tallies[kind, _PAIR], tallies[kind, _LIKENESS] = pair, likeness
                    tallies[kind, _START], tallies[kind, _STOP] = start, stop
                    tallies[kind, _SIDE] = side
                tallies[kind, _COUNT] += 1
                tallies[kind, _WEIGHT] += weight
                tallies[kind, _SHARED] += shared
        for _ in range(_TRANSLATIONS):
            best, most = -1, _LEAST_SHARE
            for kind in range(kinds):
                share = (tallies[kind, _WEIGHT] / all_weight + tallies[kind, _COUNT] / used) / 2
                share /= 1 + abs(tallies[kind, _SIDE]) / 2
                if share > most:
                    best, most = kind, share
            if best < 0:
                break
            for column in range(_COLUMNS):
                found[size, column], tallies[best, column] = tallies[best, column], 0
            found[size, _SPAN], found[size, _ALL_USES] = span, used
            found[size, _ALL_WEIGHT] = all_weight
            size += 1
    return found[:size]


@kernel
def _find_uses(
    phrase: Int32s,
    matches: Int64s,
    source: Sentences,
    places: Sentences,
    owners: Int32s,
    uses: Int64s,
) -> int:
    """Fill `uses` with where the phrase starts, first in the match, and return their number."""
    rarest, count = 0, len(source.ids) + 1
    for at, word in enumerate(phrase):
        own = 0 if word == UNKNOWN else places.offsets[word + 1] - places.offsets[word]
        if own < count:
            rarest, count = at, own
    used = 0
    for turn in range(len(matches) + min(count, _PLACES) if count else 0):
        if turn < len(matches):
            pair = matches[turn]
            start, stop = source.offsets[pair], source.offsets[pair + 1]
        else:  # a prime stride visits each place once, and spreads the first ones over the store
            stride = (turn - len(matches)) * 2_654_435_761 % count
            place = places.ids[places.offsets[phrase[rarest]] + stride]
            start, stop = place - rarest, place - rarest + 1
        for place in range(max(start, 0), min(stop, len(source.ids) - len(phrase) + 1)):
            is_use = True
            for at, word in enumerate(phrase):
                is_use &= source.ids[place + at] == word
            if is_use and owners[place] == owners[place + len(phrase) - 1]:
                for earlier in range(used):
                    is_use &= uses[earlier] != place
                uses[used] = place
                used += is_use
                if used == len(uses):
                    return used
    return used


@kernel
def _linked(links: Links, pair: int, first: int, length: int) -> tuple[int, int, int, int, int]:
    """The target span of a source span, which is empty if other words' translations break it.

    Also whether one of its words translates more, and whether the words beside it have no link.
    """
    low, high, own = MAX_POSITION, 0, 0
    for link in range(links.offsets[pair], links.offsets[pair + 1]):
        if first <= links.keys[link] >> 16 < first + length:
            j = links.keys[link] & MAX_POSITION
            low, high, own = min(low, j), max(high, j + 1), own | 1 << (j & 31)
    shared, before, after = 0, int(low > 0), 1
    for link in range(links.offsets[pair], links.offsets[pair + 1]):
        if not first <= links.keys[link] >> 16 < first + length:
            j = links.keys[link] & MAX_POSITION
            before, after = before & (j != low - 1), after & (j != high)
            if low <= j < high:
                if not own >> (j & 31) & 1:
                    return 0, 0, 0, 0, 0
                shared = 1
    return low, high, shared, before, after
