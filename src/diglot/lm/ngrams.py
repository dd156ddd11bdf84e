"""A language model as data, and its stored form."""

import mmap
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from diglot.core.arrays import Array, Int32s
from diglot.core.errors import ModelError
from diglot.core.store import Bundle
from diglot.core.tokens import Vocabulary
from diglot.lm.index import Index, lay_out_tables, plain_arrays
from diglot.lm.packed import Floats, Numbers, Words
from diglot.lm.words import FIRST_WORD, MARKERS, START, UNK

if TYPE_CHECKING:
    from diglot.text.word_rules import WordRules

KIND = "lm"
VERSION = 4

_FIRST_PACKED_VERSION = 4


class Wording:
    """How a model turns words into ids.

    `settings` holds at least `order`, `smoothing` and `tokenize`.
    """

    def __init__(self, vocabulary: Vocabulary, settings: Mapping[str, Any]) -> None:
        self.vocabulary = vocabulary
        self.settings = settings
        self.order: int = settings["order"]

    @cached_property
    def rules(self) -> "WordRules":
        from diglot.text.word_rules import stored_rules  # slow, and only `tokenize` needs it

        return stored_rules(self.settings)

    def word_ids(self, words: Sequence[str]) -> list[int]:
        """A literal marker is an unknown word."""
        find = self.vocabulary.ids.get
        return [found if (found := find(word, UNK)) >= FIRST_WORD else UNK for word in words]

    def history_ids(self, words: Sequence[str]) -> Int32s:
        """What the model can see of the sentence so far, as `weighted_lists` takes it."""
        first = 1 if len(words) and words[0] == MARKERS[START] else 0
        oldest = len(words) - self.order + 1
        if oldest >= first:
            return np.array(self.word_ids(words[oldest:]), np.int32)
        return np.array([START, *self.word_ids(words[first:])], np.int32)


class Ngrams(Wording):
    """What other parts of diglot work with; users get a `LanguageModel` around it."""

    def __init__(self, vocabulary: Vocabulary, index: Index, settings: Mapping[str, Any]) -> None:
        super().__init__(vocabulary, settings)
        self.index = freeze(index)

    def page_in(self) -> None:
        """Touch every page in order, so that no later query waits for the disk."""
        for array in _arrays_of(self.index).values():
            array.ravel().view(np.uint8)[:: mmap.PAGESIZE].sum()

    def to_bundle(self) -> Bundle:
        tables = self.index.tables
        layout = {"patterns": tables["pattern"].tolist(), "sizes": tables["size"].tolist()}
        layout["word_width"] = self.index.words.width
        arrays = _arrays_of(self.index) | self.vocabulary.to_arrays("vocabulary")
        return Bundle(KIND, VERSION, {**self.settings, **layout}, arrays)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        if bundle.kind != KIND or bundle.version > VERSION:
            raise ModelError(
                f"expected a model of kind {KIND!r} in format {VERSION}, "
                f"not {bundle.kind!r} in format {bundle.version}"
            )
        settings, arrays = dict(bundle.settings), bundle.arrays
        if bundle.version < _FIRST_PACKED_VERSION:
            fields = plain_arrays(*(arrays[n] for n in ("words", "alphas", "starts", "backoffs")))
        else:
            fields = _packed_arrays(arrays, settings.pop("word_width"))
        tables = lay_out_tables(settings.pop("patterns"), settings.pop("sizes"))
        interpolated = settings["smoothing"] != "arpa"
        index = Index(tables, arrays["skips"], *fields, arrays["peaks"], interpolated)
        vocabulary = Vocabulary.from_arrays(arrays, "vocabulary")
        return cls(vocabulary, index, settings)


def _arrays_of(index: Index) -> dict[str, Array]:
    arrays = {"skips": index.skips, "words": index.words.bits, "peaks": index.peaks}
    arrays["starts"], arrays["starts_blocks"] = index.starts
    for name, floats in (("alphas", index.alphas), ("backoffs", index.backoffs)):
        (arrays[name], arrays[f"{name}_blocks"]), arrays[f"{name}_values"] = floats
    return arrays


def _packed_arrays(
    arrays: Mapping[str, Array], word_width: int
) -> tuple[Words, Floats, Numbers, Floats]:
    def numbers(name: str) -> Numbers:
        return Numbers(arrays[name], arrays[f"{name}_blocks"])

    alphas, backoffs = (Floats(numbers(n), arrays[f"{n}_values"]) for n in ("alphas", "backoffs"))
    return Words(arrays["words"], word_width), alphas, numbers("starts"), backoffs


def freeze(index: Index) -> Index:
    """Make the arrays read-only, as a loaded model's are, so that kernels are compiled once."""
    for array in _arrays_of(index).values():
        array.flags.writeable = False
    return index
