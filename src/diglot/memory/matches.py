"""The pairs whose source is closest to a query, by a weighted edit distance over tokens."""

from collections.abc import Iterable, Iterator, Sequence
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
from diglot.memory.token_weights import Weights, weight_of
from diglot.text.folding import composed
from diglot.text.messages.message import Span
from diglot.text.tokenizer import Token

ALMOST = 0.99  # the most for any text but the very same
_TIE_BREAK = (
    1e-15  # for each step of precedence; all steps are below any difference of similarities
)


class Close(NamedTuple):
    similarity: float
    confirmed: bool
    store: StoredPairs
    number: int


class _Query(NamedTuple):
    ids: Int32s
    weights: Int32s


def closest(
    stores: Sequence[StoredPairs], words: list[str], k: int, least: float, *, weighed: bool = False
) -> list[Close]:
    """The k closest distinct pairs that share a token with the query.

    Unless they are `weighed`, all tokens count alike, which completion's weights are fitted for.
    Ties go to the later store, then by `precedence`, then to the earlier pair.
    """
    found = []
    own_weights = np.array([weight_of(word) if weighed else 1 for word in words], np.int32)
    for confirmed, store in reversed(list(enumerate(stores))):
        held = store.sides[0]
        weights = held.weights if weighed else held.even_weights
        ids = np.array([held.words.ids.get(word, UNKNOWN) for word in words], np.int32)
        shared = _count_shared(np.sort(ids), held.places, held.owners, weights)
        # Among confirmed pairs the newest counts, however often an older one was confirmed.
        bonus = 0.0 if confirmed else _TIE_BREAK
        query = _Query(ids, own_weights)
        ranked = _rank(query, held.sentences, weights, shared, store.precedence, bonus, k, least)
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
    while len(found := closest(stores, words, wanted, least, weighed=True)) == wanted:
        if found[-1].similarity < 1 and (wanted > k or len(stores) == 1):
            break
        wanted *= 2
    ranked: dict[tuple[str, str], tuple[float, Close, int]] = {}
    for close in found:
        pair = close.store.pair(close.number)
        is_same = composed(pair.source) == composed(source)
        similarity = 1.0 if is_same else min(close.similarity, ALMOST)
        _, first, copies = ranked.get((pair.source, pair.target), (0, close, 0))
        copies += int(close.store.copies[close.number])
        ranked[pair.source, pair.target] = similarity, first, copies
    best = sorted(ranked.values(), key=lambda entry: -entry[0])[:k]
    return [_marked(tokens, *entry) for entry in best if entry[0] >= least]


def match_of(tokens: list[Token], close: Close) -> Match:
    return _marked(tokens, close.similarity, close, int(close.store.copies[close.number]))


def best_similarity(stores: Sequence[StoredPairs], source: str, least: float) -> float:
    """That of the closest pair, before `ALMOST` caps it. It is 0 if none reaches `least`."""
    rules = stores[0].rules
    found = closest(stores, list(map(rules.fold, rules.split(source))), 1, least, weighed=True)
    return found[0].similarity if found else 0


def exact_matches(stores: Sequence[StoredPairs], source: str) -> Iterator[Close]:
    """Every pair with this very source, copies too, since each has its own context and codes.

    Those of later stores come first.
    """
    rules, text = stores[0].rules, composed(source)
    words = list(map(rules.fold, rules.split(source)))
    for confirmed, store in reversed(list(enumerate(stores))):
        held = store.sides[0]
        ids = [held.words.ids.get(word, UNKNOWN) for word in words]
        if not ids or UNKNOWN in ids:
            continue
        places, starts = held.places
        rarest = min(ids, key=lambda word: int(starts[word + 1] - starts[word]))
        own = places[starts[rarest] : starts[rarest + 1]]
        owners, offsets = held.owners[own], held.sentences.offsets
        is_alike = offsets[owners + 1] - offsets[owners] == len(ids)
        is_alike &= own - offsets[owners] == ids.index(rarest)
        for number in owners[is_alike].tolist():
            if composed(store.text(0, number)) == text:
                yield Close(1.0, bool(confirmed), store, number)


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
def _count_shared(
    sorted_query: Int32s, places: Sentences, owners: Int32s, weights: Weights
) -> Int32s:
    """The weight of the query's tokens that each pair has, in any order."""
    shared = np.zeros(len(weights.sentences), np.int32)
    repeats = 0
    for number, word in enumerate(sorted_query):
        repeats += 1
        if number + 1 < len(sorted_query) and sorted_query[number + 1] == word:
            continue
        if word != UNKNOWN:
            last, run, weight = -1, 0, weights.words[word]
            for place in places.ids[places.offsets[word] : places.offsets[word + 1]]:
                pair = owners[place]
                run = run * (pair == last) + 1
                shared[pair] += weight * (run <= repeats)
                last = pair
        repeats = 0
    return shared


@kernel
def _rank(
    query: _Query,
    sentences: Sentences,
    weights: Weights,
    shared: Int32s,
    precedence: Int32s,
    bonus: float,
    k: int,
    least: float,
) -> list[tuple[int, float]]:
    """The shared words bound a pair's similarity, so few distances are worked out."""
    best, row = np.empty((k, 2), np.int64), np.empty(len(query.ids) + 1, np.int64)
    kept, bar, own = int64(0), least, int64(0)
    for weight in query.weights:
        own += weight
    for pair in range(len(shared)):
        if shared[pair] < max(bar * own - 1e-6, 1) or not precedence[pair]:
            continue
        longer = max(weights.sentences[pair], own)
        if shared[pair] / longer + bonus * precedence[pair] >= bar:
            start, stop = sentences.offsets[pair], sentences.offsets[pair + 1]
            distance = _distance(query, sentences.ids, weights.words, start, stop, row)
            similarity = max(longer - distance, 0) / longer
            if similarity >= least:
                kept = offer(best, kept, similarity + bonus * precedence[pair], pair)
                bar = worst_score(best) if kept == k else least
    return drain(best, kept)


@bare_kernel
def _distance(
    query: _Query, ids: Int32s, weights: Int32s, start: int, stop: int, row: Int64s
) -> int:
    """To add or drop a token costs its weight, and to replace it the greater of the two."""
    left = row[0] = 0
    for i in range(len(query.ids)):
        left = row[i + 1] = left + query.weights[i]
    for place in range(start, stop):
        word, diagonal = ids[place], row[0]
        weight = weights[word]
        left = row[0] = diagonal + weight
        for i in range(len(query.ids)):
            above, own = row[i + 1], query.weights[i]
            replaced = diagonal + max(own, weight) * (query.ids[i] != word)
            left = min(min(replaced, above + weight), left + own)
            row[i + 1], diagonal = left, above
    return left
