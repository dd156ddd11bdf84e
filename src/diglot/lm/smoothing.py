"""From counts to alphas and backoffs, by Modified Kneser-Ney (Chen and Goodman 1999)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Float32s, Float64s, Int32s, Int64s
from diglot.core.kernels import kernel
from diglot.core.shards import map_shards
from diglot.lm.counting import Piece
from diglot.lm.index import Index, lay_out_tables
from diglot.lm.trie import build_peaks

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


class _Output(NamedTuple):
    words: Int32s
    alphas: Float32s
    starts: Array
    backoffs: Float32s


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
    threads: int | None,
) -> Index:
    """Join the partitions into an index. Empties each one, to free its memory on the way."""
    sizes = np.array([[piece.kept for piece in pieces] for pieces in partitions], np.int64)
    tables = lay_out_tables(patterns, sizes.sum(axis=0).tolist())
    first_entries = tables["first_entry"] + sizes.cumsum(axis=0) - sizes  # [partition, table]
    entries, contexts = sizes.sum(), 1 + sizes[:, tables["parent"][1:]].sum()
    output = _Output(
        np.empty(entries, np.int32),
        np.empty(entries, np.float32),
        np.empty(contexts + 1, np.uint32),
        np.empty(contexts, np.float32),
    )
    output.starts[-1] = entries
    by_count = np.array([[0.0, *table] for table in discounts])

    def fill(partition: int) -> None:
        pieces, firsts = partitions[partition], first_entries[partition]
        for number in range(1, len(tables)):
            parent = tables["parent"][number]
            places = firsts[number], firsts[parent] + tables["context_shift"][number]
            _smooth_piece(pieces[number], pieces[parent].counts, by_count[number], output, *places)
        pieces.clear()

    unigrams = _join_unigrams([pieces[0] for pieces in partitions])
    _smooth_piece(unigrams, np.ones(1, np.int32), by_count[0], output, 0, 0)
    for _ in map_shards(fill, list(range(len(partitions))), threads):
        pass
    return Index(tables, skips, *output, build_peaks(output.alphas), interpolated=True)


def _join_unigrams(pieces: list[Piece]) -> Piece:
    """Table 0 has one context, which all partitions share."""
    _, words, counts, tallies, kept = zip(*pieces, strict=True)
    followers = np.array([sum(kept)], np.int32)
    return Piece(
        followers, np.concatenate(words), np.concatenate(counts), np.sum(tallies, axis=0), sum(kept)
    )


@kernel
def _smooth_piece(
    piece: Piece,
    context_counts: Int32s,
    discounts: Float64s,
    output: _Output,
    entry: int,
    context: int,
) -> None:
    """Write a piece from `entry` and `context` on. A pruned count goes to the backoff whole."""
    stop = 0
    for parent_entry, followers in enumerate(piece.followers):
        start, stop = stop, stop + followers
        if context_counts[parent_entry] < 0:
            continue
        total = freed = 0.0
        for place in range(start, stop):
            count = piece.counts[place]
            total += abs(count)
            freed += -count if count < 0 else discounts[min(count, 3)]
        output.starts[context] = entry
        output.backoffs[context] = freed / total if total else 1.0
        context += 1
        for place in range(start, stop):
            count = piece.counts[place]
            if count >= 0:
                output.words[entry] = piece.words[place]
                output.alphas[entry] = (count - discounts[min(count, 3)]) / max(total, 1.0)
                entry += 1
