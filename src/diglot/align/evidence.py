"""What the rest of a corpus says of each word of a pair.

A model vouches for the errors that it was trained on, so a pair's own counts are taken out first.
"""

from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Bitext, Shard
from diglot.align.em.translation import Factors
from diglot.align.grids import Grids, blank_grids, row_width
from diglot.align.model import AlignmentModel, Scorer
from diglot.align.options import FORWARD, REVERSE
from diglot.align.words import Forms
from diglot.core.arrays import Float32s, Int32s, Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.core.runtime.shards import map_shards
from diglot.core.tokens import Sentences

# A pair's share of a count is found again with the final model, not with the one that counted it.
# This much more is taken out, so that no remainder passes for another pair's evidence.
_MARGIN = 0.4


class Evidence(NamedTuple):
    """One number for each token of one side."""

    partners: Int32s  # the position, on the other side, of its likeliest link
    confidences: Float32s  # of that link
    ratios: Float32s  # the largest t(token | word) / u(token) over the other side's words
    mutuals: Float32s  # the largest geometric mean of t(token | word) and t(word | token)


def held_out_evidence(
    model: AlignmentModel, bitext: Bitext, copies: Int64s
) -> tuple[Evidence, Evidence]:
    """`copies` tells how often each pair was in the training text of the model, a `joint` one."""
    scorer = Scorer(model, bitext)
    (lookup,) = scorer.lookups
    unigrams = tuple(
        (np.maximum(Forms(words, side.vocabulary).frequencies, 1) / words.tokens).astype(np.float32)
        for words, side in zip(model.words, bitext.sides, strict=True)
    )

    def weigh(number: int) -> tuple[Evidence, Evidence]:
        shard, weights = bitext.shard(number), copies[slice(*bitext.cuts[number : number + 2])]
        source, target = (_blank_evidence(len(side.ids)) for side in shard)
        cells = len(blank_grids(shard)[REVERSE].cells)
        own = np.zeros(len(lookup.matrices) * cells, np.float32)  # takes no memory until written
        if weights.any():
            posteriors = scorer.posteriors(number, shard, (FORWARD, REVERSE))
            places = (np.empty(one.given.max(), np.int64) for one in posteriors)
            _own_counts(shard, posteriors, lookup.factors, weights, own, *places)
            del posteriors
        grids = lookup.grids(shard, own, _MARGIN)
        _best_mutuals(grids, shard, unigrams, source.mutuals, target.mutuals)
        for way, evidence in ((FORWARD, target), (REVERSE, source)):
            _best_ratios(grids[way], shard[1 - way], evidence.ratios)
            scorer.positions[way].to_posteriors(grids[way], None)
        _best_links(grids[FORWARD], grids[REVERSE], shard.target, target)
        _best_links(grids[REVERSE], grids[FORWARD], shard.source, source)
        return source, target

    parts = [(_blank_evidence(0), _blank_evidence(0))]
    parts += map_shards(weigh, range(bitext.shard_count), bitext.place.threads)
    source, target = (
        Evidence(*map(np.concatenate, zip(*side, strict=True))) for side in zip(*parts, strict=True)
    )
    return source, target


def _blank_evidence(size: int) -> Evidence:
    return Evidence(np.zeros(size, np.int32), *np.zeros((3, size), np.float32))


@kernel
def _own_counts(
    shard: Shard,
    posteriors: tuple[Grids, Grids],
    factors: tuple[Factors, Factors],
    copies: Int64s,
    own: Float32s,
    rows: Int64s,
    columns: Int64s,
) -> None:
    """For each level, a reverse grid of what the cell's pair added to the cell's count."""
    (forward, reverse), levels = posteriors, factors[0].ids.shape[1]
    for pair in range(len(copies)):
        words, other_words = forward.given[pair], reverse.given[pair]
        width, forward_width = row_width(other_words), row_width(words)
        for level in range(levels if copies[pair] else 0):
            _first_places(shard.source, pair, factors[0], level, rows)
            _first_places(shard.target, pair, factors[1], level, columns)
            start = level * len(reverse.cells) + reverse.starts[pair] + 1
            for i in range(words):
                for j in range(other_words):
                    share = forward.cells[forward.starts[pair] + j * forward_width + i + 1]
                    share *= reverse.cells[reverse.starts[pair] + i * width + j + 1]
                    own[start + rows[i] * width + columns[j]] += share * copies[pair]
            for i in range(words - 1, -1, -1):  # backwards, so that the sums are read first
                for j in range(other_words - 1, -1, -1):
                    own[start + i * width + j] = own[start + rows[i] * width + columns[j]]


@bare_kernel
def _first_places(text: Sentences, pair: int, factors: Factors, level: int, places: Int64s) -> None:
    """For each word of a sentence, the position of the first word with the same form."""
    start = text.offsets[pair]
    for word in range(text.offsets[pair + 1] - start):
        form, first = factors.ids[text.ids[start + word], level], 0
        while factors.ids[text.ids[start + first], level] != form:
            first += 1
        places[word] = first


@bare_kernel
def _best_ratios(grids: Grids, emitted: Sentences, ratios: Float32s) -> None:
    for pair in range(len(grids.given)):
        for word in range(grids.emitted[pair]):
            row, best = grids.starts[pair] + word * row_width(grids.given[pair]), np.float32(0)
            for cell in range(row + 1, row + 1 + grids.given[pair]):
                best = max(best, grids.cells[cell])
            ratios[emitted.offsets[pair] + word] = best


@bare_kernel
def _best_mutuals(
    grids: tuple[Grids, Grids],
    shard: Shard,
    unigrams: tuple[Float32s, ...],
    of_source: Float32s,
    of_target: Float32s,
) -> None:
    forward, reverse = grids
    for pair in range(len(forward.given)):
        words, other_words = forward.given[pair], reverse.given[pair]
        width, forward_width = row_width(other_words), row_width(words)
        for i in range(words):
            ours = shard.source.offsets[pair] + i
            for j in range(other_words):
                theirs = shard.target.offsets[pair] + j
                both = forward.cells[forward.starts[pair] + j * forward_width + i + 1]
                both *= reverse.cells[reverse.starts[pair] + i * width + j + 1]
                both *= unigrams[0][shard.source.ids[ours]] * unigrams[1][shard.target.ids[theirs]]
                of_source[ours] = max(of_source[ours], np.sqrt(both))
                of_target[theirs] = max(of_target[theirs], np.sqrt(both))


@bare_kernel
def _best_links(grids: Grids, other: Grids, emitted: Sentences, evidence: Evidence) -> None:
    for pair in range(len(grids.given)):
        width, other_width = row_width(grids.given[pair]), row_width(other.given[pair])
        for word in range(grids.emitted[pair]):
            token = emitted.offsets[pair] + word
            for position in range(grids.given[pair]):
                both = grids.cells[grids.starts[pair] + word * width + position + 1]
                both += other.cells[other.starts[pair] + position * other_width + word + 1]
                if both / 2 > evidence.confidences[token]:
                    evidence.partners[token], evidence.confidences[token] = position, both / 2
