"""A mixture as one model that backs off, which is all that an ARPA file can hold.

It lists the n-grams of all parts, with the mixture's own probabilities. Each backoff weight is then
set so that its context's probabilities add up to 1. Only n-grams that no part lists are inexact.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from diglot.core.arrays import Float64s, Int64s
from diglot.core.progress import progress
from diglot.core.runtime.shards import map_shards
from diglot.lm.chains import (
    Draft,
    Table,
    arrange,
    contexts_of,
    join_keys,
    ngram_words,
    row_probabilities,
)
from diglot.lm.index import Index
from diglot.lm.mixing.mixture import Mixture, Model
from diglot.lm.ngrams import Ngrams
from diglot.lm.packed import numbers_in, words_at
from diglot.lm.words import START

_SHARD_ENTRIES = 1 << 16
_LEAST_MASS = 1e-9  # under the rounding of the stored probabilities


def singles(model: Model) -> Iterator[Ngrams]:
    """The models inside, at any depth."""
    if isinstance(model, Mixture):
        for part in model.parts:
            yield from singles(part.model)
    else:
        yield model


def merged(mixture: Mixture, threads: int | None) -> Ngrams:
    """No part may be a GLM."""
    draft = Draft(_empty_tables(mixture))
    with progress("Merging n-grams", len(draft.alphas)) as advance:
        for number, table in enumerate(draft.index.tables):
            first, stop = table["first_entry"], table["first_entry"] + table["size"]
            starts = range(first, stop, _SHARD_ENTRIES)
            shards = (np.arange(start, min(start + _SHARD_ENTRIES, stop)) for start in starts)
            contexts = draft.index.tables["size"][number - 1] if number else 1
            left, left_below = np.ones((2, contexts))  # the mass of the words that are not listed
            find = partial(_probabilities, mixture, draft.index, number)
            for entries, own, below in map_shards(find, shards, threads):
                draft.alphas[entries] = own
                owners = contexts_of(draft.index, entries) - table["first_context"]
                np.subtract.at(left, owners, own)
                np.subtract.at(left_below, owners, below)
                advance(len(entries))
            backoffs = np.maximum(left, _LEAST_MASS) / np.maximum(left_below, _LEAST_MASS)
            draft.backoffs[table["first_context"] :][:contexts] = backoffs
    return Ngrams(mixture.vocabulary, draft.index, {"order": mixture.order, "smoothing": "arpa"})


def _empty_tables(mixture: Mixture) -> list[Table]:
    parts, size = list(singles(mixture)), len(mixture.vocabulary)
    word_ids = [mixture.vocabulary.find(part.vocabulary.column).astype(np.int64) for part in parts]
    places = word_ids  # of each part's entries, in the last table
    tables = [_empty_table(np.arange(size), 1)]
    for number in range(1, mixture.order):
        keys = [
            _keys(part.index, number, contexts, ids)
            for part, contexts, ids in zip(parts, places, word_ids, strict=True)
        ]
        every = np.sort(np.concatenate(keys), kind="stable")  # which merges sorted runs
        every = every[np.diff(every, prepend=-1) > 0]
        tables.append(_empty_table(every, len(tables[-1].words)))
        places = [np.searchsorted(every, own) for own in keys]
    return tables


def _keys(index: Index, number: int, contexts: Int64s, word_ids: Int64s) -> Int64s:
    if number >= len(index.tables):
        return np.empty(0, np.int64)
    first = int(index.tables["first_context"][number])
    starts = numbers_in(index.starts, first, first + len(contexts) + 1)
    words = word_ids[words_at(index.words, np.arange(starts[0], starts[-1]))]
    return join_keys(np.repeat(contexts, np.diff(starts)), words)


def _empty_table(keys: Int64s, contexts: int) -> Table:
    words, starts, _ = arrange(keys, contexts)
    return Table(words, starts, np.zeros(len(keys), np.float32), np.ones(len(keys), np.float32))


def _probabilities(
    mixture: Mixture, index: Index, number: int, entries: Int64s
) -> tuple[Int64s, Float64s, Float64s]:
    """The entries, their probabilities, and those that the merged orders below give them."""
    rows = ngram_words(index, number, entries)
    own = mixture.row_probabilities(rows) * (rows[:, -1] != START)
    return entries, own, row_probabilities(index, rows[:, 1:]) if number else np.zeros(len(rows))
