"""From a network's raw output to marked segment scores with intervals."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float64s
from diglot.core.errors import InputError
from diglot.core.progress import counted, log
from diglot.quality.calibration import ErrorShape
from diglot.quality.marks import find_mark, in_other_language
from diglot.quality.measures import system_radius
from diglot.quality.network.embedding import Passes
from diglot.quality.network.estimator import Moments, Network
from diglot.quality.record import ModelRecord
from diglot.quality.results import QualityScores, SegmentScore
from diglot.quality.segments import Segment, clean_text

References = Iterable[str] | Iterable[Iterable[str]]

_EXPLANATIONS = {
    "truncated": "cut to the encoder's length, so that the rest is not scored",
    "empty": "empty",
    "untranslated": "left untranslated",
    "language": "in another language than expected, wholly or in part",
}


class Judged(NamedTuple):
    moments: Moments
    flags: list[tuple[str, ...]]
    scripts: list[str]

    def part(self, rows: slice) -> "Judged":
        moments = Moments._make(column[rows] for column in self.moments)
        return Judged(moments, self.flags[rows], self.scripts[rows])


def line_up(
    sources: Iterable[str], systems: Mapping[str, Iterable[str]], references: References | None
) -> list[list[Segment]]:
    """For each system in turn and each of its translations, a segment for every reference."""
    source_texts = _texts(sources, "sources", None)
    if not source_texts or not systems:
        raise InputError("there is nothing to score")
    choices: Sequence[Sequence[str | None]] = [[None]] * len(source_texts)
    if references is not None:
        choices = _reference_choices(references, source_texts)
    groups = []
    for name, translations in systems.items():
        rows = zip(
            source_texts, _texts(translations, name, len(source_texts)), choices, strict=True
        )
        groups += [[Segment(src, mt, ref) for ref in refs] for src, mt, refs in rows]
    return groups


def _texts(texts: Iterable[object], name: str, count: int | None) -> list[str]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError(f"{name} must be a list of texts, one for each segment")
    cleaned = [clean_text(text, f"{name}, segment {n},") for n, text in enumerate(texts, 1)]
    if count is not None and len(cleaned) != count:
        raise InputError(
            f"{name}: {counted(len(cleaned), 'segment')} for {counted(count, 'source')}"
        )
    return cleaned


def _reference_choices(references: References, sources: list[str]) -> list[list[str]]:
    """Each segment's references. One set may have gaps where another has none."""
    if isinstance(references, str):
        raise InputError("references must be a list of texts, or several such lists")
    items = list(references)
    nested = items and all(isinstance(i, Iterable) and not isinstance(i, str) for i in items)
    sets = [_texts(texts, "references", len(sources)) for texts in (items if nested else [items])]
    choices = [[text for text in texts if text] for texts in zip(*sets, strict=True)]
    for number, (source, texts) in enumerate(zip(sources, choices, strict=True), 1):
        if source and not texts:
            raise InputError(f"segment {number}: the reference is empty, and this model needs one")
    return [texts or [""] for texts in choices]


def judge(
    network: Network,
    record: ModelRecord,
    groups: Sequence[Sequence[Segment]],
    passes: Passes,
    cached: bool = False,
) -> Judged:
    """Score each group, which is one translation with each of its references, by their mean."""
    distinct = list(dict.fromkeys(segment for group in groups for segment in group))
    numbers = {segment: number for number, segment in enumerate(distinct)}
    table = np.array(network.predict(distinct, passes, cached), np.float64)
    table = table[:, [numbers[segment] for group in groups for segment in group]]
    sizes = np.array([len(group) for group in groups])
    sigma = Moments._fields.index("sigma")
    table[sigma] **= 2
    table = np.add.reduceat(table, sizes.cumsum() - sizes, axis=1) / sizes
    table[sigma] **= 0.5
    moments = Moments._make([*table[:-1], table[-1] > 0])
    marks = [_mark(group) for group in groups]
    if record.marked_score is not None:
        marked = np.array([mark is not None for mark in marks])
        np.minimum(moments.score, record.marked_score, out=moments.score, where=marked)
    flags = [
        (*["truncated"] * truncated, *([mark] if mark else []))
        for truncated, mark in zip(moments.truncated.tolist(), marks, strict=True)
    ]
    return Judged(moments, flags, [group[0].scripts for group in groups])


def _mark(group: Sequence[Segment]) -> str | None:
    source, translation, _ = group[0]
    if translation and any(segment.reference == translation for segment in group):
        return None  # the translator kept it as it is, too
    return find_mark(source, translation)


def with_language_marks(
    judged: Judged, groups: Sequence[Sequence[Segment]], tags: Sequence[str | None]
) -> Judged:
    """The scores stay, since without a tag the mark depends on the other segments."""
    marks = in_other_language((group[0][:2] for group in groups), tags)
    flags = [own + ("language",) * mark for own, mark in zip(judged.flags, marks, strict=True)]
    return judged._replace(flags=flags)


def report_flags(name: str, flags: Sequence[tuple[str, ...]]) -> None:
    for flag, count in Counter(flag for row in flags for flag in row).items():
        first = next(number for number, row in enumerate(flags, 1) if flag in row)
        share = f"{count:,} of {counted(len(flags), 'segment')}"
        log.warning(f"{name}: {share} {_EXPLANATIONS[flag]} (the first is on line {first:,}).")


def summarise(
    judged: Judged,
    sigmas: Float64s | None,
    shape: ErrorShape,
    level: float,
    threshold: float | None,
    sampled: bool,
    signature: str,
) -> QualityScores:
    """`sampled` says whether there were several passes or members to take variances over."""
    moments = judged.moments
    scores, radii = moments.score, None if sigmas is None else sigmas * shape.radius(level)
    columns = {"score": scores}
    if sigmas is not None and radii is not None:
        columns |= {"sigma": sigmas, "low": scores - radii, "high": scores + radii}
        if threshold is not None:
            columns["chance_below"] = shape.chance_below((threshold - scores) / sigmas)
    if sampled:
        columns |= {"score_mean": moments.mean, "score_variance": moments.variance}
        columns["total_variance"] = moments.variance + moments.aleatoric_mean
        if moments.aleatoric_mean.any():
            columns["aleatoric_mean"] = moments.aleatoric_mean
            columns["aleatoric_variance"] = moments.aleatoric_variance
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    segments = [
        SegmentScore(**dict(zip(columns, row, strict=True)), flags=flags)
        for row, flags in zip(rows, judged.flags, strict=True)
    ]
    mean, radius = float(scores.mean()), system_radius(scores, radii, level)
    low, high = (None, None) if radius is None else (mean - radius, mean + radius)
    return QualityScores(
        score=mean, low=low, high=high, level=level, segments=segments, signature=signature
    )
