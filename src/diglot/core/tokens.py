"""Strings become integers here, once. Engines see only flat arrays of ids, plus offsets."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Array, Int32s, Int64s, offsets_of
from diglot.core.columns import Column, column_bytes, column_from_bytes, column_of, numbers_of, take

UNKNOWN = -1

OTHER_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(8192, 8203)))


class Sentences(NamedTuple):
    """Sentence n is `ids[offsets[n]:offsets[n + 1]]`."""

    ids: Int32s
    offsets: Int64s


class Vocabulary:
    """Distinct words. A word's id is its position."""

    def __init__(self, words: Column) -> None:
        self.column = words

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def words(self) -> list[str]:
        return list(self.column.to_pylist())

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def find(self, words: Column) -> Int32s:
        """The id of each word, or UNKNOWN."""
        import pyarrow.compute as pc

        if len(words) * 50 < len(self):  # Arrow would hash the whole vocabulary for each call
            return np.array([self.ids.get(word, UNKNOWN) for word in words.to_pylist()], np.int32)
        found = pc.index_in(words, value_set=self.column)
        ids = np.full(len(words), UNKNOWN, np.int32)
        ids[numbers_of(pc.indices_nonzero(found.is_valid()))] = numbers_of(found.drop_null())
        return ids

    def to_arrays(self, name: str) -> dict[str, Array]:
        text, offsets = column_bytes(self.column)
        return {f"{name}_text": text, f"{name}_offsets": offsets}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Vocabulary":
        return cls(column_from_bytes(arrays[f"{name}_text"], arrays[f"{name}_offsets"]))


class Interned(NamedTuple):
    """Sentences with the vocabulary that their ids refer to, in order of first use."""

    vocabulary: Vocabulary
    sentences: Sentences


def intern_lines(lines: Column) -> Interned:
    """Split each line where `str.split` would. Runs without the GIL, so shards can overlap."""
    import pyarrow.compute as pc

    split = pc.utf8_split_whitespace(lines)
    tokens, offsets = split.values, numbers_of(split.offsets).astype(np.int64)
    encoded = tokens.dictionary_encode()
    words, ids = encoded.dictionary, numbers_of(encoded.indices)
    # Arrow gives an empty token for a blank line, and for space at either end of a line.
    is_empty = np.diff(column_bytes(words)[1]) == 0
    if is_empty.any():
        empty = int(is_empty.argmax())
        offsets -= np.searchsorted(np.flatnonzero(ids == empty), offsets)
        ids = ids[ids != empty]
        ids -= ids > empty
        words = pa.concat_arrays([words[:empty], words[empty + 1 :]])
    return Interned(Vocabulary(words), Sentences(ids, offsets))


def other_space_rows(texts: Column) -> list[int]:
    """The texts that `intern_lines` splits where tools that know ASCII spaces alone do not."""
    import pyarrow.compute as pc

    text, offsets = column_bytes(texts)
    starts = np.flatnonzero((text == 0xC2) | (text >= 0xE1))  # as each of them does in UTF-8
    if not len(starts):
        return []
    rows = np.flatnonzero(np.diff(np.searchsorted(starts, offsets)))
    found = pc.indices_nonzero(pc.match_substring_regex(take(texts, rows), f"[{OTHER_SPACES}]"))
    return list(map(int, rows[numbers_of(found)]))


def intern_tokens(sentences: Sequence[Sequence[str]]) -> Interned:
    """Intern sentences that are already split. Tokens may hold any character."""
    encoded = column_of([token for tokens in sentences for token in tokens]).dictionary_encode()
    offsets = offsets_of(np.array([len(tokens) for tokens in sentences], np.int64))
    return Interned(Vocabulary(encoded.dictionary), Sentences(numbers_of(encoded.indices), offsets))


def join_interned(shards: Iterable[Interned]) -> Interned:
    """Join shards under one vocabulary. The result does not depend on where they were cut."""
    parts = list(shards) or [intern_tokens([])]
    merged = pa.concat_arrays([part.vocabulary.column for part in parts]).dictionary_encode()
    new_ids = numbers_of(merged.indices)
    offsets = offsets_of(np.concatenate([np.diff(part.sentences.offsets) for part in parts]))
    ids = np.empty(offsets[-1], np.int32)
    first_word = first_token = 0
    for vocabulary, (old_ids, _) in parts:
        ids[first_token : first_token + len(old_ids)] = new_ids[first_word:][old_ids]
        first_word += len(vocabulary)
        first_token += len(old_ids)
    return Interned(Vocabulary(merged.dictionary), Sentences(ids, offsets))
