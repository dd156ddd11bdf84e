"""How `diglot quality` shows its results."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from diglot.core.progress import log

if TYPE_CHECKING:
    from diglot.quality.results import (
        QualityComparison,
        QualityEvaluation,
        QualityScores,
        SegmentScore,
    )

_ALWAYS_WRITTEN = ("sigma", "low", "high")


def segment_rows(
    scores: "QualityScores",
    sources: Sequence[str],
    translations: Sequence[str],
    reference_sets: Sequence[Sequence[str]],
) -> list[dict[str, Any]]:
    rows = []
    for number, segment in enumerate(scores.segments):
        row: dict[str, Any] = {"src": sources[number], "mt": translations[number]}
        if references := [texts[number] for texts in reference_sets]:
            row["ref"] = references if len(references) > 1 else references[0]
        fields = asdict(segment).items()
        rows.append(row | {k: v for k, v in fields if v is not None or k in _ALWAYS_WRITTEN})
    return rows


def print_scores(
    systems: Mapping[str, "QualityScores"], threshold: float | None, only_system: bool
) -> None:
    """Lines that begin as those of `comet-score` do, with segments counted from 0."""
    if not only_system:
        for number, row in enumerate(zip(*(s.segments for s in systems.values()), strict=True)):
            for (name, system), segment in zip(systems.items(), row, strict=True):
                cells = _segment_cells(segment, system.level, threshold)
                print(name, f"Segment {number}", *cells, sep="\t")
    for name, system in systems.items():
        print(name, f"score: {system.score:.4f}", *_interval(system, system.level), sep="\t")
    log.info(f"Signature: {system.signature}")


def _segment_cells(segment: "SegmentScore", level: float, threshold: float | None) -> list[str]:
    cells = [f"score: {segment.score:.4f}"]
    if segment.sigma is not None:
        cells += [f"sigma: {segment.sigma:.4f}", *_interval(segment, level)]
    if segment.chance_below is not None:
        cells.append(f"under {threshold:g}: {segment.chance_below:.1%}")
    return [*cells, ",".join(segment.flags)] if segment.flags else cells


def _interval(result: "SegmentScore | QualityScores", level: float) -> list[str]:
    return (
        [] if result.low is None else [f"{level * 100:g}%: {result.low:.4f} to {result.high:.4f}"]
    )


def comparison_summary(comparison: "QualityComparison") -> dict[str, Any]:
    fields = ("score", "low", "high", "level", "signature")
    systems = comparison.systems.items()
    return {
        "systems": {name: {key: getattr(s, key) for key in fields} for name, s in systems},
        "differences": list(map(asdict, comparison.differences)),
    }


def print_comparison(comparison: "QualityComparison", level: float) -> None:
    print_scores(comparison.systems, None, only_system=True)
    print()
    rows = [["better", "worse", "by", f"{level * 100:g}% interval", "wins", "p", ""]]
    for gap in comparison.differences:
        figures = [f"{gap.difference:.4f}", f"{gap.low:.4f} to {gap.high:.4f}", f"{gap.wins:.1%}"]
        rows.append([gap.first, gap.second, *figures, f"{gap.p_value:.3g}", gap.verdict])
    _print_table(rows)


def print_evaluation(evaluation: "QualityEvaluation") -> None:
    coverage = f"{evaluation.level * 100:g}% covers"
    rows = [["pair", "rows", "PPS", "σ", "UPS", "NLL", "ECE", "sharpness", coverage]]
    for pair, part in [*evaluation.by_language_pair.items(), ("all", evaluation)]:
        opening = [pair, f"{part.rows:,}", _figure(part.pps)]
        for name, result in (("model", part.model), ("fixed", part.fixed)):
            if result:
                figures = map(_figure, (result.ups, result.nll, result.ece, result.sharpness))
                rows.append([*opening, name, *figures, f"{result.coverage:.1%}"])
                opening = [""] * len(opening)
    _print_table(rows)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
