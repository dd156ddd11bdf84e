"""What a model knows about itself beside its weights."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.quality.calibration import UNCALIBRATED, Calibration
from diglot.quality.segments import Labelled, Segment, language_code

_SEEN_SAMPLE = 1024


@dataclass(frozen=True)
class ModelRecord:
    scale: str  # what a score means, in words
    pairs: tuple[str, ...] = ()  # the language pairs that it was checked on, if known
    marked_score: float | None = None  # the most that an empty or untranslated segment gets
    seen: tuple[int, ...] = ()  # the smallest digests of its training segments: a random sample
    calibrations: Mapping[bool, Calibration] = field(default_factory=dict)  # by: with dropout?

    def calibration(self, dropout: bool) -> Calibration:
        """The one that was fitted this way, or else the other."""
        return self.calibrations.get(dropout) or self.calibrations.get(not dropout, UNCALIBRATED)

    def describe(self) -> str:
        pairs = ", ".join(self.pairs) or "no named language pair"
        return f"Scale: {self.scale}. Checked on: {pairs}."

    def check_languages(self, source: str | None, target: str | None) -> str:
        """The pair's name, or "" without both. It warns if the model was checked on others only."""
        named = [language_code(tag) if tag else None for tag in (source, target)]
        if "" in named:
            raise InputError("a language must be a tag such as de or pt-BR")

        def fits(pair: str) -> bool:
            return all(
                tag in (None, side) for tag, side in zip(named, pair.split("-"), strict=False)
            )

        pair = "-".join(tag or "any" for tag in named)
        if self.pairs and not any(map(fits, self.pairs)):
            log.warning(
                f"The model was not checked on {pair}, so its scores and intervals may not hold "
                "there; `diglot quality evaluate` and `calibrate` check it on your own ratings."
            )
        return pair if all(named) else ""

    def warn_if_seen(self, rows: Labelled) -> None:
        if not set(self.seen).isdisjoint(segment.digest() for segment in rows.segments):
            log.warning(
                "The model was trained on some of these rows, so its errors look too small."
            )


def seen_sample(segments: Iterable[Segment], earlier: Iterable[int] = ()) -> tuple[int, ...]:
    digests = {*earlier, *(segment.digest() for segment in segments)}
    return tuple(heapq.nsmallest(_SEEN_SAMPLE, digests))
