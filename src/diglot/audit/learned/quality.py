"""The neural quality score as one more reason."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from diglot.audit.reasons import Doubts, Reason
from diglot.core.errors import InputError
from diglot.corpus.pairs import Pair
from diglot.text.languages import primary_language, tag_in

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel
    from diglot.quality.results import SegmentScore

_POOR = -1.0  # a standard deviation under the mean, on the z-scale of direct assessments


def check_quality_model(model: "QualityModel | None") -> None:
    if model is not None and model.needs_reference:
        raise InputError("this quality model needs references, and a translation memory has none")


def quality_scores(
    model: "QualityModel | None", pairs: Sequence[Pair]
) -> Sequence["SegmentScore | None"]:
    if model is None:
        return [None] * len(pairs)
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    languages = pairs[0].source_lang, pairs[0].target_lang
    source, target = (tag_in(primary_language(tag or "")) for tag in languages)
    scored = model.score(sources, targets, threshold=_POOR, source_lang=source, target_lang=target)
    return scored.segments


def quality_doubts(scores: Sequence["SegmentScore | None"]) -> Doubts:
    """Pairs whose true score is more likely than not to be poor."""
    for index, found in enumerate(scores):
        if found is None or found.score >= _POOR or {"empty", "untranslated"} & set(found.flags):
            continue
        message = f"the quality score is {found.score:.2f}"
        if found.low is not None and found.high is not None:
            message += f" (90% interval {found.low:.2f} to {found.high:.2f})"
        yield index, Reason("quality", message, 2 * (found.chance_below or 0.75) - 1)
