"""Links between words, as links over their subword pieces.

Words and pieces are matched by counting the bytes that are not space, which both have alike.
"""

from typing import NamedTuple

import numpy as np

from diglot.align.links.arrays import MAX_POSITION, Links, gather_links
from diglot.align.options import Subwords
from diglot.align.subwords import piece_spellings
from diglot.core.arrays import Int64s, offsets_of
from diglot.core.token_store import TokenStore


class Cover(NamedTuple):
    """For each word of some sentences, its first piece in the sentence and its number of pieces."""

    firsts: Int64s
    counts: Int64s
    offsets: Int64s  # of each sentence's words


class PieceMap:
    """One side of a text, both as words and as pieces."""

    def __init__(self, words: TokenStore, pieces: TokenStore, subwords: Subwords) -> None:
        self._words, self._pieces = words, pieces
        solid_words = ("".join(word.split()).encode() for word in words.vocabulary.words)
        solid_pieces = (
            one.replace(b" ", b"") for one in piece_spellings(pieces.vocabulary, subwords)
        )
        self._word_sizes = np.fromiter(map(len, solid_words), np.int64)
        self._piece_sizes = np.fromiter(map(len, solid_pieces), np.int64)

    def cover(self, start: int, stop: int) -> Cover:
        words, pieces = self._words.window(start, stop), self._pieces.window(start, stop)
        word_bounds = offsets_of(self._word_sizes[words.ids])
        bounds = offsets_of(self._piece_sizes[pieces.ids])
        ends = np.maximum(bounds[1:], bounds[:-1] + 1)  # a lone "▁" goes with the word after it
        line_starts = np.repeat(pieces.offsets[:-1], np.diff(words.offsets))
        firsts = np.maximum(np.searchsorted(ends, word_bounds[:-1], "right"), line_starts)
        stops = np.searchsorted(bounds[:-1], word_bounds[1:])
        return Cover(firsts - line_starts, stops - firsts, words.offsets)


def over_pieces(links: Links, source: Cover, target: Cover) -> tuple[Links, Int64s, Int64s]:
    """Each piece of a word, linked to each piece of the other.

    Also the word links that give them, and where those of each new link start: a piece may hold
    several words.
    """
    owners = links.owners()
    i = source.offsets[owners] + (links.keys >> 16)
    j = target.offsets[owners] + (links.keys & MAX_POSITION)
    sizes = source.counts[i] * target.counts[j]
    origins = np.repeat(np.arange(len(sizes)), sizes)
    cells = np.arange(len(origins)) - offsets_of(sizes)[origins]
    down, across = np.divmod(cells, target.counts[j][origins])
    corners = owners << 32 | source.firsts[i] << 16 | target.firsts[j]
    keys = corners[origins] + (down << 16 | across)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    distinct = keys[order[starts]]
    return gather_links(links.pairs, distinct >> 32, distinct & 0xFFFFFFFF), origins[order], starts
