"""The features by which repaired matches are ranked."""

import math
from itertools import accumulate, combinations

import numpy as np

from diglot.core.arrays import Float32s, Int32s
from diglot.core.runtime.kernels import kernel
from diglot.lm.scoring import token_probabilities
from diglot.memory.repair.drafts import NEW, NONE, Draft
from diglot.memory.repair.edits import NEED
from diglot.memory.repair.network import Networks, foresee
from diglot.memory.repair.search import LITERAL_GAIN, Search
from diglot.memory.repair.words import IS_LITERAL, WORD_TRAITS

_OWN = (
    "literals amiss", "similarity", "is first", "rank", "copies", "edits", "gain", "least gain",
    "stale", "stale support", "unlinked", "brought in", "need left", "new words left",
    "copies amiss", "longer source", "fluency", "distance from the others",
    "distance from the nearest", "equals", "need met", "unsupported", *WORD_TRAITS,
)  # fmt: skip
FEATURES = (
    *(f"{name}, against the others" for name in _OWN),
    *_OWN[: -len(WORD_TRAITS)],
    "drafts",
    "length",
)
LITERALS_AMISS = FEATURES.index("literals amiss")


def ranked_drafts(search: Search, networks: Networks) -> list[Draft]:
    """Repaired, and best first. If the closest match was confirmed, it stays first."""
    drafts = search.drafts
    for draft in drafts:
        search.repair(draft, networks.edits)
    if len(drafts) == 1:
        return drafts
    rows = describe_drafts(search)
    scores = (foresee(networks.drafts, rows) - LITERAL_GAIN * rows[:, LITERALS_AMISS]).tolist()
    if drafts[0].match.confirmed:
        scores[0] = math.inf
    return [drafts[n] for n in sorted(range(len(drafts)), key=lambda n: -scores[n])]


def describe_drafts(search: Search) -> Float32s:
    """[draft, FEATURES], for two drafts or more."""
    drafts, table, weights = search.drafts, search.table, search.weights
    sentences = [np.array(draft.words, np.int32) for draft in drafts]
    distances = [[0] * len(drafts) for _ in drafts]
    for a, b in combinations(range(len(drafts)), 2):
        distances[a][b] = distances[b][a] = word_edits(sentences[a], sentences[b])
    words, starts = np.concatenate(sentences), [0, *accumulate(map(len, sentences[:-1]))]
    chances = token_probabilities(search.completer.predictor.ngrams.index, table.ngram_ids[words])
    fluencies = np.add.reduceat(np.log(chances), starts).tolist()
    needs = search.arrays.query[:, NEED]
    met = (np.sqrt(np.maximum.reduceat(table.shares[words], starts)) @ needs).tolist()
    unsupported = np.add.reduceat((table.shares.max(axis=1) < 0.01)[words], starts, dtype=int)
    need_of, literals = needs.tolist(), table.traits[:, IS_LITERAL].tolist()
    rows = []
    for rank, draft in enumerate(drafts):
        pieces, own = draft.pieces, distances[rank]
        others = own[:rank] + own[rank + 1 :]
        left = [need for need, state in zip(need_of, draft.states, strict=True) if state == NEW]
        rows.append(
            (
                sum([abs(count) * literals[word] for word, count in draft.surplus.items()]),
                draft.match.similarity,
                rank == 0,
                rank,
                math.log(draft.match.store.copies[draft.match.number]),
                len(draft.gains),
                sum(draft.gains),
                min(draft.gains, default=1),
                sum([piece.is_stale for piece in pieces]),
                sum([piece.stale_percent for piece in pieces]) / 100,
                sum([piece.low == NONE for piece in pieces]),
                sum([piece.fill != NONE for piece in pieces]),
                sum(left),
                len(left),
                sum([count > 0 for count in draft.surplus.values()]),
                draft.source_length - len(need_of),
                fluencies[rank],
                sum([weight * distance for weight, distance in zip(weights, own, strict=True)]),
                min(others),
                others.count(0),
                met[rank],
                unsupported[rank],
            )
        )
    plain = np.array(rows, np.float32)
    every = np.hstack([plain, np.add.reduceat(table.traits[words], starts)])
    whole = np.array([(len(drafts), math.log(len(need_of)))] * len(drafts), np.float32)
    return np.hstack([every - every.mean(axis=0), plain, whole])


@kernel
def word_edits(ours: Int32s, theirs: Int32s) -> int:
    row = np.arange(len(theirs) + 1)
    for word in ours:
        diagonal = row[0]
        row[0] += 1
        for at, other in enumerate(theirs):
            least = min(diagonal + (word != other), min(row[at], row[at + 1]) + 1)
            row[at + 1], diagonal = least, row[at + 1]
    return int(row[-1])
