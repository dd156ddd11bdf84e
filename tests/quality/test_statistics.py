import math
from statistics import NormalDist

import numpy as np
import pytest
import torch

from diglot.quality import measures
from diglot.quality.calibration import Calibration, ErrorShape
from diglot.quality.network.head import sparsemax


def test_the_affine_fit_recovers_floor_and_slope():
    random = np.random.default_rng(0)
    sigmas = random.uniform(0, 1, 20_000)
    fit = Calibration.fit(random.normal(0, np.hypot(0.3, 2 * sigmas)), sigmas, [], [], "affine")
    assert (fit.floor, fit.slope) == pytest.approx((0.3, 2), rel=0.05)


def test_the_conformal_radius_is_the_right_rank():
    shape = ErrorShape(np.arange(1, 21, dtype=np.float32))
    assert [shape.radius(level) for level in (0.5, 0.9, 0.95)] == [11, 19, 20]
    assert shape.reaches(0.95)
    assert not shape.reaches(0.96)


def test_conformal_intervals_hold_for_errors_that_are_not_gaussian():
    errors, ones = np.random.default_rng(0).standard_t(2, (2, 5000)), np.ones(5000)
    fit = Calibration.fit(errors[0], ones, [""] * 5000, [""] * 5000, "conformal")
    covered = np.abs(errors[1]) <= fit.sigma(ones, [""] * 5000) * fit.shape("").radius(0.8)
    assert covered.mean() == pytest.approx(0.8, abs=0.02)


def test_intervals_widen_for_a_script_with_larger_errors_and_narrow_for_none():
    scripts, ones = ["calm", "calm", "calm", "wild"] * 2500, np.ones(10_000)
    is_wild = np.array(scripts) == "wild"
    errors = np.random.default_rng(0).normal(0, 1 + is_wild, (2, 10_000))
    fit = Calibration.fit(errors[0], ones, [""] * 10_000, scripts, "conformal")
    covered = np.abs(errors[1]) <= fit.sigma(ones, scripts) * fit.shape("").radius(0.9)
    assert list(fit.widths) == ["wild"]
    assert covered[is_wild].mean() == pytest.approx(0.9, abs=0.02)


def test_measures_match_their_definitions():
    random = np.random.default_rng(0)
    scores, sigmas = random.normal(size=200), random.uniform(0.2, 1, 200)
    truth = random.normal(scores, 2 * sigmas)
    found = measures.evaluate(truth, scores, sigmas, ["a", "b"] * 100, ErrorShape(), 0.9)
    laws = [
        (NormalDist(mean, sigma), y) for mean, sigma, y in zip(scores, sigmas, truth, strict=True)
    ]

    def coverage(level):
        return np.mean([abs(2 * law.cdf(y) - 1) <= level for law, y in laws])

    assert found.pps == pytest.approx(np.corrcoef(truth, scores)[0, 1])
    assert found.model.ups == pytest.approx(np.corrcoef(abs(truth - scores), sigmas)[0, 1])
    assert found.model.nll == pytest.approx(-np.mean([math.log(law.pdf(y)) for law, y in laws]))
    assert found.model.sharpness == pytest.approx(np.mean(sigmas**2))
    assert found.model.coverage == coverage(0.9)
    levels = np.linspace(0.005, 0.995, 100)
    assert found.model.ece == pytest.approx(np.mean([abs(coverage(at) - at) for at in levels]))
    assert found.fixed.sharpness == pytest.approx(np.mean((truth - scores) ** 2))
    assert found.fixed.ups is None
    assert found.by_language_pair["b"].pps == pytest.approx(
        np.corrcoef(truth[1::2], scores[1::2])[0, 1]
    )


def test_the_bootstrap_finds_few_differences_between_equal_systems():
    random, false_alarms = np.random.default_rng(0), 0
    for seed in range(100):
        shared = random.normal(size=100)
        systems = {name: shared + random.normal(0, 0.1, 100) for name in "ab"}
        false_alarms += measures.paired_bootstrap(systems, 99, 0.9, seed)[0].p_value <= 0.1
    assert 4 <= false_alarms <= 17


def test_a_systems_interval_holds_its_mean():
    random, radii = np.random.default_rng(0), np.full(50, 0.5 * NormalDist().inv_cdf(0.95))
    draws = random.normal(size=(1000, 50))
    true_means = random.normal(0, 0.5 / math.sqrt(50), 1000)
    gaps = abs(draws.mean(1) - true_means)
    covered = gaps <= [measures.system_radius(scores, radii, 0.9) for scores in draws]
    assert covered.mean() == pytest.approx(0.9, abs=0.03)


def test_sparsemax_projects_onto_the_simplex():
    weights = torch.tensor([[1.0, 0.5, -1.0], [0.0, 0.0, -1e20]])
    assert sparsemax(weights).tolist() == [[0.75, 0.25, 0], [0.5, 0.5, 0]]
