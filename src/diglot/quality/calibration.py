"""From a model's own σ to intervals that hold on data like the calibration data."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist

import numpy as np

from diglot.core.arrays import Float32s, Float64s

METHODS = ("conformal", "affine")
MIN_ROWS = 20
MIN_PAIR_ROWS = 200  # with fewer, a pair's own 90% interval is off by more than 4 points too often

_WIDTH_LEVEL = 0.9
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
    """σ'² = floor² + (slope · σ)², and |error| / σ' for each language pair and for all ("").

    `widths` multiply σ' in those scripts whose errors are larger than the model believes. A text
    tells its script, so this needs no language to be named.
    """

    floor: float
    slope: float
    ratios: Mapping[str, Float32s]
    widths: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        errors: Float64s,
        sigmas: Float64s,
        pairs: Sequence[str],
        scripts: Sequence[str],
        method: str,
    ) -> "Calibration":
        affine = cls(*_fit_affine(errors, sigmas), {})
        if method == "affine":
            return affine

        def ratios_under(calibration: Calibration) -> Float32s:
            return (np.abs(errors) / calibration.sigma(sigmas, scripts)).astype(np.float32)

        everyone = np.sort(ratios := ratios_under(affine))
        usual = ErrorShape(everyone).radius(_WIDTH_LEVEL)
        radii = {s: ErrorShape(own).radius(_WIDTH_LEVEL) for s, own in _groups(ratios, scripts)}
        widened = replace(affine, widths={s: r / usual for s, r in radii.items() if r > usual > 0})
        return replace(widened, ratios=dict(_groups(ratios_under(widened), pairs)) | {"": everyone})

    def sigma(self, raw: Float64s, scripts: Sequence[str]) -> Float64s:
        widths = np.array([self.widths.get(script, 1.0) for script in scripts])
        sigmas: Float64s = np.hypot(self.floor, self.slope * raw) * widths
        return np.maximum(sigmas, _SMALLEST_SIGMA)

    def shape(self, pair: str) -> ErrorShape:
        return ErrorShape(self.ratios.get(pair, self.ratios.get("")))


UNCALIBRATED = Calibration(0.0, 1.0, {})


def _groups(ratios: Float32s, names: Sequence[str]) -> Iterator[tuple[str, Float32s]]:
    """The sorted ratios of each name that has enough rows."""
    for name, rows in sorted(Counter(names).items()):
        if rows >= MIN_PAIR_ROWS:
            yield name, np.sort(ratios[np.array(names) == name])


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
