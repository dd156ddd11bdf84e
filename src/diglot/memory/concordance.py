"""Every occurrence of a phrase, grouped by the words that are linked to it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from diglot.align.links.arrays import MAX_POSITION, Links
from diglot.core.arrays import Int32s, Int64s
from diglot.core.columns import numbers_of
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Sentences
from diglot.memory.results import Concordance, Hit, HitGroup, Side
from diglot.memory.stored_pairs import StoredPairs, StoredSide
from diglot.text.folding import composed
from diglot.text.scripts import UNSPACED
from diglot.text.tokenizer import Token
from diglot.text.word_rules import WordRules

_GAP = -1  # stands for words in between that translate something else
_SIDES: tuple[Side, Side] = ("source", "target")
_NAMING_HITS = 20  # whose commonest spelling names a group


class _Place(NamedTuple):
    store: int
    pair: int
    first: int  # the phrase's tokens
    stop: int
    positions: list[int]  # the translation's


def concordance(
    stores: Sequence[StoredPairs], phrase: str, sides: Sequence[int], listed: slice, examples: slice
) -> Concordance:
    groups: dict[tuple[int, tuple[str, ...]], list[_Place]] = {}
    for number, store in reversed(list(enumerate(stores))):
        for side in sides:
            for words, place in _places(store, number, side, phrase):
                groups.setdefault((side, words), []).append(place)
    ranked = sorted(groups, key=lambda key: (-len(groups[key]), key))[listed]
    return Concordance(
        sum(map(len, groups.values())),
        [_group(stores, key[0], groups[key], examples) for key in ranked],
    )


def _places(
    store: StoredPairs, number: int, side: int, phrase: str
) -> Iterator[tuple[tuple[str, ...], _Place]]:
    searched, other = store.sides[side], store.sides[1 - side]
    find = _find_letters if UNSPACED.search(phrase) else _find_words
    hits = find(searched, phrase, store.rules)
    positions, ids, bounds = (a.tolist() for a in _linked(hits, store.links, side, other.sentences))
    words = [*other.words.words, ""]  # so that _GAP finds a word too
    for (pair, first, stop), (a, b) in zip(hits.tolist(), pairwise(bounds), strict=True):
        key = tuple([words[word].replace("_", "") for word in ids[a:b]])
        yield key, _Place(number, pair, first, stop, positions[a:b])


def _find_words(searched: StoredSide, phrase: str, rules: WordRules) -> Int64s:
    """Rows of (pair, first token, stop), from the places of the phrase's rarest word."""
    forms = [_forms(searched, rules.fold(word), rules) for word in rules.split(phrase)]
    (ids, offsets), (places, bounds) = searched.sentences, searched.places
    rarest = min(range(len(forms)), key=lambda n: sum(bounds[w + 1] - bounds[w] for w in forms[n]))
    runs = [places[bounds[word] : bounds[word + 1]] for word in forms[rarest]]
    found = np.sort(np.concatenate([np.zeros(0, np.int64), *runs]))
    pairs, starts = searched.owners[found], found - rarest
    fits = (starts >= offsets[pairs]) & (starts + len(forms) <= offsets[pairs + 1])
    pairs, starts = pairs[fits], starts[fits]
    for distance, words in enumerate(forms):
        fits = np.isin(ids[starts + distance], words)
        pairs, starts = pairs[fits], starts[fits]
    firsts = starts - offsets[pairs]
    return np.column_stack([pairs, firsts, firsts + len(forms)])


def _forms(searched: StoredSide, word: str, rules: WordRules) -> list[int]:
    ids = searched.words.ids
    return [ids[form] for form in (word, *rules.marked_forms(word)) if form in ids]


def _find_letters(searched: StoredSide, phrase: str, rules: WordRules) -> Int64s:
    """Without spaces, a phrase alone may break into other words than it does in a sentence."""
    chunks = composed(phrase).split()
    pattern = re.compile(r"\s*".join(map(re.escape, chunks)), re.IGNORECASE)
    has_it = pc.match_substring(searched.texts, max(chunks, key=len), ignore_case=True)
    hits = []
    for pair in numbers_of(pc.indices_nonzero(has_it)).tolist():
        text = searched.texts[pair].as_py()
        is_indexed = searched.sentences.offsets[pair] < searched.sentences.offsets[pair + 1]
        tokens = rules.tokenize(text) if is_indexed else []
        for found in pattern.finditer(text):
            start, end = found.span()
            if inside := [n for n, t in enumerate(tokens) if t.start < end and t.end > start]:
                hits.append((pair, inside[0], inside[-1] + 1))
    return np.array(hits, np.int64).reshape(-1, 3)


@kernel
def _linked(
    hits: Int64s, links: Links, side: int, other: Sentences
) -> tuple[Int32s, Int32s, Int64s]:
    """Each hit's translation, as positions and as words: from its first link to its last."""
    size = 0
    for pair in hits[:, 0]:
        size += other.offsets[pair + 1] - other.offsets[pair]
    positions, ids = np.empty(size, np.int32), np.empty(size, np.int32)
    bounds = np.zeros(len(hits) + 1, np.int64)
    end = 0
    for hit in range(len(hits)):
        pair, first, stop = hits[hit, 0], hits[hit, 1], hits[hit, 2]
        start = other.offsets[pair]
        ties = np.zeros(other.offsets[pair + 1] - start, np.uint8)  # 1: to other words; 2: to ours
        low, high = len(ties), -1
        for key in links.keys[links.offsets[pair] : links.offsets[pair + 1]]:
            own, linked = key >> 16, key & MAX_POSITION
            if side:
                own, linked = linked, own
            ties[linked] = max(ties[linked], 1 + (first <= own < stop))
            if first <= own < stop:
                low, high = min(low, linked), max(high, linked)
        kept, is_broken = low, False
        for position in range(low, high + 1):
            is_broken |= ties[position] == 1
            if ties[position] == 2:
                if is_broken:
                    positions[end] = ids[end] = _GAP
                    end, kept, is_broken = end + 1, position, False
                for inner in range(kept, position + 1):
                    positions[end], ids[end] = inner, other.ids[start + inner]
                    end += 1
                kept = position + 1
        bounds[hit + 1] = end
    return positions[:end], ids[:end], bounds


def _group(
    stores: Sequence[StoredPairs], side: int, places: list[_Place], examples: slice
) -> HitGroup:
    hits: dict[tuple[str, str], Hit] = {}
    names: Counter[str] = Counter()
    rules = stores[0].rules
    for number, place in enumerate(places):
        if number >= _NAMING_HITS:
            if len(hits) >= examples.stop:
                break
            if not stores[place.store].copies[place.pair]:
                continue
        pair = stores[place.store].pair(place.pair)
        texts = (pair.target, pair.source) if side else (pair.source, pair.target)
        own, other = map(rules.tokenize, texts)
        found = own[place.first].start, own[place.stop - 1].end
        ends = place.positions
        linked = (other[ends[0]].start, other[ends[-1]].end) if ends else None
        spans = (linked, found) if side else (found, linked)
        hits.setdefault(texts, Hit(pair, bool(place.store), *spans))
        if number < _NAMING_HITS:
            names[rules.plain(_quote(texts[1], other, place.positions))] += 1
    name = max(names, key=lambda name: ("_" not in name, names[name]))
    return HitGroup(_SIDES[side], name, len(places), list(hits.values())[examples])


def _quote(text: str, tokens: list[Token], positions: list[int]) -> str:
    runs = [list(run) for is_gap, run in groupby(positions, _GAP.__eq__) if not is_gap]
    return " … ".join(text[tokens[run[0]].start : tokens[run[-1]].end] for run in runs)
