"""An audit from start to end: learn, check, weigh, and set the threshold."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from diglot.align.bitext import read_bitext
from diglot.align.model import Training
from diglot.core.arrays import Float64s, Int64s
from diglot.core.errors import InputError
from diglot.core.progress import counted, log, quietly
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Corpus, Pairs, corpus_batches
from diglot.memory.audit.consistency import consistency_doubts
from diglot.memory.audit.features import pair_features
from diglot.memory.audit.findings import Audit, Finding
from diglot.memory.audit.fluency import fluency_of
from diglot.memory.audit.literals import literal_doubts
from diglot.memory.audit.meaning import meaning_doubts, meaning_risks, verdict_chances
from diglot.memory.audit.quality import check_quality_model, quality_doubts, quality_scores
from diglot.memory.audit.reasons import Reason
from diglot.memory.audit.sides import sides_of
from diglot.memory.audit.terms import Glossary, habit_doubts
from diglot.memory.audit.wording import (
    copied_tokens,
    garbled_doubts,
    skipped_doubts,
    untranslated_doubts,
)
from diglot.memory.model import TranslationModel

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

THRESHOLD = 0.5
FALSE_ALARMS = 0.02

_WORTH_TELLING = 0.3  # a smaller doubt of the meaning counts, but is given as no reason
_SMALL_MEMORY = 500


def audit(
    pairs: Pairs,
    *,
    model: TranslationModel | None = None,
    glossary: Pairs | None = None,
    trusted: Pairs | None = None,
    false_alarms: float | None = None,
    threshold: float | None = None,
    quality: "QualityModel | None" = None,
    threads: int | None = None,
) -> Audit:
    """Give every pair a risk, with reasons. Without a `model`, learn from the pairs themselves.

    glossary: (term, translation) pairs. A term may be listed with several translations.
    trusted: pairs known to be right. The threshold is set so that it flags at most the share
        `false_alarms` (0.02 by default) of pairs like them.
    threshold: without trusted pairs, the risk above which a pair is flagged; 0.5 by default.
    quality: a reference-free model, whose score then counts too.
    """
    rate = _checked_rate(trusted is not None, false_alarms, threshold)
    check_quality_model(quality)
    terms = None if glossary is None else Glossary(_listed(glossary))
    known_good = [p for p in _listed(trusted or ()) if p.source.strip() and p.target.strip()]
    if rate and len(known_good) < (needed := math.ceil(1 / rate) - 1):
        raise InputError(
            f"a false-alarm rate of {rate:g} takes {needed:,} trusted pairs or more, "
            f"and there are {len(known_good):,}"
        )
    name, audited = str(pairs) if isinstance(pairs, Corpus) else "the corpus", _listed(pairs)
    if not any(pair.source.strip() and pair.target.strip() for pair in audited):
        raise InputError(f"{name}: no pair has both a source and a target")
    if model is None and len(audited) < _SMALL_MEMORY:
        log.warning(
            f"{counted(len(audited), 'pair')} teach little about which words translate which; "
            "a model of a larger memory (--model) finds more wrong targets"
        )

    # Trusted pairs go through all that the others go through, or their risks would not compare.
    everything = [*audited, *known_good]
    bitext = read_bitext(everything, tokenize=True, threads=threads, keep_text=True)
    with quietly():
        alignment = model._alignment if model else Training().run(bitext, threads)
    copies = model._training_copies(everything) if model else own_copies(everything)
    sides = source, target = sides_of(alignment, bitext, copies, threads)
    language = model._ngrams if model else None
    fluency = fluency_of(source, None, threads), fluency_of(target, language, threads)
    chances = verdict_chances(pair_features(sides, fluency))
    doubts = meaning_risks(chances) * (source.lengths > 0)
    copied = copied_tokens(source, target)
    scores = quality_scores(quality, everything)

    reasons = defaultdict(list)
    right = 1 - doubts
    for index, reason in chain(
        skipped_doubts(source, target),
        literal_doubts(everything),
        untranslated_doubts(alignment, target, copied),
        garbled_doubts(sides, fluency, copied, threads),
        consistency_doubts(everything),
        habit_doubts(alignment, source, target),
        terms.doubts(source, target) if terms else (),
        quality_doubts(scores),
    ):
        reasons[index].append(reason)
        right[index] *= 1 - reason.risk
    risks = (1 - right).clip(0, 1).round(6)
    if rate:
        threshold = _conformal_threshold(risks[len(audited) :], rate)
    threshold = THRESHOLD if threshold is None else threshold

    is_flagged = risks[: len(audited)] > threshold
    least = np.where(is_flagged, min(threshold / 2, _WORTH_TELLING), _WORTH_TELLING)
    told = np.flatnonzero(doubts[: len(audited)] > least)
    for index, reason in meaning_doubts(alignment, sides, chances, told, threads):
        reasons[index].append(reason)
    findings = [
        Finding(pair, risk, flagged, _gravest_first(reasons.get(index, ())), score)
        for index, (pair, risk, flagged, score) in enumerate(
            zip(audited, risks.tolist(), is_flagged.tolist(), scores, strict=False)
        )
    ]
    return Audit(
        findings=findings,
        threshold=threshold,
        false_alarms=rate,
        skipped=pairs.skipped if isinstance(pairs, Corpus) else {},
        _name=name,
        _sides=sides,
    )


def own_copies(pairs: Sequence[Pair]) -> Int64s:
    """How often each pair occurs among the pairs."""
    counts = Counter((pair.source, pair.target) for pair in pairs)
    return np.array([counts[pair.source, pair.target] for pair in pairs], np.int64)


def _listed(pairs: Pairs) -> list[Pair]:
    return [pair for batch in corpus_batches(pairs) for pair in batch.pairs()]


def _checked_rate(has_trusted: bool, rate: float | None, threshold: float | None) -> float | None:
    if has_trusted and threshold is not None:
        raise InputError("trusted pairs set the threshold, so it cannot be given too")
    if rate is not None and not has_trusted:
        raise InputError("a false-alarm rate can be held only with trusted pairs; see --trusted")
    if rate is not None and not 0 < rate < 1:
        raise InputError(f"the false-alarm rate must be between 0 and 1, as in 0.02, not {rate:g}")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"the threshold must be from 0 to 1, not {threshold:g}")
    return (rate or FALSE_ALARMS) if has_trusted else None


def _conformal_threshold(trusted_risks: Float64s, rate: float) -> float:
    """A new pair like the trusted ones lies above this with a chance of at most `rate`."""
    above = max(math.floor(rate * (len(trusted_risks) + 1) + 1e-9), 1)
    return float(np.sort(trusted_risks)[-above])


def _gravest_first(reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    return tuple(sorted(reasons, key=lambda reason: -reason.risk))
