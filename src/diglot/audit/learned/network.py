"""The small networks that turn features into a verdict and a risk.

scripts/audit_networks.py fits them, and docs/model-cards.md tells on what.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from diglot.audit.learned.sides import Features
from diglot.core.arrays import Array, Float64s, Int64s

LAYERS = "first", "second", "last"
MEANING = "wrong", "omitted", "added"
LANGUAGE = "foreign source", "foreign target", "swapped"

_AT_ONCE = 2048


class Judgement(NamedTuple):
    verdicts: Int64s  # the likeliest fault of the likeliest family, by its place among all verdicts
    risks: Float64s


@dataclass
class Network:
    file: Path
    families: tuple[tuple[str, ...], ...]  # of faults

    @cached_property
    def verdicts(self) -> tuple[str, ...]:
        return "right", *(verdict for family in self.families for verdict in family)

    @cached_property
    def weights(self) -> dict[str, Array]:
        """In double precision, so that rounding does not depend on how many rows come at once."""
        with np.load(self.file) as stored:
            return {k: one if k == "features" else one.astype(float) for k, one in stored.items()}

    def judge(self, features: Features) -> Judgement:
        columns = [features[name] for name in self.weights["features"].tolist()]
        scores = np.empty((len(columns[0]), len(self.verdicts)))
        for start in range(0, len(scores), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            scores[rows] = self.log_chances(np.array([one[rows] for one in columns], float).T)
        return self.judgement(scores)

    def log_chances(self, features: Array) -> Float64s:
        """[rows, verdicts], but for a constant. No feature counts beyond the range once seen."""
        weights = self.weights
        values = features.clip(weights["least"], weights["most"])
        values = (values - weights["mean"]) / weights["spread"]
        for layer in LAYERS:
            values = values @ weights[layer] + weights[f"{layer}_bias"]
            values = values if layer == LAYERS[-1] else np.maximum(values, 0)
        return np.asarray(values)

    def judgement(self, scores: Float64s) -> Judgement:
        """The odds of a fault are tempered, since a free translation looks like one too."""
        belongs = np.array([[one in family for one in self.verdicts] for family in self.families])
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        verdicts = np.where(belongs[(chances @ belongs.T).argmax(axis=1)], chances, -1).argmax(1)
        right, faulty = np.sqrt(chances[:, 0]), np.sqrt(chances[:, 1:].sum(axis=1))
        return Judgement(verdicts, (faulty / (right + faulty)).round(6))


_FOLDER = Path(__file__).with_name("weights")
PAIRS = Network(_FOLDER / "pairs.npz", (MEANING, LANGUAGE))
NEGATIONS = Network(_FOLDER / "negations.npz", (("lost negation",), ("added negation",)))
COUPLES = Network(_FOLDER / "couples.npz", (("opposite",),))
