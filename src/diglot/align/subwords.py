"""Text in subword pieces: the words that they spell, and links between words as links over pieces.

Words and pieces are matched by counting the bytes that are not space, which both have alike.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diglot.align.links.arrays import MAX_POSITION, Links, gather_links
from diglot.align.options import Subwords
from diglot.core.arrays import Int64s, offsets_of
from diglot.core.columns import Column, column_bytes, column_of, matches, take
from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Interned, Vocabulary

_MARKS = {"sentencepiece": "▁", "bpe": "@@$"}
_MANY_PIECES, _FEW_PIECES = 3, 50  # for each word, and in all
_BYTE = re.compile("<0x([0-9A-F]{2})>")
_NO_LETTER = re.compile(r"[^\S ]|[\udc80-\udcff]")


def spelt_text(pieces: Interned, subwords: Subwords) -> Column:
    """The text that each line's pieces stand for."""
    spellings = pa.array(_spellings(pieces.vocabulary, subwords), pa.large_binary())
    text, offsets = column_bytes(take(spellings, pieces.sentences.ids))
    buffers = [None, pa.py_buffer(offsets[pieces.sentences.offsets]), pa.py_buffer(text)]
    lines = pa.Array.from_buffers(pa.large_binary(), len(pieces.sentences.offsets) - 1, buffers)
    if not any(map(_BYTE.fullmatch, pieces.vocabulary.words)):
        return lines.view(pa.large_string())
    return column_of(list(map(_decoded, lines.to_pylist())))


def _spellings(pieces: Vocabulary, subwords: Subwords) -> list[bytes]:
    def spelling(piece: str) -> bytes:
        if subwords == "bpe":
            return (piece[:-2] if piece.endswith("@@") else f"{piece} ").encode()
        if byte := _BYTE.fullmatch(piece):
            return bytes.fromhex(byte[1]) if int(byte[1], 16) > ord(" ") else b"?"
        return (f" {piece} " if piece in ("<s>", "</s>") else piece.replace("▁", " ")).encode()

    return list(map(spelling, pieces.words))


def _decoded(line: bytes) -> str:
    """Byte pieces that spell no letter still count, each as one byte."""
    text = line.decode(errors="surrogateescape")
    return _NO_LETTER.sub(lambda found: "?" * len(found[0].encode(errors="replace")), text)


def check_pieces(
    words: Sequence[Interned], pieces: Sequence[Interned], subwords: Subwords, name: str
) -> None:
    """Judge by the start of a corpus whether its pieces make words."""
    marked = [
        kind
        for kind, mark in _MARKS.items()
        if any(matches(side.vocabulary.column, mark).any() for side in pieces)
    ]
    if marked and subwords not in marked:
        raise InputError(f"{name}: these are not {subwords} pieces; use --subwords {marked[0]}")
    if not marked and subwords == "sentencepiece":
        raise InputError(f'{name}: no piece has the "▁" with which SentencePiece starts a word')
    for side, own, parts in zip(("source", "target"), words, pieces, strict=True):
        if len(parts.sentences.ids) > _MANY_PIECES * len(own.sentences.ids) + _FEW_PIECES:
            log.warning(
                f"{name}: the {side} words have many pieces each, which all get the same links; "
                "for a language without spaces, add --tokenize"
            )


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
        solid_pieces = (one.replace(b" ", b"") for one in _spellings(pieces.vocabulary, subwords))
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
