"""The pairs whose source is closest to a query, by edit distance over words."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.tokens import UNKNOWN, Sentences
from diglot.lm.index import int64
from diglot.lm.search.heap import drain, offer, worst_score
from diglot.memory.results import Match
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.folding import composed
from diglot.text.messages.message import Span
from diglot.text.tokenizer import Token

_ALMOST = 0.99  # the same words, in another case or with other spaces
_TIE_BREAK = (
    1e-15  # for each step of precedence; all steps are below any difference of similarities
)


class Close(NamedTuple):
    similarity: float
    confirmed: bool
    store: StoredPairs
    number: int


def closest(stores: Sequence[StoredPairs], words: list[str], k: int, least: float) -> list[Close]:
    """The k closest distinct pairs that share a word with the query.

    Ties go to the later store, then by `precedence`, then to the earlier pair.
    """
    found = []
    for confirmed, store in reversed(list(enumerate(stores))):
        held = store.sides[0]
        query = np.array([held.words.ids.get(word, UNKNOWN) for word in words], np.int32)
        shared = _count_shared(np.sort(query), held.places, held.owners, len(store))
        # Among confirmed pairs the newest counts, however often an older one was confirmed.
        bonus = 0.0 if confirmed else _TIE_BREAK
        ranked = _rank(query, held.sentences, shared, store.precedence, bonus, k, least)
        for number, score in ranked:
            similarity = round(score - bonus * int(store.precedence[number]), 12)
            found.append(Close(similarity, bool(confirmed), store, number))
    return sorted(found, key=lambda close: -close.similarity)[:k]


def find_matches(stores: Sequence[StoredPairs], source: str, k: int, least: float) -> list[Match]:
    rules = stores[0].rules
    tokens = rules.tokenize(source)
    words = [rules.fold(token.text) for token in tokens]
    wanted = k
    # The very same text may be anywhere among the pairs with the same words.
    while len(found := closest(stores, words, wanted, least)) == wanted:
        if found[-1].similarity <= _ALMOST and wanted > k:
            break
        wanted *= 2
    ranked: dict[tuple[str, str], tuple[float, Close, int]] = {}
    for close in found:
        pair = close.store.pair(close.number)
        is_same = composed(pair.source) == composed(source)
        similarity = 1.0 if is_same else min(close.similarity, _ALMOST)
        _, first, copies = ranked.get((pair.source, pair.target), (0, close, 0))
        copies += int(close.store.copies[close.number])
        ranked[pair.source, pair.target] = similarity, first, copies
    best = sorted(ranked.values(), key=lambda entry: -entry[0])[:k]
    return [_marked(tokens, *entry) for entry in best if entry[0] >= least]


def _marked(query: list[Token], similarity: float, close: Close, copies: int) -> Match:
    pair = close.store.pair(close.number)
    tokenize = close.store.rules.tokenize
    source = tokenize(pair.source)
    ours, theirs = ([composed(token.text) for token in tokens] for tokens in (query, source))
    added: set[int] = set()
    dropped: set[int] = set()
    for kind, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if kind != "equal":
            added.update(range(a, b))
            dropped.update(range(c, d))
    stale = {j for i, j in close.store.links.of_pair(close.number) if i in dropped}
    spans = map(spans_of, (query, source, tokenize(pair.target)), (added, dropped, stale))
    return Match(pair, similarity, copies, close.confirmed, *spans)


def spans_of(tokens: Sequence[Token], positions: Iterable[int]) -> tuple[Span, ...]:
    """One span for each run of neighbouring tokens."""
    spans: list[Span] = []
    last = -2
    for position in sorted(positions):
        _, start, end = tokens[position]
        spans.append((spans.pop()[0] if position == last + 1 else start, end))
        last = position
    return tuple(spans)


@kernel
def _count_shared(sorted_query: Int32s, places: Sentences, owners: Int32s, pairs: int) -> Int32s:
    """How many of the query's tokens each pair has, in any order."""
    shared = np.zeros(pairs, np.int32)
    repeats = 0
    for number, word in enumerate(sorted_query):
        repeats += 1
        if number + 1 < len(sorted_query) and sorted_query[number + 1] == word:
            continue
        if word != UNKNOWN:
            last, run = -1, 0
            for place in places.ids[places.offsets[word] : places.offsets[word + 1]]:
                pair = owners[place]
                run = run * (pair == last) + 1
                shared[pair] += run <= repeats
                last = pair
        repeats = 0
    return shared


@kernel
def _rank(
    query: Int32s,
    sentences: Sentences,
    shared: Int32s,
    precedence: Int32s,
    bonus: float,
    k: int,
    least: float,
) -> list[tuple[int, float]]:
    """The shared words bound a pair's similarity, so few distances are worked out."""
    best, row = np.empty((k, 2), np.int64), np.empty(len(query) + 1, np.int64)
    kept, bar = int64(0), least
    for pair in range(len(shared)):
        if shared[pair] < max(bar * len(query) - 1e-6, 1) or not precedence[pair]:
            continue
        start, stop = sentences.offsets[pair], sentences.offsets[pair + 1]
        longer = max(stop - start, len(query))
        if shared[pair] / longer + bonus * precedence[pair] >= bar:
            similarity = (longer - _distance(query, sentences.ids, start, stop, row)) / longer
            if similarity >= least:
                kept = offer(best, kept, similarity + bonus * precedence[pair], pair)
                bar = worst_score(best) if kept == k else least
    return drain(best, kept)


@bare_kernel
def _distance(query: Int32s, ids: Int32s, start: int, stop: int, row: Int64s) -> int:
    for i in range(len(row)):
        row[i] = i
    left = len(query)
    for place in range(start, stop):
        diagonal = row[0]
        left = row[0] = diagonal + 1
        for i in range(len(query)):
            above = row[i + 1]
            left = min(diagonal + (query[i] != ids[place]), min(above, left) + 1)
            row[i + 1], diagonal = left, above
    return left
