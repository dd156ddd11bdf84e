"""Many strings as one array of code points, so that positions count characters, not bytes."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Array, Bools, Int32s, Int64s, offsets_of
from diglot.core.columns import Column, column_bytes, numbers_of
from diglot.core.tokens import Vocabulary


def points_of(text: str) -> Int32s:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def text_of(points: Int32s) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")


def frozen(array: Array) -> Array:
    """A read-only view. Numba would compile a kernel again for each mix of writable arguments."""
    view = array.view()
    view.flags.writeable = False
    return view


def take_runs(values: Array, offsets: Int64s, chosen: Array) -> tuple[Array, Int64s]:
    """The runs `values[offsets[n]:offsets[n + 1]]` for n in `chosen`, joined, and their offsets."""
    chosen = np.ascontiguousarray(chosen)
    indices = pa.Array.from_buffers(
        pa.from_numpy_dtype(chosen.dtype), len(chosen), [None, pa.py_buffer(chosen)]
    )
    data, ends = column_bytes(_binary(values, offsets).take(indices))
    return data.view(values.dtype), ends // values.itemsize


def _binary(values: Array, offsets: Int64s) -> Column:
    buffers = [None, pa.py_buffer(offsets * values.itemsize), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


class Strings(NamedTuple):
    """String n is `points[offsets[n]:offsets[n + 1]]`. Build one with `cut` or `of`."""

    points: Int32s
    offsets: Int64s

    @classmethod
    def cut(cls, points: Int32s, offsets: Int64s) -> "Strings":
        return cls(frozen(points), frozen(offsets))

    @classmethod
    def cut_at(cls, points: Int32s, starts: Array) -> "Strings":
        """Cut before each character at which `starts` is not zero."""
        return cls.cut(points, np.append(np.flatnonzero(starts), len(points)))

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Strings":
        texts = list(texts)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return cls.cut(points_of("".join(texts)), offsets_of(lengths))

    @classmethod
    def from_column(cls, column: Column) -> "Strings":
        data, offsets = column_bytes(column)
        return cls.cut(data.view(np.int32), offsets // 4)

    @classmethod
    def join(cls, many: Iterable["Strings"]) -> "Strings":
        return cls.from_column(pa.concat_arrays([strings.column() for strings in many]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Strings":
        return cls.cut(arrays[f"{name}_points"], arrays[f"{name}_offsets"])

    def to_arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}_points": self.points, f"{name}_offsets": self.offsets}

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Int64s:
        return np.diff(self.offsets)

    @property
    def starts(self) -> Int64s:
        return self.offsets[:-1]

    def texts(self) -> list[str]:
        text, offsets = text_of(self.points), self.offsets.tolist()
        return [text[start:stop] for start, stop in pairwise(offsets)]

    def column(self) -> Column:
        """The strings as an Arrow column of UTF-32, for hashing."""
        return _binary(self.points, self.offsets)

    def take(self, chosen: Array) -> "Strings":
        return Strings.cut(*take_runs(self.points, self.offsets, chosen))

    def where(self, wanted: Bools) -> "Strings":
        return self.take(np.flatnonzero(wanted))

    def owners(self, positions: Array) -> Int64s:
        """The string that holds each position."""
        return np.searchsorted(self.offsets, positions, "right") - 1

    def intern(self) -> tuple["Strings", Int32s]:
        """The distinct strings in order of first use, and the place of each string among them."""
        encoded = self.column().dictionary_encode()
        return Strings.from_column(encoded.dictionary), numbers_of(encoded.indices)


class StringIndex:
    """Finds strings among distinct ones."""

    def __init__(self, strings: Strings) -> None:
        self._vocabulary = Vocabulary(strings.column())

    def find(self, strings: Strings) -> Int32s:
        """The place of each string, or -1."""
        return self._vocabulary.find(strings.column())

    def holds(self, strings: Strings) -> Bools:
        return self.find(strings) >= 0


class Counts(NamedTuple):
    """Distinct strings, and how often each occurs."""

    strings: Strings
    counts: Int64s

    @classmethod
    def tally(cls, strings: Strings, weights: Array | None = None) -> "Counts":
        distinct, ids = strings.intern()
        return cls(distinct, sum_by(ids, weights, distinct.size))

    @classmethod
    def join(cls, many: list["Counts"]) -> "Counts":
        strings = Strings.join(part.strings for part in many)
        return cls.tally(strings, np.concatenate([part.counts for part in many]))

    def where(self, wanted: Bools) -> "Counts":
        return Counts(self.strings.where(wanted), self.counts[wanted])


def sum_by(ids: Array, weights: Array | None, size: int) -> Int64s:
    """For each id below `size`, the sum of its whole-number weights."""
    return np.bincount(ids, weights, size).astype(np.int64)
