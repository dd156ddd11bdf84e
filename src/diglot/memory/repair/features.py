"""What the network is told of an edit. No feature names a word, so it serves any language."""

import math
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Float64s, Int32s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.index import ABSENT, Index, find_word, int64
from diglot.lm.packed import float_at, number_at
from diglot.lm.search.lists import uniform_share
from diglot.memory.repair.drafts import (
    FILL,
    HIGH,
    HOLE_START,
    HOLE_STOP,
    IS_STALE,
    LOW,
    NEW,
    NONE,
    STALE_PERCENT,
    WORD,
)
from diglot.memory.repair.edits import NEED, QUERY_TRAITS, Fills, hole_distance
from diglot.memory.repair.phrases import FILL_TRAITS
from diglot.memory.repair.words import IS_LITERAL, RARITY, UNSEARCHED, WORD_TRAITS, WordTable

_PIECE_TRAITS = *WORD_TRAITS, "stale", "stale support", "unlinked", "half stale", "brought in"
_GROUPS = (
    *([f"{part}: {name}" for name in _PIECE_TRAITS] for part in ("removed", "left", "right")),
    [f"added: {name}" for name in WORD_TRAITS],
    [f"new: {name}" for name in QUERY_TRAITS],
    FILL_TRAITS,
    (
        "literals set right", "copies set right", "words kept", "stems kept", "added elsewhere",
        "added beside",
    ),
    ("support of the added", "least support of the added", "need met", "need met before"),
    (
        "gain by trigrams", "gain by bigrams", "fit on the left", "fit on the right",
        "old fit on the left", "old fit on the right",
        "as matched on the left", "as matched on the right",
        "old as matched on the left", "old as matched on the right",
    ),
    (
        "follows the word before", "follows the word after", "precedes the word after",
        "precedes the word before", "left is earlier", "right is later", "distance of the hole",
        "size of the hole", "support lost", "old words", "new word before", "new word after",
    ),
    ("need left", "stale left", "length", "excess length"),
)  # fmt: skip
FEATURES = [name for group in _GROUPS for name in group]
_, _LEFT, _RIGHT, _ADDED, _NEW, _FILL, _EXCHANGE, _SUPPORT, _FLUENCY, _PLACE, _DRAFT = (
    FEATURES.index(group[0]) for group in _GROUPS
)
LITERALS_SET_RIGHT = _EXCHANGE
_WIDTH, _STALE, _PIECE = len(FEATURES), len(WORD_TRAITS), len(_PIECE_TRAITS)


class _Edit(NamedTuple):
    start: int  # the site
    end: int
    first: int  # the span of the query
    stop: int
    opening: int  # the fill's words
    closing: int


@kernel
def describe_edits(
    edits: Int32s,
    pieces: Int32s,
    states: Int32s,
    surplus: Int32s,
    fills: Fills,
    table: WordTable,
    index: Index,
) -> Float32s:
    """[edit, FEATURES]"""
    rows = np.zeros((len(edits), _WIDTH), np.float32)
    own, copies = np.zeros((len(pieces), _PIECE), np.float32), np.zeros(len(surplus), np.int32)
    met = np.zeros(len(states), np.float32)  # how well a word of the query is translated already
    logs = np.zeros((len(pieces) + 1, 3))  # of the pieces before, by trigram, bigram and unigram
    uniform, stale, need_left, need = uniform_share(index), 0, 0.0, 0.0
    for at in range(len(pieces)):
        word, is_stale = int64(pieces[at, WORD]), pieces[at, IS_STALE]
        for trait in range(_STALE):
            own[at, trait] = table.traits[word, trait]
        own[at, _STALE] = is_stale
        own[at, _STALE + 1] = math.sqrt(pieces[at, STALE_PERCENT] / 100)
        own[at, _STALE + 2] = pieces[at, LOW] == NONE and not is_stale
        own[at, _STALE + 3] = pieces[at, LOW] != NONE and is_stale
        own[at, _STALE + 4] = pieces[at, FILL] != NONE
        copies[word] += 1
        stale += is_stale
        if at:
            older, last = int64(pieces[max(at - 2, 0), WORD]), int64(pieces[at - 1, WORD])
            for order, chance in enumerate(_chances(index, table, uniform, older, last, word)):
                logs[at + 1, order] = logs[at, order] + math.log(chance)
        for position in range(len(states) if is_stale or pieces[at, LOW] == NONE else 0):
            met[position] = max(met[position], table.shares[word, position])
    for position in range(len(states)):
        need += fills.query[position, NEED]
        need_left += fills.query[position, NEED] * (states[position] == NEW)

    length, excess = math.log(len(pieces)), math.log(len(pieces) / (need + 2))
    for number in range(len(edits)):
        row, fill = rows[number], edits[number, 0]
        edit = _Edit(
            int64(edits[number, 1]),
            int64(edits[number, 2]),
            int64(fills.spans[fill, 0]),
            int64(fills.spans[fill, 1]),
            int64(fills.starts[fill]),
            int64(fills.starts[fill + 1]),
        )
        for trait in range(_PIECE):
            row[_LEFT + trait], row[_RIGHT + trait] = (
                own[edit.start - 1, trait],
                own[edit.end, trait],
            )
        for at in range(edit.start, edit.end):
            for trait in range(_PIECE):
                row[trait] += own[at, trait]
        for trait in range(fills.traits.shape[1]):
            row[_FILL + trait] = fills.traits[fill, trait]
        _describe_exchange(row, edit, pieces, fills.words, table, surplus, copies)
        _describe_support(row, edit, states, fills, table, met)
        _describe_fluency(row, edit, pieces, fills.words, table, index, uniform, logs)
        _describe_place(row, edit, pieces, states, table.shares)
        row[_DRAFT] = math.sqrt(max(need_left - row[_NEW + NEED], 0.0))
        row[_DRAFT + 1] = math.sqrt(stale - row[_STALE])
        row[_DRAFT + 2], row[_DRAFT + 3] = length, excess
    return rows


@bare_kernel
def _describe_exchange(
    row: Float32s,
    edit: _Edit,
    pieces: Int32s,
    words: Int32s,
    table: WordTable,
    surplus: Int32s,
    copies: Int32s,
) -> None:
    """The words that go and come. `surplus` and `copies` are changed, and changed back."""
    traits, stems = table.traits, table.stems
    left, right = stems[pieces[edit.start - 1, WORD]], stems[pieces[edit.end, WORD]]
    for at in range(edit.start, edit.end):
        word, is_kept, has_stem = pieces[at, WORD], False, False
        for added in range(edit.opening, edit.closing):
            is_kept |= words[added] == word
            has_stem |= stems[words[added]] == stems[word]
        row[_EXCHANGE] += traits[word, IS_LITERAL] * (1 if surplus[word] > 0 else -1)
        row[_EXCHANGE + 1] += surplus[word] > 0
        row[_EXCHANGE + 2] += is_kept
        row[_EXCHANGE + 3] += has_stem and not is_kept
        surplus[word] -= 1
        copies[word] -= 1
    for added in range(edit.opening, edit.closing):
        word = words[added]
        for trait in range(_STALE):
            row[_ADDED + trait] += traits[word, trait]
        row[_EXCHANGE] += traits[word, IS_LITERAL] * (1 if surplus[word] < 0 else -1)
        row[_EXCHANGE + 1] += surplus[word] < 0
        row[_EXCHANGE + 4] += traits[word, RARITY] * (copies[word] > 0)
        row[_EXCHANGE + 5] += (stems[word] == left) | (stems[word] == right)
        surplus[word] += 1
    for at in range(edit.start, edit.end):
        surplus[pieces[at, WORD]] += 1
        copies[pieces[at, WORD]] += 1
    for added in range(edit.opening, edit.closing):
        surplus[words[added]] -= 1


@bare_kernel
def _describe_support(
    row: Float32s, edit: _Edit, states: Int32s, fills: Fills, table: WordTable, met: Float32s
) -> None:
    """What the lexicon says of the fill and its span."""
    row[_SUPPORT + 1] = 1
    for added in range(edit.opening, edit.closing):
        best = 0.0
        for position in range(edit.first, edit.stop):
            best = max(best, table.shares[fills.words[added], position])
        row[_SUPPORT] += math.sqrt(best)
        row[_SUPPORT + 1] = min(row[_SUPPORT + 1], math.sqrt(best))
    for position in range(edit.first, edit.stop):
        if states[position] == NEW:
            for trait in range(fills.query.shape[1]):
                row[_NEW + trait] += fills.query[position, trait]
            best = 0.0
            for added in range(edit.opening, edit.closing):
                best = max(best, table.shares[fills.words[added], position])
            row[_SUPPORT + 2] += math.sqrt(best)
            row[_SUPPORT + 3] += math.sqrt(met[position])


@bare_kernel
def _describe_fluency(
    row: Float32s,
    edit: _Edit,
    pieces: Int32s,
    words: Int32s,
    table: WordTable,
    index: Index,
    uniform: float,
    logs: Float64s,
) -> None:
    """How the two seams read, to the n-grams and beside the match."""
    start, end, size = edit.start, edit.end, edit.closing - edit.opening
    older, last = int64(pieces[max(start - 2, 0), WORD]), int64(pieces[start - 1, WORD])
    by_trigrams = by_bigrams = 1.0
    following = min(end + 2, len(pieces))
    for step in range(size + following - end):
        word = int64(words[edit.opening + step] if step < size else pieces[end + step - size, WORD])
        trigram, bigram, unigram = _chances(index, table, uniform, older, last, word)
        by_trigrams, by_bigrams = by_trigrams * trigram, by_bigrams * bigram
        for side, seam in enumerate((0, size)):
            if step == seam:
                row[_FLUENCY + 2 + side] = math.log(trigram / unigram)
                row[_FLUENCY + 6 + side] = table.matched_pairs[last, word]
        older, last = last, word
    row[_FLUENCY] = math.log(by_trigrams) - logs[following, 0] + logs[start, 0]
    row[_FLUENCY + 1] = math.log(by_bigrams) - logs[following, 1] + logs[start, 1]
    for side, at in enumerate((start, end)):
        row[_FLUENCY + 4 + side] = logs[at + 1, 0] - logs[at, 0] - logs[at + 1, 2] + logs[at, 2]
        row[_FLUENCY + 8 + side] = table.matched_pairs[pieces[at - 1, WORD], pieces[at, WORD]]


@bare_kernel
def _describe_place(
    row: Float32s, edit: _Edit, pieces: Int32s, states: Int32s, shares: Float32s
) -> None:
    """Where the site lies, as the query sees it."""
    start, end, first, stop, _, _ = edit
    for at in range(start, end):
        word, low, high = pieces[at, WORD], pieces[at, LOW], pieces[at, HIGH]
        if pieces[at, IS_STALE]:
            distance = hole_distance(pieces, at, first, stop) if stop else 0
            size = min(pieces[at, HOLE_STOP] - pieces[at, HOLE_START], 5)
            row[_PLACE + 6] = max(row[_PLACE + 6], distance)
            row[_PLACE + 7] = max(row[_PLACE + 7], size)
        if low != NONE and (low < first or high >= stop):
            row[_PLACE + 8] += math.sqrt(max(shares[word, low], shares[word, high]))
    if stop:
        before, after = start - 1, end  # the nearest pieces that translate a word of the query
        while pieces[before, LOW] == NONE:
            before -= 1
        while pieces[after, LOW] == NONE:
            after += 1
        row[_PLACE] = pieces[before, HIGH] == first - 1
        row[_PLACE + 1] = pieces[before, LOW] == stop
        row[_PLACE + 2] = pieces[after, LOW] == stop
        row[_PLACE + 3] = pieces[after, HIGH] == first - 1
        row[_PLACE + 4] = pieces[before, HIGH] < first
        row[_PLACE + 5] = pieces[after, LOW] >= stop
        row[_PLACE + 9] = stop - first - row[_NEW]
        row[_PLACE + 10] = first > 0 and states[first - 1] == NEW
        row[_PLACE + 11] = stop < len(states) and states[stop] == NEW


@bare_kernel
def _chances(
    index: Index, table: WordTable, uniform: float, older: int, last: int, word: int
) -> tuple[float, float, float]:
    """Of a word, by the two words before it, by one and by none."""
    ids = table.ngram_ids
    unigram = float(float_at(index.alphas, ids[word]) + float_at(index.backoffs, 0) * uniform)
    history, entry = _bigram(index, table, older, last), _bigram(index, table, last, word)
    bigram = unigram * float(float_at(index.backoffs, ids[last] + index.tables[1].context_shift))
    if entry != ABSENT:
        bigram += float(float_at(index.alphas, entry))
    if history == ABSENT:
        return bigram, bigram, unigram
    context = history + index.tables[2].context_shift
    trigram = bigram * float(float_at(index.backoffs, context))
    if entry != ABSENT:
        entry = _follower(index, context, ids[word])
    if entry != ABSENT:
        trigram += float(float_at(index.alphas, entry))
    return trigram, bigram, unigram


@bare_kernel
def _bigram(index: Index, table: WordTable, last: int, word: int) -> int:
    if table.bigrams[last, word] == UNSEARCHED:
        context = table.ngram_ids[last] + index.tables[1].context_shift
        table.bigrams[last, word] = _follower(index, context, table.ngram_ids[word])
    return int64(table.bigrams[last, word])


@bare_kernel
def _follower(index: Index, context: int, word: int) -> int:
    start, stop = number_at(index.starts, context), number_at(index.starts, context + 1)
    return find_word(index.words, start, stop, int64(word))
