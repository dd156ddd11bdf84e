"""What scoring, comparing and evaluating return."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from diglot.core.files import PathLike
from diglot.core.plots import panels


@dataclass(frozen=True, slots=True, kw_only=True)
class SegmentScore:
    """One translation's score. A field is None where the model or the call gives no such thing.

    `flags` may hold "truncated", "empty", "untranslated" and "language". The last five fields are
    taken over dropout passes or an ensemble's members, before any calibration.
    """

    score: float
    sigma: float | None = None
    low: float | None = None
    high: float | None = None
    chance_below: float | None = None
    flags: tuple[str, ...] = ()
    score_mean: float | None = None
    score_variance: float | None = None
    aleatoric_mean: float | None = None
    aleatoric_variance: float | None = None
    total_variance: float | None = None


@dataclass(frozen=True, kw_only=True)
class QualityScores:
    """A system's mean score, an interval for its mean over text like this, and each segment."""

    score: float
    low: float | None
    high: float | None
    level: float
    segments: list[SegmentScore] = field(repr=False)
    signature: str


@dataclass(frozen=True, kw_only=True)
class Difference:
    """`first` minus `second`. `wins` is the share of resamples in which `first` is ahead.

    `verdict` is "significant", "may be chance" or "too few segments to tell".
    """

    first: str
    second: str
    difference: float
    low: float
    high: float
    wins: float
    p_value: float
    verdict: str


@dataclass(frozen=True, kw_only=True)
class QualityComparison:
    """Systems from best to worst, and the difference between each two."""

    systems: Mapping[str, QualityScores]
    differences: list[Difference]


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """How well some σ describes the errors. `curve` is (level, coverage) at 100 levels."""

    ups: float | None
    nll: float
    ece: float
    sharpness: float
    coverage: float
    curve: list[tuple[float, float]] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class QualityEvaluation:
    """A model against people's scores. `fixed` has the one σ that suits these very rows best."""

    rows: int
    level: float
    pps: float | None
    model: Uncertainty | None
    fixed: Uncertainty
    by_language_pair: Mapping[str, "QualityEvaluation"]

    def plot(self, path: PathLike) -> None:
        """Draw coverage against level as PNG, SVG or PDF. Needs the `plot` extra."""
        with panels(path, columns=2) as (whole, gaps):
            whole.plot([0, 1], [0, 1], color="black", linewidth=0.7)
            gaps.axhline(0, color="black", linewidth=0.7)
            for name, style, result in (("model", "-", self.model), ("fixed σ", "--", self.fixed)):
                if result:
                    label = f"{name} (NLL {result.nll:.3f}, ECE {result.ece:.3f})"
                    whole.plot(*zip(*result.curve, strict=True), style, label=label)
            for pair, part in (self.by_language_pair or {"all rows": self}).items():
                levels, covered = zip(*(part.model or part.fixed).curve, strict=True)
                gaps.plot(levels, [c - n for n, c in zip(levels, covered, strict=True)], label=pair)
            whole.set(xlabel="Level of the interval", ylabel="Share of scores covered")
            gaps.set(xlabel="Level of the interval", ylabel="Coverage minus level")
            whole.legend(fontsize="small")
            gaps.legend(fontsize="small", ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
