"""Parsing lines of n-grams into arrays. Every refusal names its line."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Array, Bools, Float32s, Int32s
from diglot.core.columns import Column, numbers_of
from diglot.core.errors import InputError
from diglot.core.progress import counted
from diglot.lm.arpa.fields import field_column, look_up_words, split_fields
from diglot.lm.arpa.outline import Outline
from diglot.lm.arpa.runs import Run
from diglot.lm.index import ABSENT
from diglot.lm.word_table import WordTable, padded

_MAX_LOG10_BACKOFF = 38  # what a float32 holds


class Rows:
    """The n-grams of a run, in the file's order. The highest order has no `backoffs`."""

    def __init__(self, run: Run, order: int, outline: Outline) -> None:
        self._run, self._order, self._name = run, order, outline.name
        self._text = padded(run.text)
        self._lines, counts, self._spans = split_fields(self._text, run.lines, order + 2)
        shape = f"a log probability, {counted(order, 'word')} and perhaps a backoff"
        self._refuse((counts <= order) | (counts > order + 2), f"expected {shape}")

        log10s = _to_numbers(self.column(0))
        self._refuse(~(log10s <= 0), "the log probability must be a number, 0 or less")
        self.alphas = _exp10(log10s)

        log10s, given = np.zeros(len(counts), np.float32), counts == order + 2
        log10s[given] = _to_numbers(field_column(self._text, self._spans[:, order + 1][given]))
        limit = _MAX_LOG10_BACKOFF
        self._refuse(~(log10s <= limit), f"expected {shape} (up to {limit})")
        is_highest = order == len(outline.sizes)
        if is_highest:
            self._refuse(log10s != 0, "the highest order takes no backoff")
        self.backoffs = _exp10(log10s[:0] if is_highest else log10s)

    def column(self, field: int) -> Column:
        return field_column(self._text, self._spans[:, field])

    def word_ids(self, table: WordTable) -> Int32s:
        """As [position, n-gram]."""
        ids = np.empty((self._order, len(self._spans)), np.int32)
        look_up_words(table, self._text, self._spans, ids)
        if ids.min(initial=0) == ABSENT:
            row, position = np.argwhere(ids.T == ABSENT)[0]
            word = self.column(position + 1)[row].as_py()
            raise self._refusal(row, f"{word[:80]!r} is not among the 1-grams")
        return ids

    def line_numbers(self) -> Sequence[int]:
        first = self._run.first_line
        if len(self._lines) == self._run.lines:  # as in most runs, and a range takes no memory
            return range(first, first + self._run.lines)
        return np.add(self._lines, first, dtype=np.int64).data

    def _refuse(self, is_wrong: Bools, cause: str) -> None:
        if is_wrong.any():
            row = int(is_wrong.argmax())
            text = self._run.text.split(b"\n")[self._lines[row]].strip().decode()
            raise self._refusal(row, f"{cause}: {text[:80]!r}")

    def _refusal(self, row: int, cause: str) -> InputError:
        return InputError.at(self._name, self.line_numbers()[row], cause)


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


def _exp10(log10s: Float32s) -> Float32s:
    return np.power(10.0, log10s, dtype=np.float64).astype(np.float32)
