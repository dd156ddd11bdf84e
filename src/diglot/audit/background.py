"""What an alignment model says of each of its words, worked out once for all parts of an audit."""

from functools import cached_property

import numpy as np

from diglot.align.em.counts import ONE
from diglot.align.lexicon import Lexicon
from diglot.align.model import AlignmentModel
from diglot.align.options import FORWARD
from diglot.align.words import WHOLE
from diglot.core.arrays import Array

_REPEATED = 1.5  # links; more than one pair can give


class Background:
    def __init__(self, model: AlignmentModel) -> None:
        self.model = model
        self._counts = model.parameters[0].counts
        self._words = [side.level(WHOLE) for side in model.words]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model, FORWARD)

    @cached_property
    def repeated_links(self) -> list[Array]:
        """For each side, each word's links to translations that it gets more than once."""
        is_repeated = self._counts.counts > _REPEATED * ONE
        return [self._links(side, is_repeated) for side in (0, 1)]

    @cached_property
    def copy_links(self) -> Array:
        """Each source word's links to a copy of itself."""
        twins = self._words[0].vocabulary.find(self._words[1].vocabulary.column)
        return self._links(0, twins[self._counts.ids(1)] == self._counts.ids(0))

    def _links(self, side: int, chosen: Array) -> Array:
        ids, links = self._counts.ids(side)[chosen], self._counts.counts[chosen] / ONE
        return np.bincount(ids, links, len(self._words[side].frequencies))
