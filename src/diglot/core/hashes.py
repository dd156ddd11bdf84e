"""Texts as 64-bit hashes, so that copies are found without holding the texts."""

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from diglot.core.arrays import Array, Int64s
from diglot.core.columns import Column

MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, and far from any pattern: it spreads a hash's bits

_AT_ONCE = 1 << 14


def text_hashes(*columns: Column) -> Array:
    """One uint64 for each row of the columns."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        for start in range(0, len(hashes), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            texts = column[rows].view(pa.large_binary()).to_pylist()
            hashes[rows] = list(map(xxh3_64_intdigest, texts, hashes[rows].tolist()))
    return hashes


def occurrences(asked: Array, held: Array) -> Int64s:
    """How often each asked value is among the held ones, which are sorted."""
    order, counts = (
        np.argsort(asked),
        np.empty(len(asked), np.int64),
    )  # in order, it misses no cache
    ordered = asked[order]
    counts[order] = np.searchsorted(held, ordered, "right") - np.searchsorted(held, ordered)
    return counts
