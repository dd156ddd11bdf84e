"""From posteriors to links, with a confidence for each link and a score for each pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diglot.align.grids import Grids, row_width, word_pairs
from diglot.align.links.arrays import MAX_POSITION, Links, gather_links
from diglot.align.options import FORWARD
from diglot.core.arrays import Float32s, Float64s, Int64s
from diglot.core.runtime.kernels import inline_kernel, kernel
from diglot.core.tokens import Sentences

_TIE = 1e-5  # posteriors this close are equal but for rounding


class Decoded(NamedTuple):
    links: Links
    confidences: Float32s  # one a link
    scores: Float32s  # one a pair


def best_links(grids: Grids, way: int, ties_to_last: bool = True) -> Links:
    """Link each emitted word to its likeliest given word, unless NULL is likelier."""
    owners, given, emitted = _best(grids, 1 - _TIE if ties_to_last else 1 + _TIE)
    keys = given << 16 | emitted if way == FORWARD else emitted << 16 | given
    return gather_links(len(grids.given), owners, keys)


def rate_links(links: Links, grids: tuple[Grids, Grids], ways: Sequence[int]) -> Decoded:
    """A link's confidence is its mean posterior in the given directions.

    A pair's score is the mean, over the words of both sides, of the word's best link's confidence.
    """
    forward_weight = (FORWARD in ways) / len(ways)
    given, emitted = grids[0].given, grids[0].emitted
    sizes = len(links.keys), len(given), int((given + emitted).max())
    confidences, scores, best = (np.zeros(size, np.float32) for size in sizes)
    _rate(links, grids, forward_weight, confidences, scores, best)
    return Decoded(links, confidences, scores)


def agreed_links(grids: tuple[Grids, Grids], threshold: float) -> Links:
    """The links whose mean posterior passes the threshold."""
    keys = np.empty(word_pairs(grids[0]) + 1, np.int64)
    offsets = np.zeros(len(grids[0].starts), np.int64)
    _agree(grids, threshold, keys, offsets)
    return Links(keys[: offsets[-1]].copy(), offsets)


@kernel
def _agree(grids: tuple[Grids, Grids], threshold: float, keys: Int64s, offsets: Int64s) -> None:
    forward, reverse = grids
    size, least = np.uintp(0), np.float32(2 * threshold)
    for pair in range(len(forward.given)):
        for i in range(forward.given[pair]):
            for j in range(forward.emitted[pair]):
                keys[size] = i << 16 | j
                size += np.uintp(_cell(forward, pair, j, i) + _cell(reverse, pair, i, j) > least)
        offsets[pair + 1] = size


@kernel
def merge_scores(
    grids: Grids,
    other: Grids,
    emitted: tuple[Sentences, Float64s],
    given: tuple[Sentences, Float64s],
) -> None:
    """Turn `grids` into (t(j | i) + t(i | j)) / (|i - j| + 1). Each side comes with its u."""
    (emitted_text, emitted_unigram), (given_text, given_unigram) = emitted, given
    for pair in range(len(grids.given)):
        for j in range(grids.emitted[pair]):
            row = grids.starts[pair] + j * row_width(grids.given[pair])
            grids.cells[row] = 0
            for i in range(grids.given[pair]):
                one_way = emitted_unigram[emitted_text.ids[emitted_text.offsets[pair] + j]]
                other_way = given_unigram[given_text.ids[given_text.offsets[pair] + i]]
                both = one_way * _cell(grids, pair, j, i) + other_way * _cell(other, pair, i, j)
                grids.cells[row + i + 1] = both / (abs(i - j) + 1)


@inline_kernel
def _cell(grids: Grids, pair: int, emitted: int, given: int) -> np.float32:
    place = grids.starts[pair] + emitted * row_width(grids.given[pair]) + given + 1
    return np.float32(grids.cells[np.uintp(place)])


@kernel
def _best(grids: Grids, margin: float) -> tuple[Int64s, Int64s, Int64s]:
    found = np.empty((3, grids.emitted.sum()), np.int64)
    size = 0
    for pair in range(len(grids.given)):
        for word in range(grids.emitted[pair]):
            best, highest = -1, _cell(grids, pair, word, -1)
            for position in range(grids.given[pair]):
                if _cell(grids, pair, word, position) > highest * margin:
                    best, highest = position, _cell(grids, pair, word, position)
            found[0, size], found[1, size], found[2, size] = pair, best, word
            size += best >= 0
    return found[0, :size], found[1, :size], found[2, :size]


@kernel
def _rate(
    links: Links,
    grids: tuple[Grids, Grids],
    forward_weight: float,
    confidences: Float32s,
    scores: Float32s,
    best: Float32s,
) -> None:
    forward, reverse = grids
    for pair in range(len(scores)):
        for link in range(links.offsets[pair], links.offsets[pair + 1]):
            i, j = links.keys[link] >> 16, links.keys[link] & MAX_POSITION
            confidence = forward_weight * _cell(forward, pair, j, i)
            confidence += (1 - forward_weight) * _cell(reverse, pair, i, j)
            confidences[link] = min(float(confidence), 1.0)
            for word in (i, forward.given[pair] + j):
                best[word] = max(best[word], confidences[link])
        words = forward.given[pair] + forward.emitted[pair]
        for word in range(words):
            scores[pair] += best[word] / words
            best[word] = 0
        scores[pair] = min(scores[pair], 1)
