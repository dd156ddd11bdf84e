"""The words of one language as the model knows them: spellings, folded words, and stems."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diglot.core.arrays import Array, Float64s, Int32s, Int64s, UInt8s
from diglot.core.columns import Column, column_bytes, numbers_of, take
from diglot.core.runtime.kernels import kernel
from diglot.core.token_store import TokenStore
from diglot.core.tokens import UNKNOWN, Vocabulary

WHOLE = 0  # as a stem length: the word itself

_HAN = r"[\x{3400}-\x{9fff}\x{20000}-\x{323af}]"

_SIGNED_LETTERS = 30
_SHORT_WORD = 4

Fold: TypeAlias = Callable[[Column], Column] | None


class Level(NamedTuple):
    """Words or stems, the most frequent first. The id after the last stands for any unknown one."""

    vocabulary: Vocabulary
    frequencies: Int64s

    def sums(self, ids: Int32s, counts: Int64s) -> Int64s:
        sums = np.zeros_like(self.frequencies)
        np.add.at(sums, ids, counts)
        return sums


class Words:
    """One side of the training text."""

    def __init__(self, spellings: Level, words: Level, fold: Fold) -> None:
        self.spellings = spellings
        self.fold = fold
        self.tokens = int(words.frequencies.sum())
        self._levels = {WHOLE: words}
        self._parents: dict[int, Int32s] = {}

    @classmethod
    def learn(cls, text: TokenStore, fold: Fold) -> "Words":
        frequencies = text.frequencies
        spellings = _ranked(text.vocabulary.column, frequencies)
        if not fold:
            return cls(spellings, spellings, fold)
        return cls(spellings, _ranked(fold(text.vocabulary.column), frequencies), fold)

    def plus(self, other: "Words") -> "Words":
        """The words of both texts, as if they had been learned together."""
        spellings = _joined(self.spellings, other.spellings)
        return Words(spellings, _joined(self.level(WHOLE), other.level(WHOLE)), self.fold)

    def level(self, letters: int) -> Level:
        if letters not in self._levels:
            stems = _stems(self._plain_words, letters)
            self._levels[letters] = _ranked(stems, self.level(WHOLE).frequencies[:-1])
        return self._levels[letters]

    def parents(self, letters: int) -> Int32s:
        """The id of each word's stem."""
        if letters not in self._parents:
            stems = _stems(self._plain_words, letters)
            self._parents[letters] = self.level(letters).vocabulary.find(stems)
        return self._parents[letters]

    def at_level(self, letters: int, word_counts: Int64s) -> Int64s:
        """Counts of words, summed for each stem."""
        if letters == WHOLE:
            return word_counts
        return self.level(letters).sums(self.parents(letters), word_counts[:-1])

    @cached_property
    def unigram(self) -> Float64s:
        """u of each word, with an unknown one counted as seen once."""
        return np.maximum(self.level(WHOLE).frequencies, 1) / self.tokens

    @cached_property
    def spellings_by_word(self) -> list[list[tuple[str, float]]]:
        """Each word's spellings, the most frequent first, with their shares of the word."""
        (words, totals), (spellings, frequencies) = self.level(WHOLE), self.spellings
        ids = words.find(self.folded(spellings.column))
        shares = frequencies[:-1] / totals[ids]
        by_word: list[list[tuple[str, float]]] = [[] for _ in range(len(words))]
        for word, spelling, share in zip(
            ids.tolist(), spellings.words, shares.tolist(), strict=True
        ):
            by_word[word].append((spelling, share))
        return by_word

    def folded(self, tokens: Column) -> Column:
        return self.fold(tokens) if self.fold else tokens

    def to_arrays(self, name: str) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for kind, level in (("spellings", self.spellings), ("words", self.level(WHOLE))):
            arrays |= level.vocabulary.to_arrays(f"{name}_{kind}")
            arrays[f"{name}_{kind}_frequencies"] = level.frequencies
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str, fold: Fold) -> "Words":
        spellings, words = (
            Level(Vocabulary.from_arrays(arrays, key), arrays[f"{key}_frequencies"])
            for key in (f"{name}_spellings", f"{name}_words")
        )
        return cls(spellings, words, fold)

    @cached_property
    def _plain_words(self) -> Column:
        return _plain(self.level(WHOLE).vocabulary.column)


class Forms:
    """The distinct tokens of some text, in terms of a model's words."""

    def __init__(self, words: Words, vocabulary: Vocabulary) -> None:
        self.words = words
        self._folded = words.folded(vocabulary.column)
        self._plain = _plain(self._folded)
        self._ids: dict[int, Int32s] = {}

    def ids(self, letters: int) -> Int32s:
        if letters not in self._ids:
            known = self.words.level(letters).vocabulary
            ids = known.find(self._folded if letters == WHOLE else _stems(self._plain, letters))
            ids[ids == UNKNOWN] = len(known)
            self._ids[letters] = ids
        return self._ids[letters]

    @property
    def frequencies(self) -> Int64s:
        """How often training saw each token's word."""
        return np.asarray(self.words.level(WHOLE).frequencies[self.ids(WHOLE)])

    @cached_property
    def signatures(self) -> Array:
        """128 bits a token, as uint64[tokens, 2], with a bit set for each pair of letters."""
        signatures = np.zeros((len(self._plain), 2), np.uint64)
        letters = np.zeros(_SIGNED_LETTERS + 2, np.int64)  # with a 0 for each end of the word
        _sign(*column_bytes(self._plain), letters, signatures)
        return signatures


def _plain(words: Column) -> Column:
    """Without accents. Hangul falls apart into its letters, and a Han character counts as three."""
    bare = pc.replace_substring_regex(pc.utf8_normalize(words, "NFKD"), r"[\x{300}-\x{36f}]", "")
    return pc.replace_substring_regex(bare, _HAN, r"\0\0\0")


def _stems(plain_words: Column, letters: int) -> Column:
    return pc.utf8_slice_codeunits(plain_words, 0, letters)


def _ranked(forms: Column, frequencies: Int64s) -> Level:
    """Merge equal forms, drop unused ones, and order the rest by frequency, then by spelling."""
    encoded = forms.dictionary_encode()
    totals = np.zeros(len(encoded.dictionary), np.int64)
    np.add.at(totals, numbers_of(encoded.indices), frequencies)
    order = numbers_of(pc.array_sort_indices(encoded.dictionary))
    order = order[np.argsort(-totals[order], kind="stable")][: np.count_nonzero(totals)]
    return Level(Vocabulary(take(encoded.dictionary, order)), np.append(totals[order], 0))


def _joined(*levels: Level) -> Level:
    forms = pa.concat_arrays([level.vocabulary.column for level in levels])
    return _ranked(forms, np.concatenate([level.frequencies[:-1] for level in levels]))


@kernel
def _sign(text: UInt8s, offsets: Int64s, letters: Int64s, signatures: Array) -> None:
    for word in range(len(signatures)):
        length = 0
        for at in range(offsets[word], offsets[word + 1]):
            byte = text[at]
            if byte & 0xC0 != 0x80:
                if length == _SIGNED_LETTERS:
                    break
                length += 1
                letters[length] = 0
            letters[length] = letters[length] << 8 | byte
        letters[length + 1] = 0
        # Languages differ most in their endings, so only a short word's end counts.
        for place in range(length + (length < _SHORT_WORD)):
            bit = (letters[place] * 0x2545F4914F6CDD1D + letters[place + 1]) * 0x5851F42D4C957F2D
            bit = bit >> 57 & 127
            signatures[word, bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)
