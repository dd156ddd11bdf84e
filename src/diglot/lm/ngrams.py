"""A language model as data, and its stored form."""

import mmap
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from diglot.core.arrays import Int32s
from diglot.core.errors import ModelError
from diglot.core.store import Bundle
from diglot.core.tokens import Vocabulary
from diglot.lm.index import Index, lay_out_tables
from diglot.lm.words import FIRST_WORD, MARKERS, START, UNK
from diglot.text.word_rules import CURRENT, SETTING, WordRules, stored_rules

KIND = "lm"
VERSION = 2

_STORED_ARRAYS = ("skips", "words", "alphas", "starts", "backoffs", "peaks")


class Wording:
    """How a model turns words into ids.

    `settings` holds at least `order`, `smoothing` and `tokenize`.
    """

    def __init__(
        self, vocabulary: Vocabulary, settings: Mapping[str, Any], rules: WordRules
    ) -> None:
        self.vocabulary = vocabulary
        self.settings = settings
        self.rules = rules
        self.order: int = settings["order"]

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

    def __init__(
        self,
        vocabulary: Vocabulary,
        index: Index,
        settings: Mapping[str, Any],
        rules: WordRules = CURRENT,
    ) -> None:
        super().__init__(vocabulary, settings, rules)
        self.index = freeze(index)

    def page_in(self) -> None:
        """Touch every page in order, so that no later query waits for the disk."""
        for name in _STORED_ARRAYS:
            getattr(self.index, name).ravel().view(np.uint8)[:: mmap.PAGESIZE].sum()

    def to_bundle(self) -> Bundle:
        tables = self.index.tables
        layout = {"patterns": tables["pattern"].tolist(), "sizes": tables["size"].tolist()}
        arrays = {name: getattr(self.index, name) for name in _STORED_ARRAYS}
        arrays |= self.vocabulary.to_arrays("vocabulary")
        return Bundle(
            KIND, VERSION, {**self.settings, **layout, SETTING: self.rules.version}, arrays
        )

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        if bundle.kind != KIND or bundle.version > VERSION:
            raise ModelError(
                f"expected a model of kind {KIND!r} in format {VERSION}, "
                f"not {bundle.kind!r} in format {bundle.version}"
            )
        settings = dict(bundle.settings)
        index = Index(
            tables=lay_out_tables(settings.pop("patterns"), settings.pop("sizes")),
            interpolated=settings["smoothing"] != "arpa",
            **{name: bundle.arrays[name] for name in _STORED_ARRAYS},
        )
        return cls(
            Vocabulary.from_arrays(bundle.arrays, "vocabulary"),
            index,
            settings,
            stored_rules(settings),
        )


def freeze(index: Index) -> Index:
    """Make the arrays read-only, as a loaded model's are, so that kernels are compiled once."""
    for name in _STORED_ARRAYS:
        getattr(index, name).flags.writeable = False
    return index
