"""From a model's own σ to intervals that hold on data like the calibration data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from diglot.core.arrays import Float32s, Float64s

METHODS = ("conformal", "affine")
MIN_ROWS = 20
MIN_PAIR_ROWS = 200  # with fewer, a pair's own 90% interval is off by more than 4 points too often

_SMALLEST_SIGMA = 1e-9
_normal_tail = np.vectorize(lambda z: math.erfc(z / math.sqrt(2)) / 2, otypes=[float])


@dataclass(frozen=True)
class ErrorShape:
    """How far the truth lies from the score, in σ: as these sorted `ratios`, or as a Gaussian."""

    ratios: Float32s | None = None

    def reaches(self, level: float) -> bool:
        return self.ratios is None or self._rank(level, len(self.ratios)) <= len(self.ratios)

    def radius(self, level: float) -> float:
        """Split conformal prediction: the ⌈(n + 1) · level⌉-th smallest ratio."""
        gaussian = NormalDist().inv_cdf((1 + level) / 2)
        if self.ratios is None:
            return gaussian
        if not self.reaches(level):
            return max(gaussian, float(self.ratios[-1]))
        return float(self.ratios[self._rank(level, len(self.ratios)) - 1])

    def chance_below(self, distances: Float64s) -> Float64s:
        """The chance that the truth is under score + distance · σ. It agrees with `radius`."""
        if self.ratios is None:
            tail = _normal_tail(np.abs(distances))
        else:
            shares = np.arange(len(self.ratios) + 1) / (len(self.ratios) + 1)
            tail = (1 - np.interp(np.abs(distances), np.append(0, self.ratios), shares)) / 2
        chances: Float64s = np.where(distances < 0, tail, 1 - tail)
        return chances

    @staticmethod
    def _rank(level: float, count: int) -> int:
        return max(math.ceil((count + 1) * level - 1e-9), 1)


@dataclass(frozen=True)
class Calibration:
    """σ'² = floor² + (slope · σ)², and |error| / σ' for each language pair and for all ("")."""

    floor: float
    slope: float
    ratios: Mapping[str, Float32s]

    @classmethod
    def fit(
        cls, errors: Float64s, sigmas: Float64s, pairs: Sequence[str], method: str
    ) -> "Calibration":
        floor, slope = _fit_affine(errors, sigmas)
        if method == "affine":
            return cls(floor, slope, {})
        ratios = (np.abs(errors) / cls(floor, slope, {}).sigma(sigmas)).astype(np.float32)
        groups = {pair: ratios[np.array(pairs) == pair] for pair in sorted(set(pairs))}
        groups = {pair: group for pair, group in groups.items() if len(group) >= MIN_PAIR_ROWS}
        return cls(
            floor, slope, {p: np.sort(group) for p, group in (groups | {"": ratios}).items()}
        )

    def sigma(self, raw: Float64s) -> Float64s:
        return np.maximum(np.hypot(self.floor, self.slope * raw), _SMALLEST_SIGMA)

    def shape(self, pair: str) -> ErrorShape:
        return ErrorShape(self.ratios.get(pair, self.ratios.get("")))


UNCALIBRATED = Calibration(0.0, 1.0, {})


def _fit_affine(errors: Float64s, sigmas: Float64s) -> tuple[float, float]:
    """Maximum likelihood. Given the floor's share of the variance, the size has a closed form."""
    squares, sharpness = errors**2, float(np.mean(sigmas**2))
    if not sharpness or not squares.any():
        # The model has no σ of its own. Should dropout give it one, that adds to the floor.
        return math.sqrt(squares.mean()), 1.0

    def fit(share: float) -> tuple[float, float, float]:
        variances = share + (1 - share) * sigmas**2 / sharpness
        size = float(np.mean(squares / variances))
        cost = math.log(size) + float(np.log(variances).mean())
        return cost, math.sqrt(size * share), math.sqrt(size * (1 - share) / sharpness)

    _, floor, slope = min(fit(share) for share in np.linspace(1e-3, 1, 200) ** 2)
    return floor, slope
