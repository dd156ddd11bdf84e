"""A binary max-heap of (key, item) rows in part of an int64 array, and the k best words on it."""

import numpy as np

from diglot.core.arrays import Int64s
from diglot.core.runtime.kernels import bare_kernel, kernel


@bare_kernel
def push(rows: Int64s, base: int, size: int, key: int, item: int) -> None:
    """Add to the heap of `size` rows that starts at `base`."""
    hole = size
    while hole > 0:
        parent = (hole - 1) >> 1
        if not _is_above(key, item, rows[base + parent, 0], rows[base + parent, 1]):
            break
        rows[base + hole, 0], rows[base + hole, 1] = rows[base + parent, 0], rows[base + parent, 1]
        hole = parent
    rows[base + hole, 0], rows[base + hole, 1] = key, item


@bare_kernel
def replace_top(rows: Int64s, base: int, size: int, key: int, item: int) -> None:
    hole = 0
    while 2 * hole + 1 < size:
        child = base + 2 * hole + 1
        if child + 1 < base + size:
            child += _is_above(
                rows[child + 1, 0], rows[child + 1, 1], rows[child, 0], rows[child, 1]
            )
        if not _is_above(rows[child, 0], rows[child, 1], key, item):
            break
        rows[base + hole, 0], rows[base + hole, 1] = rows[child, 0], rows[child, 1]
        hole = child - base
    rows[base + hole, 0], rows[base + hole, 1] = key, item


@bare_kernel
def pop(rows: Int64s, base: int, size: int) -> None:
    replace_top(rows, base, size - 1, rows[base + size - 1, 0], rows[base + size - 1, 1])


@bare_kernel
def _is_above(key: int, item: int, other_key: int, other_item: int) -> bool:
    return (key > other_key) | ((key == other_key) & (item > other_item))


# The k best words are a heap of k rows with the worst on top: the lowest score, and of equal scores
# the word that sorts last. Scores are not negative, so their bits sort as they do.


@kernel
def offer(best: Int64s, size: int, score: float, word: int) -> int:
    """Keep a word if it is among the `len(best)` best so far. Returns the new size."""
    key = -int(np.float64(score).view(np.int64))
    if size < len(best):
        push(best, 0, size, key, word)
        return size + 1
    if _is_above(best[0, 0], best[0, 1], key, word):
        replace_top(best, 0, size, key, word)
    return size


@bare_kernel
def worst_score(best: Int64s) -> float:
    return float(np.int64(-best[0, 0]).view(np.float64))


@kernel
def drain(best: Int64s, size: int) -> list[tuple[int, float]]:
    """Empty the heap into (word, score) pairs, best first."""
    ranked = [(0, 0.0)] * size
    for place in range(size - 1, -1, -1):
        ranked[place] = (best[0, 1], worst_score(best))
        pop(best, 0, place + 1)
    return ranked
