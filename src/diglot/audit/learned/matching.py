"""How often each word of a memory has a match on the other side."""

import numpy as np

from diglot.align.words import WHOLE
from diglot.audit.learned.background import STEM
from diglot.audit.learned.sides import Side
from diglot.core.arrays import Float64s

_PRIOR, _PRIOR_USES = 0.3, 1.5


class Matching:
    """Of one side. A word that is seldom seen is taken to be like the others of its stem."""

    def __init__(self, side: Side) -> None:
        self._tallies = []
        for letters in (STEM, WHOLE):
            ids = side.forms.ids(letters)[side.ids]
            size = len(side.known_words.level(letters).frequencies)
            weights = (ids < size - 1).astype(float)
            matches, uses = (np.bincount(ids, n * weights, size) for n in (side.match, 1))
            self._tallies.append((letters, matches, uses))

    def lacks(self, side: Side) -> Float64s:
        """For each token, how strange it is that it has no match, or 0 if it has one."""
        usual, own = np.full(len(side.ids), _PRIOR), np.minimum(side.copies, 1)
        for letters, matches, uses in self._tallies:
            ids = side.forms.ids(letters)[side.ids]
            others = (uses[ids] - own).clip(0)
            matched = (matches[ids] - own * side.match).clip(0, others)
            usual = (matched + _PRIOR_USES * usual) / (others + _PRIOR_USES)
        return np.asarray(-np.log1p(-usual.clip(0, 0.99)) * (1 - side.match))
