"""Pairs with their words and links, indexed by word.

A model stores the pairs that it was trained on and, apart from them, those confirmed since.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from diglot.align.links.arrays import Links
from diglot.core.arrays import Array, Int32s, Int64s, offsets_of
from diglot.core.columns import Column, column_bytes, column_from_bytes, column_of, numbers_of, take
from diglot.core.hashes import occurrences, text_hashes
from diglot.core.runtime.kernels import kernel
from diglot.core.tokens import Interned, Sentences, Vocabulary
from diglot.corpus.pairs import Batch, Pair
from diglot.text.folding import fold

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

    def sentence(self, pair: int) -> list[str]:
        (ids, offsets), words = self.sentences, self.words.words
        return [words[word] for word in ids[offsets[pair] : offsets[pair + 1]].tolist()]


@dataclass(frozen=True)
class StoredPairs:
    """`copies` has the number of equal pairs at the first of them, and 0 at the others."""

    sides: tuple[StoredSide, StoredSide]
    links: Links
    copies: Int32s
    files: Sequence[str | None]
    origins: Int64s  # [pairs, 2]: the number of the file, and the line or 0
    units: Column

    @classmethod
    def build(cls, batches: Iterable[Batch], tokens: Sequence[Interned], links: Links) -> Self:
        files: dict[str | None, int] = {}
        columns, origins = [], []
        for batch in batches:
            units = column_of([unit or "" for unit in batch.units or [""] * len(batch.lines)])
            columns.append((batch.source, batch.target, units))
            lines = np.array([line or 0 for line in batch.lines], np.int64)
            file = files.setdefault(batch.file, len(files))
            origins.append(np.column_stack([np.full_like(lines, file), lines]))
        *texts, units = map(pa.concat_arrays, zip(*columns, strict=True))
        source, target = map(_folded_side, texts, tokens)
        frozen, copies = Links(*_frozen(*links)), _count_copies(texts)
        return cls((source, target), frozen, copies, list(files), np.concatenate(origins), units)

    def __len__(self) -> int:
        return len(self.copies)

    def pair(self, number: int) -> Pair:
        source, target = (own.texts[number].as_py() for own in self.sides)
        file, line = self.origins[number].tolist()
        unit = self.units[number].as_py()
        return Pair(source, target, self.files[file], line or None, unit or None)

    def select(self, chosen: Int64s) -> Self:
        """The pairs with these numbers. Words keep their ids."""
        source, target = (
            StoredSide.build(
                take(h.texts, chosen), h.words, Sentences(*_runs(*h.sentences, chosen))
            )
            for h in self.sides
        )
        links = Links(*_frozen(*_runs(*self.links, chosen)))
        copies = _count_copies([source.texts, target.texts])
        origins, units = self.origins[chosen], take(self.units, chosen)
        return type(self)((source, target), links, copies, self.files, origins, units)

    def copies_of(self, batches: Iterable[Batch]) -> Int64s:
        """How often the store holds each of these pairs, letter for letter."""
        asked = np.concatenate([text_hashes(batch.source, batch.target) for batch in batches])
        return occurrences(asked, self._sorted_hashes)

    @cached_property
    def _sorted_hashes(self) -> Array:
        return np.sort(text_hashes(*(own.texts for own in self.sides)))

    def to_arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {"copies": self.copies, "origins": self.origins}
        arrays |= {"links": self.links.keys, "links_offsets": self.links.offsets}
        arrays["units"], arrays["units_offsets"] = column_bytes(self.units)
        for side, own in zip(SIDES, self.sides, strict=True):
            arrays |= own.words.to_arrays(f"{side}_words")
            runs: list[tuple[Array, Array]] = [
                column_bytes(own.texts),
                own.sentences,
                own.places,
            ]
            for name, (values, offsets) in zip(("texts", "tokens", "places"), runs, strict=True):
                arrays |= {f"{side}_{name}": values, f"{side}_{name}_offsets": offsets}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], files: Sequence[str | None]) -> Self:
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
        return cls((source, target), links, arrays["copies"], files, arrays["origins"], units)


def _folded_side(texts: Column, tokens: Interned) -> StoredSide:
    folded = column_of([fold(word) for word in tokens.vocabulary.words]).dictionary_encode()
    ids = numbers_of(folded.indices)[tokens.sentences.ids]
    return StoredSide.build(
        texts, Vocabulary(folded.dictionary), tokens.sentences._replace(ids=ids)
    )


def _count_copies(texts: Sequence[Column]) -> Int32s:
    sources, targets = (numbers_of(column.dictionary_encode().indices) for column in texts)
    keys = sources.astype(np.int64) << 32 | targets
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    copies = np.zeros(len(keys), np.int32)
    copies[firsts] = counts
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
