"""Pairs with their words and links, indexed by word.

A model stores the pairs that it was trained on and, apart from them, those confirmed since.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diglot.align.links.arrays import Links
from diglot.core.arrays import Array, Int32s, Int64s, offsets_of
from diglot.core.columns import Column, column_bytes, column_from_bytes, column_of, numbers_of, take
from diglot.core.hashes import occurrences, text_hashes
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Interned, Sentences, Vocabulary
from diglot.corpus.pairs import Batch, Pair
from diglot.memory.details import Details
from diglot.memory.token_weights import Weights, weight_of
from diglot.text.word_rules import WordRules

SIDES = ("source", "target")


@dataclass(frozen=True)
class StoredSide:
    """One language. Sentence w of `places` lists where word w stands in `sentences.ids`."""

    texts: Column
    words: Vocabulary  # folded
    sentences: Sentences
    places: Sentences

    @classmethod
    def build(cls, texts: Column, words: Vocabulary, sentences: Sentences) -> Self:
        starts = offsets_of(np.bincount(sentences.ids, minlength=len(words)))
        places = Sentences(_list_places(sentences.ids, starts[:-1].copy()), starts)
        return cls(texts, words, Sentences(*_frozen(*sentences)), Sentences(*_frozen(*places)))

    @cached_property
    def owners(self) -> Int32s:
        """The pair that each token belongs to."""
        lengths = np.diff(self.sentences.offsets)
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    @cached_property
    def weights(self) -> Weights:
        return Weights.of(map(weight_of, self.words.words), self.sentences)

    @cached_property
    def even_weights(self) -> Weights:
        return Weights(np.ones(len(self.words), np.int32), np.diff(self.sentences.offsets))

    def sentence(self, pair: int) -> list[str]:
        (ids, offsets), words = self.sentences, self.words.words
        return [words[word] for word in ids[offsets[pair] : offsets[pair + 1]].tolist()]


@dataclass(frozen=True)
class StoredPairs:
    """`copies` has the number of equal pairs at the newest of them, and 0 at the others."""

    sides: tuple[StoredSide, StoredSide]
    links: Links
    copies: Int32s
    files: Sequence[str | None]
    origins: Int64s  # [pairs, 2]: the number of the file, and the line or 0
    units: Column
    details: Details
    rules: WordRules

    @classmethod
    def build(
        cls, batches: Iterable[Batch], tokens: Sequence[Interned], links: Links, rules: WordRules
    ) -> Self:
        batches = list(batches)
        files: dict[str | None, int] = {}
        columns, origins = [], []
        for batch in batches:
            units = column_of([unit or "" for unit in batch.column("unit")])
            columns.append((batch.source, batch.target, units))
            lines = np.array([line or 0 for line in batch.lines], np.int64)
            file = files.setdefault(batch.file, len(files))
            origins.append(np.column_stack([np.full_like(lines, file), lines]))
        *texts, units = map(pa.concat_arrays, zip(*columns, strict=True))
        source, target = (_folded_side(*side, rules) for side in zip(texts, tokens, strict=True))
        details, places = Details.build(batches), np.concatenate(origins)
        frozen, copies = Links(*_frozen(*links)), _count_copies(texts, details)
        return cls((source, target), frozen, copies, list(files), places, units, details, rules)

    @cached_property
    def precedence(self) -> Int32s:
        """Which of equally close pairs comes first: the newest, and then the commonest.

        It is 0 for the copies that another pair stands for.
        """
        keys = self.details.date_ranks.astype(np.int64) << 32 | self.copies
        ranks = np.unique(keys, return_inverse=True)[1] + 1
        return _frozen((ranks * (self.copies > 0)).astype(np.int32))[0]

    def __len__(self) -> int:
        return len(self.copies)

    def pair(self, number: int) -> Pair:
        source, target = (held.texts[number].as_py() for held in self.sides)
        file, line = self.origins[number].tolist()
        unit = self.units[number].as_py()
        place = self.files[file], line or None, unit or None
        return Pair(source, target, *place, **self.details.of_pair(number))

    def text(self, side: int, number: int) -> str:
        return str(self.sides[side].texts[number].as_py())

    def select(self, chosen: Int64s) -> Self:
        """The pairs with these numbers. Words keep their ids."""
        source, target = (
            StoredSide.build(
                take(h.texts, chosen), h.words, Sentences(*_runs(*h.sentences, chosen))
            )
            for h in self.sides
        )
        links = Links(*_frozen(*_runs(*self.links, chosen)))
        details = self.details.select(chosen)
        copies = _count_copies([source.texts, target.texts], details)
        origins, units = self.origins[chosen], take(self.units, chosen)
        return type(self)(
            (source, target), links, copies, self.files, origins, units, details, self.rules
        )

    def copies_of(self, batches: Iterable[Batch]) -> Int64s:
        """How often the store holds each of these pairs, letter for letter."""
        asked = np.concatenate([text_hashes(batch.source, batch.target) for batch in batches])
        return occurrences(asked, self._sorted_hashes)

    @cached_property
    def by_source(self) -> tuple[Array, Int64s]:
        """The sorted hashes of the trimmed sources, and their pairs. Copies are left out."""
        numbers = np.flatnonzero(self.copies)
        hashes = text_hashes(pc.utf8_trim_whitespace(take(self.sides[0].texts, numbers)))
        order = np.argsort(hashes, kind="stable")
        return hashes[order], numbers[order]

    @cached_property
    def _sorted_hashes(self) -> Array:
        return np.sort(text_hashes(*(held.texts for held in self.sides)))

    def to_arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {"copies": self.copies, "origins": self.origins}
        arrays |= {"links": self.links.keys, "links_offsets": self.links.offsets}
        arrays["units"], arrays["units_offsets"] = column_bytes(self.units)
        for side, held in zip(SIDES, self.sides, strict=True):
            arrays |= held.words.to_arrays(f"{side}_words")
            runs: list[tuple[Array, Array]] = [
                column_bytes(held.texts),
                held.sentences,
                held.places,
            ]
            for name, (values, offsets) in zip(("texts", "tokens", "places"), runs, strict=True):
                arrays |= {f"{side}_{name}": values, f"{side}_{name}_offsets": offsets}
        return arrays | self.details.to_arrays()

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], files: Sequence[str | None], rules: WordRules
    ) -> Self:
        def runs(name: str) -> tuple[Array, Int64s]:
            return arrays[name], arrays[f"{name}_offsets"]

        source, target = (
            StoredSide(
                column_from_bytes(*runs(f"{side}_texts")),
                Vocabulary.from_arrays(arrays, f"{side}_words"),
                Sentences(*runs(f"{side}_tokens")),
                Sentences(*runs(f"{side}_places")),
            )
            for side in SIDES
        )
        links, units = Links(*runs("links")), column_from_bytes(*runs("units"))
        copies, origins = arrays["copies"], arrays["origins"]
        details = Details.from_arrays(arrays, len(copies))
        return cls((source, target), links, copies, files, origins, units, details, rules)


def _folded_side(texts: Column, tokens: Interned, rules: WordRules) -> StoredSide:
    folded = column_of(list(map(rules.fold, tokens.vocabulary.words))).dictionary_encode()
    ids = numbers_of(folded.indices)[tokens.sentences.ids]
    return StoredSide.build(
        texts, Vocabulary(folded.dictionary), tokens.sentences._replace(ids=ids)
    )


def _count_copies(texts: Sequence[Column], details: Details) -> Int32s:
    sources, targets = (numbers_of(column.dictionary_encode().indices) for column in texts)
    keys = sources.astype(np.int64) << 32 | targets
    order = np.argsort(-details.date_ranks, kind="stable")
    _, firsts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    copies = np.zeros(len(keys), np.int32)
    copies[order[firsts]] = counts
    return _frozen(copies)[0]


def _runs(values: Array, offsets: Int64s, chosen: Int64s) -> tuple[Array, Int64s]:
    lengths = offsets[chosen + 1] - offsets[chosen]
    kept = offsets_of(lengths)
    return values[np.arange(kept[-1]) + np.repeat(offsets[chosen] - kept[:-1], lengths)], kept


def _frozen(*arrays: Array) -> list[Array]:
    """Read-only, as a loaded model's arrays are, so that kernels are compiled once."""
    views = [array.view() for array in arrays]
    for view in views:
        view.flags.writeable = False
    return views


@kernel
def _list_places(ids: Int32s, next_free: Int64s) -> Int32s:
    places = np.empty(len(ids), np.int32)
    for place, word in enumerate(ids):
        places[next_free[word]] = place
        next_free[word] += 1
    return places
