"""What an alignment model says of each of its words, worked out once for all parts of an audit."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diglot.align.em.counts import ONE
from diglot.align.lexicon import Lexicon
from diglot.align.model import AlignmentModel
from diglot.align.options import FORWARD
from diglot.align.words import WHOLE, Forms
from diglot.core.arrays import Array, Float64s, Int64s
from diglot.core.columns import column_of, numbers_of
from diglot.core.hashes import text_hashes
from diglot.text.opposites import Senses, senses_of

STEM = 5  # letters; a level that the aligner has too

_REPEATED = 1.5  # links; more than one pair can give
_LEAST_LINKS = 0.3


class Usual(NamedTuple):
    """For each word or stem: the other side's word that it is linked to most, and how often."""

    words: Int64s
    links: Float64s


class Background:
    def __init__(self, model: AlignmentModel) -> None:
        self.model = model
        counts = model.parameters[0].counts
        self._ids, self._links = (counts.ids(0), counts.ids(1)), counts.counts / ONE
        self._words = [side.level(WHOLE) for side in model.words]
        self._strong = np.flatnonzero(self._links > _LEAST_LINKS)
        self.habits: dict[int, tuple[str, float]] = {}  # as far as they were asked for
        self._senses: dict[int, Senses] = {}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model, FORWARD)

    @cached_property
    def repeated_links(self) -> list[Array]:
        """For each side, each word's links to translations that it gets more than once."""
        return [self._sums(side, self._links > _REPEATED) for side in (0, 1)]

    @cached_property
    def copy_links(self) -> list[Array]:
        """For each side, each word's links to a copy of itself."""
        twins = self._words[0].vocabulary.find(self._words[1].vocabulary.column)
        return [self._sums(side, twins[self._ids[1]] == self._ids[0]) for side in (0, 1)]

    @cached_property
    def letters(self) -> list[float]:
        """Of each side of the training text."""
        spelt = (words.spellings for words in self.model.words)
        return [float(numbers_of(pc.utf8_length(v.column)) @ uses[:-1]) for v, uses in spelt]

    @cached_property
    def hashes(self) -> list[Array]:
        """Of each side's words, and 0 for an unknown one."""
        return [np.append(text_hashes(one.vocabulary.column), np.uint64(0)) for one in self._words]

    @cached_property
    def signatures(self) -> list[Array]:
        """Of each side's words, as in `Forms`, and none for an unknown one."""
        forms = (Forms(words, words.level(WHOLE).vocabulary) for words in self.model.words)
        return [np.pad(own.signatures, ((0, 1), (0, 0))) for own in forms]

    @cached_property
    def usual(self) -> list[dict[int, Usual]]:
        """For each side, of its words and of its stems."""
        return [{letters: self._usual(n, letters) for letters in (WHOLE, STEM)} for n in (0, 1)]

    def senses(self, side: int) -> Senses:
        """Of an English side's words, and then of an unknown one."""
        if side not in self._senses:
            words = pa.concat_arrays([self._words[side].vocabulary.column, column_of([""])])
            self._senses[side] = senses_of(words)
        return self._senses[side]

    def links_between(self, source: Array, target: Array) -> Float64s:
        keys, links = self._sorted
        asked = source.astype(np.int64) << 32 | target
        places = np.searchsorted(keys[:-1], asked)
        return np.asarray(links[places] * (keys[places] == asked))

    @cached_property
    def _sorted(self) -> tuple[Int64s, Float64s]:
        keys = self.model.parameters[0].counts.keys[self._strong]
        order = np.argsort(keys)
        return np.append(keys[order], -1), np.append(self._links[self._strong][order], 0)

    def _usual(self, side: int, letters: int) -> Usual:
        words, ours = self.model.words[side], self._ids[side][self._strong].astype(np.int64)
        ours = ours if letters == WHOLE else words.parents(letters)[ours].astype(np.int64)
        keys, cells = np.unique(ours << 32 | self._ids[1 - side][self._strong], return_inverse=True)
        links = np.bincount(cells, self._links[self._strong])
        size, unknown = len(words.level(letters).frequencies), len(self._words[1 - side].vocabulary)
        usual = Usual(np.full(size, unknown), np.zeros(size))
        order = np.argsort(links, kind="stable")
        rows = keys[order] >> 32  # the last of a row stays
        usual.words[rows], usual.links[rows] = keys[order] & 0xFFFFFFFF, links[order]
        return usual

    def _sums(self, side: int, chosen: Array) -> Array:
        ids, links = self._ids[side][chosen], self._links[chosen]
        return np.bincount(ids, links, len(self._words[side].frequencies))
