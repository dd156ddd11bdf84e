"""Encoded text as lines of tokens, of ids, or of JSON."""

import json
from itertools import pairwise

import numpy as np

from diglot.core.arrays import Int32s, Int64s, UInt8s, offsets_of
from diglot.core.errors import check_choice
from diglot.core.runtime.kernels import kernel
from diglot.vocab.encoder import Encoded
from diglot.vocab.encoding import Encoding
from diglot.vocab.markers import MARKERS, NL, NON_ENGLISH_BLOCK, UNK
from diglot.vocab.strings import frozen, sum_by, take_runs

FORMS = ("tokens", "ids", "json")
_LINE_FEED, _SPACE = b"\n "


class Printer:
    def __init__(self, table: list[str], form: str) -> None:
        check_choice("form", form, FORMS)
        self._table, self._form = table, form
        names = [*map(str, range(len(table)))] if form == "ids" else table
        self._printed = _printed([*names[:NL], "\n", *names[NL + 1 :]])

    def print(self, encoded: Encoded) -> tuple[bytes | memoryview, dict[str, int]]:
        """The lines, and how often they hold each marker that stands for lost text."""
        ids = encoded.by_chunk.ids
        if self._form == "ids":
            ids = np.where(ids < len(self._table), ids, UNK)
        if self._form == "json":
            return _json_lines(Encoding(encoded, self._table)), _losses(encoded, ids)
        text, offsets = self._printed
        if encoded.unknown:
            more_text, more_offsets = _printed(encoded.unknown)
            offsets = np.concatenate([offsets, more_offsets[1:] + len(text)])
            text = np.concatenate([text, more_text])
        text, offsets = take_runs(text, offsets, ids)
        lines = _lay_out(frozen(text), offsets[encoded.by_chunk.offsets], encoded.chunk_ids)
        return lines.data, _losses(encoded, ids)


@kernel
def _lay_out(text: UInt8s, offsets: Int64s, chunk_ids: Int32s) -> UInt8s:
    """Join the printed chunks, without the space that follows the last token of a line."""
    size = 0
    for chunk in chunk_ids:
        size += offsets[chunk + 1] - offsets[chunk]
    lines = np.empty(size, np.uint8)
    size = 0
    for chunk in chunk_ids:
        start, stop = offsets[chunk], offsets[chunk + 1]
        if text[start] == _LINE_FEED and size and lines[size - 1] == _SPACE:
            size -= 1
        for i in range(start, stop):
            lines[size] = text[i]
            size += 1
    return lines[: size - 1] if size and lines[size - 1] == _SPACE else lines[:size]


def _printed(names: list[str]) -> tuple[UInt8s, Int64s]:
    data = [(name if name == "\n" else f"{name} ").encode() for name in names]
    lengths = np.fromiter(map(len, data), np.int64, len(data))
    return np.frombuffer(b"".join(data), np.uint8), offsets_of(lengths)


def _losses(encoded: Encoded, ids: Int32s) -> dict[str, int]:
    lost = np.flatnonzero(ids <= NON_ENGLISH_BLOCK)
    if not len(lost):
        return {}
    chunks = np.searchsorted(encoded.by_chunk.offsets, lost, "right") - 1
    counts = sum_by(ids[lost], np.bincount(encoded.chunk_ids)[chunks], 0)
    return {MARKERS[marker]: count for marker, count in enumerate(counts.tolist()) if count}


def _json_lines(encoding: Encoding) -> bytes:
    """Spans count from the start of their line."""
    tokens, ids, spans = encoding.tokens, encoding.ids, encoding.spans
    lines = []
    for start, stop in pairwise(sorted({0, *(np.flatnonzero(ids == NL) + 1).tolist(), len(ids)})):
        line = {
            "tokens": tokens[start:stop],
            "ids": ids[start:stop].tolist(),
            "spans": (spans[start:stop] - spans[start, 0]).tolist(),
        }
        lines.append(json.dumps(line, ensure_ascii=False) + "\n")
    return "".join(lines).encode()
