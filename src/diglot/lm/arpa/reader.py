"""Parsing an ARPA file into arrays. Every refusal names its line."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diglot.core.arrays import Array, Bools, Float32s, Int32s, Int64s
from diglot.core.columns import Column, lines_of, numbers_of
from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, read_blocks
from diglot.core.progress import counted, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.tokens import Interned, Sentences, Vocabulary, join_interned
from diglot.lm.index import MAX_ORDER

_COUNT_LINE = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.IGNORECASE | re.ASCII)
_MAX_LOG10_BACKOFF = 38  # what a float32 holds


class Section(NamedTuple):
    """The n-grams of one order, in the file's order."""

    lines: Int64s
    log10_probabilities: Float32s
    log10_backoffs: Float32s
    vocabulary: Vocabulary
    words: Int32s  # [n-gram, position], as ids in `vocabulary`


class _Run(NamedTuple):
    """Lines that are not blank, all of one section, with their numbers."""

    order: int
    texts: Column
    lines: Int64s


def read_sections(path: PathLike, encoding: str, threads: int | None) -> list[Section]:
    outline = _Outline(display_name(path))
    parse = partial(_parse_run, outline)
    with progress("Reading n-grams"):
        parts = list(map_shards(parse, outline.runs(read_blocks(path, encoding)), threads))
    orders = range(1, len(outline.sizes) + 1)
    return [_join([part for part in parts if part.words.shape[1] == n], n) for n in orders]


class _Outline:
    """Follows the headings, and checks them against the header. Text above `\\data\\` is free."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.sizes: list[int] = []
        self._order = -1  # 0 in the header, and past the last order after `\end\`
        self._seen = 0

    def runs(self, blocks: Iterator[str]) -> Iterator[_Run]:
        lines_read = 0
        for block in blocks:
            texts = pc.ascii_trim_whitespace(lines_of(block))
            filled = numbers_of(pc.indices_nonzero(pc.binary_length(texts))).astype(np.int64)
            lines, lines_read = filled + lines_read + 1, lines_read + len(texts)
            texts = texts.take(filled)
            start = 0
            for heading in pc.indices_nonzero(pc.starts_with(texts, "\\")).to_pylist():
                yield from self._body(texts[start:heading], lines[start:heading])
                self._heading(texts[heading].as_py(), lines[heading])
                start = heading + 1
            yield from self._body(texts[start:], lines[start:])
        if self._order < 0:
            raise InputError.at(
                self.name, lines_read or 1, "no \\data\\ line; this is no ARPA file"
            )
        if self._order <= len(self.sizes):
            cause = "the file ends before \\end\\, so it was cut off"
            raise InputError.at(self.name, lines_read, cause)

    def _heading(self, text: str, line: int) -> None:
        order, sizes = self._order, self.sizes
        if order < 0:
            self._order += text.lower() == "\\data\\"
            return
        if not sizes:
            raise InputError.at(self.name, line, f"expected 'ngram 1=COUNT', not {text[:60]}")
        if order > len(sizes):
            raise InputError.at(self.name, line, "text after \\end\\")
        if order and self._seen != sizes[order - 1]:
            found = counted(self._seen, f"{order}-gram")
            cause = f"the section above has {found}, and the header says {sizes[order - 1]:,}"
            raise InputError.at(self.name, line, cause)
        expected = f"\\{order + 1}-grams:" if order < len(sizes) else "\\end\\"
        if text.lower() != expected:
            raise InputError.at(self.name, line, f"expected {expected}, not {text[:60]}")
        self._order, self._seen = order + 1, 0

    def _body(self, texts: Column, lines: Int64s) -> Iterator[_Run]:
        if self._order < 0 or not len(texts):
            return
        if self._order > len(self.sizes):
            raise InputError.at(self.name, lines[0], "text after \\end\\")
        if self._order:
            self._seen += len(texts)
            yield _Run(self._order, texts, lines)
            return
        for text, line in zip(texts.to_pylist(), lines, strict=True):
            count, order = _COUNT_LINE.fullmatch(text), len(self.sizes) + 1
            if not count or int(count[1]) != order:
                cause = f"expected 'ngram {order}=COUNT', not {text[:60]!r}"
                raise InputError.at(self.name, line, cause)
            if order > MAX_ORDER:
                raise InputError.at(self.name, line, f"the highest order is {MAX_ORDER}")
            self.sizes.append(int(count[2]))


def _parse_run(outline: _Outline, run: _Run) -> Section:
    def refuse(is_wrong: Bools, cause: str) -> None:
        if is_wrong.any():
            row = int(is_wrong.argmax())
            text = run.texts[row].as_py()
            raise InputError.at(outline.name, run.lines[row], f"{cause}: {text[:80]!r}")

    split = pc.ascii_split_whitespace(run.texts)
    fields, offsets = split.values, numbers_of(split.offsets)
    firsts, extra = offsets[:-1], np.diff(offsets) - 1 - run.order
    shape = f"a log probability, {counted(run.order, 'word')} and perhaps a backoff"
    refuse((extra < 0) | (extra > 1), f"expected {shape}")

    probabilities = _to_numbers(fields.take(firsts))
    refuse(~(probabilities <= 0), "the log probability must be a number, 0 or less")
    backoffs = np.zeros(len(firsts), np.float32)
    backoffs[extra == 1] = _to_numbers(fields.take(firsts[extra == 1] + run.order + 1))
    refuse(~(backoffs <= _MAX_LOG10_BACKOFF), f"expected {shape} (up to {_MAX_LOG10_BACKOFF})")
    if run.order == len(outline.sizes):
        refuse(backoffs != 0, "the highest order takes no backoff")

    encoded = fields.take(
        (firsts[:, None] + np.arange(1, run.order + 1)).ravel()
    ).dictionary_encode()
    words = numbers_of(encoded.indices).reshape(-1, run.order)
    return Section(run.lines, probabilities, backoffs, Vocabulary(encoded.dictionary), words)


def _to_numbers(texts: Column) -> Array:
    """NaN from the first text that is no number."""
    try:
        return numbers_of(texts.cast(pa.float32()))
    except pa.ArrowInvalid:  # which does not say where
        half = len(texts) // 2
        left = _to_numbers(texts[:half])
        is_found = not half or np.isnan(left).any()
        right = np.full(len(texts) - half, np.nan) if is_found else _to_numbers(texts[half:])
        return np.concatenate([left, right])


def _join(parts: list[Section], order: int) -> Section:
    vocabulary, (words, _) = join_interned(
        Interned(part.vocabulary, Sentences(part.words.ravel(), np.array([0, part.words.size])))
        for part in parts
    )
    return Section(
        np.concatenate([np.empty(0, np.int64), *(part.lines for part in parts)]),
        np.concatenate([np.empty(0, np.float32), *(part.log10_probabilities for part in parts)]),
        np.concatenate([np.empty(0, np.float32), *(part.log10_backoffs for part in parts)]),
        vocabulary,
        words.reshape(-1, order),
    )
