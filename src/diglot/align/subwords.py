"""Text in subword pieces, and the words that they spell."""

import re
from collections.abc import Sequence

import pyarrow as pa

from diglot.align.options import Subwords
from diglot.core.columns import Column, column_bytes, column_of, matches, take
from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.core.tokens import Interned, Vocabulary

_MARKS = {"sentencepiece": "▁", "bpe": "@@$"}
_MANY_PIECES, _FEW_PIECES = 3, 50  # for each word, and in all
_BYTE = re.compile("<0x([0-9A-F]{2})>")
_NO_LETTER = re.compile(r"[^\S ]|[\udc80-\udcff]")


def spelt_text(pieces: Interned, subwords: Subwords) -> Column:
    """The text that each line's pieces stand for."""
    spellings = pa.array(piece_spellings(pieces.vocabulary, subwords), pa.large_binary())
    text, offsets = column_bytes(take(spellings, pieces.sentences.ids))
    buffers = [None, pa.py_buffer(offsets[pieces.sentences.offsets]), pa.py_buffer(text)]
    lines = pa.Array.from_buffers(pa.large_binary(), len(pieces.sentences.offsets) - 1, buffers)
    if not any(map(_BYTE.fullmatch, pieces.vocabulary.words)):
        return lines.view(pa.large_string())
    return column_of(list(map(_decoded, lines.to_pylist())))


def piece_spellings(pieces: Vocabulary, subwords: Subwords) -> list[bytes]:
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
