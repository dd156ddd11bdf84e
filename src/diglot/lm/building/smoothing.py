"""From counts to alphas and backoffs, by Modified Kneser-Ney (Chen and Goodman 1999)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s
from diglot.core.progress import progress
from diglot.core.runtime.kernels import kernel
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import Stash, mapped
from diglot.lm.building.counting import Piece
from diglot.lm.index import Index, context_count, lay_out_tables, plain_arrays
from diglot.lm.search.trie import build_peaks

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


class _Output(NamedTuple):
    words: Int32s
    alphas: Float32s
    starts: Array
    backoffs: Float32s


_TYPES: Sequence[Any] = np.int32, np.float32, np.uint32, np.float32  # of its fields


def estimate_discounts(counts_of_counts: Int64s) -> tuple[float, ...] | None:
    """The discounts of the counts 1, 2 and 3 or more, or None where the text is too small."""
    n = [0, *counts_of_counts.tolist()]
    if not all(n[1:4]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
    # A discount of 0 would leave nothing for unseen words after some contexts.
    return discounts if min(discounts) > 0 else None


def smooth(
    partitions: list[list[Piece]],
    patterns: Sequence[int],
    discounts: Sequence[Sequence[float]],
    skips: Float64s,
    stash: Stash,
    threads: int,
) -> Index:
    """Join the partitions into a plain index. Empties each one, to free its memory on the way."""
    sizes = np.array([[piece.kept for piece in pieces] for pieces in partitions], np.int64)
    tables = lay_out_tables(patterns, sizes.sum(axis=0).tolist())
    first_entries = tables["first_entry"] + sizes.cumsum(axis=0) - sizes  # [partition, table]
    entries, contexts = int(sizes.sum()), context_count(tables)
    whole = list(map(stash.empty, (entries, entries, contexts + 1, contexts), _TYPES))
    whole[2][contexts:] = np.array([entries])
    by_count = np.array([[0.0, *table] for table in discounts])

    def write(piece: Piece, parents: Int32s, table: int, entry: int, context: int) -> None:
        kept = piece.kept, piece.kept, *[int(np.count_nonzero(parents >= 0))] * 2
        own = _Output._make(map(np.empty, kept, _TYPES))
        followers, words, counts = (array[:] for array in piece.arrays)
        _smooth_piece(followers, words, counts, parents, by_count[table], own, entry)
        for array, part, start in zip(whole, own, (entry, entry, context, context), strict=True):
            array[start : start + len(part)] = part

    def fill(partition: int) -> None:
        pieces, firsts = partitions[partition], first_entries[partition].tolist()
        for number in range(1, len(tables)):
            parent, shift = tables[["parent", "context_shift"]][number].item()
            parents = pieces[parent].counts[:]
            write(pieces[number], parents, number, firsts[number], firsts[parent] + shift)
        pieces.clear()

    write(_join_unigrams([pieces[0] for pieces in partitions]), np.ones(1, np.int32), 0, 0, 0)
    with progress("Smoothing", len(partitions)) as advance:
        for _ in map_shards(fill, range(len(partitions)), threads):
            advance(1)
    arrays = plain_arrays(*map(mapped, whole))
    return Index(tables, skips, *arrays, build_peaks(whole[1]), interpolated=True)


def _join_unigrams(pieces: list[Piece]) -> Piece:
    """Table 0 has one context, which all partitions share."""
    kept = sum(piece.kept for piece in pieces)
    return Piece(
        np.array([kept], np.int32),
        np.concatenate([piece.words[:] for piece in pieces]),
        np.concatenate([piece.counts[:] for piece in pieces]),
        np.sum([piece.counts_of_counts for piece in pieces], axis=0),
        kept,
    )


@kernel
def _smooth_piece(
    followers: Int32s,
    words: Int32s,
    counts: Int32s,
    context_counts: Int32s,
    discounts: Float64s,
    output: _Output,
    first_entry: int,
) -> None:
    """A pruned count goes to the backoff whole."""
    stop = entry = context = 0
    for parent_entry, size in enumerate(followers):
        start, stop = stop, stop + size
        if context_counts[parent_entry] < 0:
            continue
        total = freed = 0.0
        for place in range(start, stop):
            count = counts[place]
            total += abs(count)
            freed += -count if count < 0 else discounts[min(count, 3)]
        output.starts[context] = first_entry + entry
        output.backoffs[context] = freed / total if total else 1.0
        context += 1
        for place in range(start, stop):
            count = counts[place]
            if count >= 0:
                output.words[entry] = words[place]
                output.alphas[entry] = (count - discounts[min(count, 3)]) / max(total, 1.0)
                entry += 1
