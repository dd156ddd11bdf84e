"""Position models in which each word chooses on its own: IBM 1, IBM 2 and the diagonal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from diglot.align.em.counts import ONE
from diglot.align.grids import Grids, row_width
from diglot.core.arrays import Array, Float32s, Float64s, Int64s, offsets_of
from diglot.core.errors import InputError
from diglot.core.runtime.kernels import inline_kernel, kernel
from diglot.core.runtime.lanes import LANES, load, splat, store, total

MAX_TABLE_ENTRIES = 1 << 28

_MAX_TENSION = 30.0


class Positions(Protocol):
    """Where a word looks for its link, before the words themselves have a say."""

    @property
    def name(self) -> str: ...

    def new_tally(self) -> Array:
        """Zeroed statistics, in int64 fixed point, for `to_posteriors` to add to."""

    def to_posteriors(self, grids: Grids, tally: Array | None) -> float:
        """Turn translation probabilities into posteriors in place; return the log-likelihood."""

    def reestimated(self, tally: Array) -> Self: ...

    def towards(self, other: Self, share: float) -> Self:
        """Moved towards what was learned from a new text, which is this share of all the text."""

    def table(self, given: int, emitted: int) -> Float64s:
        """The probabilities for one pair of lengths; see `Aligner.alignment_table`."""

    def to_arrays(self) -> dict[str, Array]: ...


@dataclass(frozen=True)
class Ibm1Positions:
    """IBM model 1 (Brown et al. 1993): every position is as likely as any other.

    p(a_j = i) = 1 / (I + 1), for emitted word j, I given words and NULL
    """

    has_null: bool = True

    name = "ibm1"

    def new_tally(self) -> Array:
        return np.zeros(0, np.int64)

    def to_posteriors(self, grids: Grids, tally: Array | None) -> float:
        if not self.has_null:
            _drop_null(grids)
        choices = np.maximum(grids.given + self.has_null, 1)
        return normalize(grids) - float((grids.emitted * np.log(choices))[grids.given > 0].sum())

    def reestimated(self, tally: Array) -> "Ibm1Positions":
        return self

    def towards(self, other: "Ibm1Positions", share: float) -> "Ibm1Positions":
        return self

    def table(self, given: int, emitted: int) -> Float64s:
        row = np.array([self.has_null] + [1] * given) / (given + self.has_null)
        return np.tile(row, (emitted, 1))

    def to_arrays(self) -> dict[str, Array]:
        return {"has_null": np.array([self.has_null])}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Ibm1Positions":
        return cls(bool(arrays["has_null"][0]))


@dataclass(frozen=True)
class DiagonalPositions:
    """exp(-tension * distance from the diagonal) (Dyer, Chahuneau and Smith 2013)."""

    tension: float = 2.0
    null: float = 0.08

    name = "diagonal"

    def new_tally(self) -> Array:
        """The links' distance from the diagonal, and its mean and variance under the model."""
        return np.zeros(3, np.int64)

    def to_posteriors(self, grids: Grids, tally: Array | None) -> float:
        _weigh_by_diagonal(grids, self.tension, self.null, np.ones(len(grids.given), bool))
        likelihood = normalize(grids)
        if tally is not None:
            tally += (_measure_distances(grids, self.tension) * ONE).astype(np.int64)
        return likelihood

    def reestimated(self, tally: Array) -> "DiagonalPositions":
        found, expected, variance = tally
        newton_step = (expected - found) / max(variance, 1)
        return replace(self, tension=float(np.clip(self.tension + newton_step, 0, _MAX_TENSION)))

    def towards(self, other: "DiagonalPositions", share: float) -> "DiagonalPositions":
        return replace(self, tension=self.tension + share * (other.tension - self.tension))

    def table(self, given: int, emitted: int) -> Float64s:
        places = [(np.arange(length) + 0.5) / length for length in (given, emitted)]
        weights = np.exp(-self.tension * np.abs(places[0] - places[1][:, None]))
        weights *= (1 - self.null) / weights.sum(axis=1, keepdims=True)
        return np.column_stack([np.full(emitted, self.null), weights])

    def to_arrays(self) -> dict[str, Array]:
        return {"tension_and_null": np.array([self.tension, self.null])}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "DiagonalPositions":
        return cls(*arrays["tension_and_null"].tolist())


@dataclass(frozen=True)
class Ibm2Positions:
    """IBM model 2 (Brown et al. 1993): a table for each pair of lengths seen in training.

    p(a_j = i) = a(i | j, I, J), for word j of J emitted words, and I given ones
    """

    shapes: Int64s  # given length * 2**16 + emitted length, in rising order
    probabilities: Float32s  # for each shape, [emitted, given + 1]
    unseen: DiagonalPositions = field(default=DiagonalPositions(tension=4.0))

    name = "ibm2"

    @classmethod
    def uniform(cls, lengths: Iterable[tuple[Int64s, ...]]) -> "Ibm2Positions":
        """`lengths` yields those of the given and of the emitted sides."""
        shapes = np.zeros(0, np.int64)
        for given, emitted in lengths:
            shapes = np.union1d(shapes, (given << 16 | emitted)[given > 0])
        widths, rows = (shapes >> 16) + 1, shapes & 0xFFFF
        if (entries := int(widths @ rows)) > MAX_TABLE_ENTRIES:
            raise InputError(
                f"ibm2 would need a table of {entries:,} entries for these sentence lengths, and "
                f"the limit is {MAX_TABLE_ENTRIES:,}; use another method, such as diagonal"
            )
        return cls(shapes, np.repeat((1 / widths).astype(np.float32), widths * rows))

    def new_tally(self) -> Array:
        return np.zeros(len(self.probabilities), np.int64)

    def to_posteriors(self, grids: Grids, tally: Array | None) -> float:
        starts = self._starts(grids.given, grids.emitted)
        _weigh_by_table(grids, starts, self.probabilities)
        _weigh_by_diagonal(grids, self.unseen.tension, self.unseen.null, starts < 0)
        likelihood = normalize(grids)
        if tally is not None:
            _count_positions(grids, starts, tally)
        return likelihood

    def reestimated(self, tally: Array) -> "Ibm2Positions":
        smoothed = tally + tally[tally > 0].min() / 2
        widths = np.repeat((self.shapes >> 16) + 1, self.shapes & 0xFFFF)
        smoothed /= np.repeat(np.add.reduceat(smoothed, offsets_of(widths)[:-1]), widths)
        return replace(self, probabilities=smoothed.astype(np.float32))

    def towards(self, other: "Ibm2Positions", share: float) -> "Ibm2Positions":
        """Lengths that only one of the two has seen keep its rows."""
        shapes = np.union1d(self.shapes, other.shapes)
        sizes = _table_sizes(shapes)
        sums, weights = np.zeros((2, sizes.sum()))
        for model, weight in ((self, 1 - share), (other, share)):
            has_it = np.repeat(np.isin(shapes, model.shapes), sizes)
            sums[has_it] += weight * model.probabilities
            weights[has_it] += weight
        return replace(self, shapes=shapes, probabilities=(sums / weights).astype(np.float32))

    def table(self, given: int, emitted: int) -> Float64s:
        (start,) = self._starts(np.array([given]), np.array([emitted]))
        if start < 0:
            return self.unseen.table(given, emitted)
        rows = self.probabilities[start : start + emitted * (given + 1)]
        return rows.reshape(emitted, given + 1).astype(float)

    def to_arrays(self) -> dict[str, Array]:
        return {"shapes": self.shapes, "probabilities": self.probabilities}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Ibm2Positions":
        return cls(arrays["shapes"], arrays["probabilities"])

    def _starts(self, given: Int64s, emitted: Int64s) -> Int64s:
        """Where each shape's rows start, or -1."""
        wanted = given << 16 | emitted
        found = np.searchsorted(self.shapes, wanted).clip(max=len(self.shapes) - 1)
        return np.where(self.shapes[found] == wanted, self._offsets[found], -1)

    @cached_property
    def _offsets(self) -> Int64s:
        return offsets_of(_table_sizes(self.shapes))


def _table_sizes(shapes: Int64s) -> Int64s:
    return np.asarray(((shapes >> 16) + 1) * (shapes & 0xFFFF))


@kernel
def normalize(grids: Grids) -> float:
    """Make each row sum to 1, and return the sum of the logarithms of the rows' sums."""
    likelihood = 0.0
    for pair in range(len(grids.given)):
        width, product = row_width(grids.given[pair]), 1.0
        for word in range(grids.emitted[pair]):
            row, sums = grids.starts[pair] + word * width, splat(0)
            for lane in range(row, row + width, LANES):
                sums += load(grids.cells, lane)
            mass = total(sums)
            for lane in range(row, row + width, LANES):
                store(grids.cells, lane, load(grids.cells, lane) * (np.float32(1) / mass))
            product *= mass
            if word & 7 == 7:
                likelihood, product = likelihood + np.log(product), 1.0
        likelihood += np.log(product)
    return likelihood


@inline_kernel
def _row(grids: Grids, pair: int | np.intp, word: int) -> Float32s:
    start = grids.starts[pair] + word * row_width(grids.given[pair])
    return grids.cells[start : start + grids.given[pair] + 1]


@kernel
def _drop_null(grids: Grids) -> None:
    for pair in range(len(grids.given)):
        for word in range(grids.emitted[pair]):
            _row(grids, pair, word)[0] = 0


@kernel
def _weigh_by_table(grids: Grids, starts: Int64s, probabilities: Float32s) -> None:
    for pair in np.flatnonzero(starts >= 0):
        for word in range(grids.emitted[pair]):
            row = _row(grids, pair, word)
            for column in range(len(row)):
                row[column] *= probabilities[starts[pair] + word * len(row) + column]


@kernel
def _count_positions(grids: Grids, starts: Int64s, tally: Int64s) -> None:
    for pair in np.flatnonzero(starts >= 0):
        for word in range(grids.emitted[pair]):
            row = _row(grids, pair, word)
            for column in range(len(row)):
                tally[starts[pair] + word * len(row) + column] += int(row[column] * ONE)


@inline_kernel
def _diagonal_weights(given: int, place: float, tension: float, weights: Float64s) -> float:
    """Fill in the weights of the given words for an emitted one at `place`; return their sum."""
    ratio, mass = np.exp(tension / given), 0.0
    rising = np.exp(-tension * (place - 0.5 / given))
    for position in range(given):
        weights[position] = min(rising, 1 / rising)
        mass += weights[position]
        rising *= ratio
    return mass


@kernel
def _weigh_by_diagonal(grids: Grids, tension: float, null: float, chosen: Array) -> None:
    weights = np.empty(grids.given.max())
    for pair in np.flatnonzero(chosen):
        given, emitted = grids.given[pair], grids.emitted[pair]
        for word in range(emitted):
            scale = (1 - null) / _diagonal_weights(given, (word + 0.5) / emitted, tension, weights)
            row = _row(grids, pair, word)
            row[0] *= null
            for position in range(given):
                row[position + 1] *= weights[position] * scale


@kernel
def _measure_distances(grids: Grids, tension: float) -> Float64s:
    weights, sums = np.empty(grids.given.max()), np.zeros(3)
    for pair in range(len(grids.given)):
        given, emitted = grids.given[pair], grids.emitted[pair]
        for word in range(emitted):
            place, row = (word + 0.5) / emitted, _row(grids, pair, word)
            mass = _diagonal_weights(given, place, tension, weights)
            found = mean = square = 0.0
            for position in range(given):
                distance = abs((position + 0.5) / given - place)
                found += row[position + 1] * distance
                mean += weights[position] * distance / mass
                square += weights[position] * distance**2 / mass
            sums[0] += found
            sums[1] += (1 - row[0]) * mean
            sums[2] += (1 - row[0]) * (square - mean**2)
    return sums
