"""A corpus as the chunk counts of each document, so that any subset of it can be measured."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Float64s, Int32s, Int64s
from diglot.core.progress import progress
from diglot.core.runtime.shards import map_shards
from diglot.core.tokens import Interned, Sentences, Vocabulary, join_interned
from diglot.vocab.reading.corpus import DocumentLanguages, language_for
from diglot.vocab.reading.counting import intern_chunks
from diglot.vocab.reading.sources import Document, fingerprint, in_shards
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.conventions import original_token_starts
from diglot.vocab.splitting.non_english import take_census
from diglot.vocab.strings import Counts, Strings, sum_by

_CATEGORIES = ("identifiers", "strings", "comments")


@dataclass(frozen=True)
class Survey:
    chunks: Strings
    rows: Sentences  # the distinct chunks of each document,
    uses: Int32s  # and how often it uses each
    fingerprints: list[int]
    original_tokens: Int64s
    foreign_shares: dict[str, Float64s]
    languages: DocumentLanguages

    def counts(self, documents: Bools) -> Counts:
        uses = self.uses * np.repeat(documents, np.diff(self.rows.offsets))
        return Counts(self.chunks, sum_by(self.rows.ids, uses, self.chunks.size))

    def least_by_chunk(self, by_document: Float64s) -> Float64s:
        least = np.full(self.chunks.size, np.inf)
        np.minimum.at(least, self.rows.ids, np.repeat(by_document, np.diff(self.rows.offsets)))
        return least


class _Facts(NamedTuple):
    fingerprint: int
    original_tokens: int
    foreign_shares: list[float]


def take_survey(
    documents: Iterable[Document], language: str | None, lexes: bool, threads: int | None
) -> Survey:
    """Only a survey that `lexes` knows the foreign shares."""
    languages = DocumentLanguages(language)
    uses: list[Int32s] = []
    facts: list[_Facts] = []

    def rows() -> Iterator[Interned]:
        survey = partial(_survey_shard, language=language, lexes=lexes)
        shards = in_shards(languages.watch(documents))
        for shard_rows, shard_uses, shard_facts in map_shards(survey, shards, threads):
            uses.append(shard_uses)
            facts.extend(shard_facts)
            yield shard_rows

    with progress("Counting words"):
        vocabulary, sentences = join_interned(rows())
    fingerprints, original_tokens, shares = zip(*facts, strict=True)
    return Survey(
        Strings.from_column(vocabulary.column),
        sentences,
        np.concatenate(uses),
        list(fingerprints),
        np.array(original_tokens),
        dict(zip(_CATEGORIES, np.array(shares).T, strict=True)),
        languages,
    )


def _survey_shard(
    shard: list[Document], language: str | None, lexes: bool
) -> tuple[Interned, Int32s, list[_Facts]]:
    distinct, ids, offsets = intern_chunks([document.text for document in shard])
    owners = np.repeat(np.arange(len(shard)), np.diff(offsets))
    pairs, uses = np.unique(owners << 32 | ids, return_counts=True)
    starts = np.searchsorted(pairs >> 32, np.arange(len(shard) + 1))
    rows = Sentences((pairs & 0xFFFFFFFF).astype(np.int32), starts)
    facts = [_facts_of(document, language, lexes) for document in shard]
    return Interned(Vocabulary(distinct.column()), rows), uses.astype(np.int32), facts


def _facts_of(document: Document, language: str | None, lexes: bool) -> _Facts:
    alphabet, text = current_alphabet(), document.text
    census = take_census(text, language_for(document, language), alphabet) if lexes else None
    shares = [census.foreign_share(kind) if census else 0.0 for kind in range(len(_CATEGORIES))]
    return _Facts(fingerprint(document), len(original_token_starts(text, alphabet)), shares)
