"""A DUP model by itself, whose score is the error that it expects of another model."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from diglot.core.errors import InputError
from diglot.core.progress import counted, log, progress
from diglot.quality.measures import system_radius
from diglot.quality.network.embedding import Passes, windows
from diglot.quality.network.estimator import Estimator
from diglot.quality.results import QualityScores, SegmentScore
from diglot.quality.scoring import report_flags
from diglot.quality.segments import Segment, read_number

SCALE = "the predicted error of another model's score; lower means more to be trusted"


def predicted_errors(
    dup: Estimator,
    groups: Sequence[Sequence[Segment]],
    f1: Iterable[float | str] | None,
    passes: Passes,
    level: float,
    signature: str,
) -> QualityScores:
    """A group is one translation with each of its references. `f1` has a score for each group."""
    segments = [segment for group in groups for segment in group]
    sizes = np.array([len(group) for group in groups])
    inputs = torch.tensor(
        np.repeat(_first_scores(dup, f1, len(groups)), sizes), dtype=torch.float32
    )
    table = np.zeros((2, len(segments)))
    with torch.no_grad(), progress("Scoring", len(segments)) as advance:
        for window in windows(segments):
            embedded = dup.embed([segments[index] for index in window], passes)
            errors, _ = dup.head(embedded, inputs[window].to(dup.encoder.device))
            table[:, window] = errors.cpu().numpy(), embedded.truncated.cpu().numpy()
            advance(len(window))
    errors, truncated = np.add.reduceat(table, sizes.cumsum() - sizes, axis=1) / sizes
    flags = [("truncated",) if share else () for share in truncated]
    report_flags("The translations", flags)
    mean, radius = float(errors.mean()), system_radius(errors, None, level)
    return QualityScores(
        score=mean,
        low=None if radius is None else mean - radius,
        high=None if radius is None else mean + radius,
        level=level,
        segments=[
            SegmentScore(score=e, flags=f) for e, f in zip(errors.tolist(), flags, strict=True)
        ],
        signature=signature,
    )


def _first_scores(dup: Estimator, f1: Iterable[float | str] | None, count: int) -> list[float]:
    if f1 is None:
        usual = float(dup.head.prediction.mean)
        log.warning(
            f"The first model's scores are not given (--f1), so each is taken to be {usual:.3g}, "
            "their mean in training."
        )
        return [usual] * count
    if isinstance(f1, str) or not isinstance(f1, Iterable):
        raise InputError("f1 must be a list of scores, one for each segment")
    scores = [read_number(score, f"segment {n}: f1") for n, score in enumerate(f1, 1)]
    if len(scores) != count:
        raise InputError(f"f1: {counted(len(scores), 'score')} for {counted(count, 'segment')}")
    return scores
