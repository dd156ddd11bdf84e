"""Statistics over scores: how good the error bars are, and which system is better."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import NormalDist

import numpy as np

from diglot.core.arrays import Float64s
from diglot.quality.calibration import ErrorShape
from diglot.quality.results import Difference, QualityEvaluation, Uncertainty

_LEVELS = ((np.arange(100) + 0.5) / 100).tolist()
_LEAST_COMPARED = 20  # segments; resamples of fewer are far too sure of themselves


def pearson(first: Float64s, second: Float64s) -> float | None:
    """None if either side is constant."""
    if not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def evaluate(
    truth: Float64s,
    scores: Float64s,
    sigmas: Float64s | None,
    pairs: Sequence[str],
    shape: ErrorShape,
    level: float,
) -> QualityEvaluation:
    """The measures of Glushkova et al. (2021)."""
    names, errors = np.array(pairs), np.abs(truth - scores)
    parts = {}
    for pair in sorted(set(pairs)) if len(set(pairs)) > 1 else []:
        rows = names == pair
        part = truth[rows], scores[rows], None if sigmas is None else sigmas[rows]
        parts[pair or "none"] = evaluate(*part, [], shape, level)
    fixed = np.full(len(errors), max(math.sqrt(np.mean(errors**2)), 1e-9))
    return QualityEvaluation(
        rows=len(errors),
        level=level,
        pps=pearson(truth, scores),
        model=None if sigmas is None else _uncertainty(errors, sigmas, shape, level),
        fixed=_uncertainty(errors, fixed, ErrorShape(), level),
        by_language_pair=parts,
    )


def _uncertainty(
    errors: Float64s, sigmas: Float64s, shape: ErrorShape, level: float
) -> Uncertainty:
    ratios = errors / sigmas

    def coverage(at: float) -> float:
        return float(np.mean(ratios <= shape.radius(at)))

    curve = [(at, coverage(at)) for at in _LEVELS]
    return Uncertainty(
        ups=pearson(errors, sigmas),
        nll=float(np.mean(np.log(sigmas) + ratios**2 / 2)) + math.log(2 * math.pi) / 2,
        ece=float(np.mean([abs(covered - at) for at, covered in curve])),
        sharpness=float(np.mean(sigmas**2)),
        coverage=coverage(level),
        curve=curve,
    )


def system_radius(scores: Float64s, radii: Float64s | None, level: float) -> float | None:
    """Half the interval of a mean score, from the choice of segments and from their own errors.

    The errors are taken to be independent, so a bias of the model on the whole text is not in it.
    """
    if radii is None and len(scores) < 2:
        return None
    spread = float(scores.var(ddof=1)) if len(scores) > 1 else 0.0
    own = 0.0 if radii is None else float(np.mean(radii**2))
    return math.sqrt((NormalDist().inv_cdf((1 + level) / 2) ** 2 * spread + own) / len(scores))


def paired_bootstrap(
    systems: Mapping[str, Float64s], resamples: int, level: float, seed: int
) -> list[Difference]:
    """Compare each two systems on the same resamples of the segments (Koehn 2004)."""
    table = np.stack(list(systems.values()))
    count, random = table.shape[1], np.random.default_rng(seed)
    draws = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(resamples)
    )
    means = np.stack([(table * draw).mean(1) for draw in draws], 1)
    differences = []
    for (first, ours), (second, theirs) in combinations(zip(systems, means, strict=True), 2):
        gaps, seen = ours - theirs, float(systems[first].mean() - systems[second].mean())
        low, high = np.quantile(gaps, [(1 - level) / 2, (1 + level) / 2]).tolist()
        as_extreme = int(np.count_nonzero(np.abs(gaps - seen) >= abs(seen)))
        p_value = (as_extreme + 1) / (resamples + 1)
        verdict = "significant" if p_value < 1 - level else "may be chance"
        differences.append(
            Difference(
                first=first,
                second=second,
                difference=seen,
                low=low,
                high=high,
                wins=float(np.mean(gaps > 0)),
                p_value=p_value,
                verdict="too few segments to tell" if count < _LEAST_COMPARED else verdict,
            )
        )
    return differences
