"""Counting the chunks of a corpus: all that learning needs to know of it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Int32s, Int64s, offsets_of
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.conventions import find_chunks
from diglot.vocab.strings import Counts, Strings, sum_by


class ShardChunks(NamedTuple):
    """The chunks of some texts in order, as places among the distinct ones."""

    distinct: Strings
    ids: Int32s
    offsets: Int64s  # where each text's chunks start


def intern_chunks(texts: list[str]) -> ShardChunks:
    chunks = [find_chunks(text, current_alphabet()) for text in texts]
    offsets = offsets_of(np.array([strings.size for strings in chunks]))
    return ShardChunks(*Strings.join([Strings.of([]), *chunks]).intern(), offsets)


def count_chunks(texts: list[str]) -> Counts:
    """Count one shard. This needs nothing but its argument, so it can run anywhere."""
    distinct, ids, _ = intern_chunks(texts)
    return Counts(distinct, sum_by(ids, None, distinct.size))


def add_counts(shards: Iterable[Counts], check: Callable[[Counts], None]) -> Counts:
    """Sum shards, in memory that is proportional to the result. The order is that of first use.

    `check` sees the sum as it grows.
    """
    pending = [Counts.tally(Strings.of([]))]
    for counts in shards:
        pending.append(counts)
        if sum(part.strings.size for part in pending) > 2 * pending[0].strings.size:
            pending = [Counts.join(pending)]
            check(pending[0])
    check(total := Counts.join(pending))
    return total
