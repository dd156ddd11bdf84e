"""An audit from start to end: learn, check, weigh, and set the threshold."""

import math
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from diglot.align.bitext import Bitext, read_bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.model import Training
from diglot.align.words import Forms
from diglot.audit.background import Background
from diglot.audit.checks import CheckedPart, Knowledge
from diglot.audit.consistency import Consistency
from diglot.audit.findings import Findings
from diglot.audit.long_pairs import learned_shares, shortened
from diglot.audit.quality import check_quality_model
from diglot.audit.result import Audit
from diglot.audit.terms import Glossary
from diglot.core.arrays import Float64s, Int64s
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.hashes import occurrences, text_hashes
from diglot.core.outputs import real_path
from diglot.core.progress import counted, log, progress, quietly
from diglot.core.runtime.workplace import Memory, Scheduler, Workplace
from diglot.corpus.outputs import inputs_of
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.memory.model import TranslationModel
from diglot.text.word_rules import CURRENT

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

THRESHOLD = 0.5
FALSE_ALARMS = 0.02
PART_TOKENS = 2_000_000  # checked at a time, of both sides

_PAIR_TOKENS = 4  # what a pair weighs in a part, besides its own
_TOKEN_BYTES, _PAIR_BYTES = 330, 64  # of memory: for a token of a part, and a pair of the corpus
_SMALL_MEMORY = 500
_ENOUGH_WORDS = 100


def audit(
    pairs: Pairs,
    *,
    model: TranslationModel | None = None,
    glossary: Pairs | None = None,
    trusted: Pairs | None = None,
    false_alarms: float | None = None,
    threshold: float | None = None,
    quality: "QualityModel | None" = None,
    prune: float | None = None,
    encoder: str | None = None,
    encoder_sample: int | None = None,
    threads: int | None = None,
    memory: Memory = None,
    temp_dir: PathLike | None = None,
    scheduler: Scheduler = None,
) -> Audit:
    """Give every pair a risk, with reasons. Without a `model`, learn from the pairs themselves.

    glossary: (term, translation) pairs. A term may be listed with several translations.
    trusted: pairs known to be right. The threshold is set so that it flags at most the share
        `false_alarms` (0.02 by default) of pairs like them.
    threshold: without trusted pairs, the risk above which a pair is flagged; 0.5 by default.
    quality: a reference-free model, whose score then counts too.
    prune, encoder, encoder_sample: as in `Aligner.train`.
    memory, temp_dir, scheduler: see docs/large-corpora.md.
    """
    rate = _checked_rate(trusted is not None, false_alarms, threshold)
    check_quality_model(quality)
    if model is not None and not isinstance(model, TranslationModel):
        raise InputError("expected a model; to read one, pass TranslationModel.load(path)")
    known_good = [p for p in listed(trusted or ()) if p.source.strip() and p.target.strip()]
    if rate and len(known_good) < (needed := math.ceil(1 / rate) - 1):
        raise InputError(
            f"a false-alarm rate of {rate:g} takes {needed:,} trusted pairs or more, "
            f"and there are {len(known_good):,}"
        )
    if model and (prune, encoder) != (None, None):
        raise InputError("a model is given, so there is no training for --prune or --encoder")
    training, guidance = Training(prune=prune), Guidance(encoder, encoder_sample)
    with Workplace(threads, memory, temp_dir, scheduler) as place:
        rules = model._alignment.rules if model else CURRENT
        # Trusted pairs go through all that the others go through, or their risks would not compare.
        bitext = read_bitext(
            pairs, place, tokenize=True, rules=rules, keep_text=True, more=known_good
        )
        audited = len(bitext) - len(known_good)
        if bitext.empty_pairs >= audited:
            raise InputError(f"{bitext.name}: no pair has both a source and a target")
        languages = next(bitext.batches()).languages
        terms = None if glossary is None else Glossary(glossary, languages)
        if terms:
            terms.check_direction(bitext.pairs())
        bitext = guidance.for_training(bitext)
        parts = _parts(bitext, audited)
        size = bitext.working_bytes + _PAIR_BYTES * len(bitext) + (quality._size if quality else 0)
        size += _TOKEN_BYTES * _weight(bitext) // len(parts)
        place.require(size, f"auditing {bitext.name}")
        if model:
            _check_fit(bitext, model)
        elif audited < _SMALL_MEMORY:
            log.warning(
                f"With {counted(audited, 'pair')}, little is known of which words translate which; "
                "a model of a larger memory (--model) finds more wrong targets"
            )
        # An encoder's similarities are those of the whole pairs.
        shares = np.ones(len(bitext)) if encoder else learned_shares(bitext)
        with quietly():
            alignment = model._alignment if model else training.run(shortened(bitext, shares))
        advice = "train a smaller model with --prune"
        place.require(size + alignment.size // 2, f"auditing {bitext.name}", advice)
        if model:
            copies = model._training_copies(bitext.batches())
        else:
            copies = own_copies(bitext) * (shares == 1)
        language, consistency = model._ngrams if model else None, Consistency(bitext)
        known = Knowledge(
            Background(alignment), language, copies, consistency, terms, quality, languages
        )

        findings, remaining = Findings(place.stash(0.05)), bitext.pairs()
        threshold = THRESHOLD if threshold is None else threshold
        with progress("Checking", audited) as advance:
            for part in parts:
                # The trusted pairs go with the first part, since the others need the threshold.
                ranges = [part, range(audited, len(bitext) if known_good else audited)]
                own = [*islice(remaining, len(part)), *known_good]
                numbers = np.concatenate([np.arange(one.start, one.stop) for one in ranges])
                selected = bitext.select(*ranges) if len(parts) > 1 else bitext
                checked = CheckedPart(own, numbers, selected, known)
                if rate and known_good:
                    threshold = _conformal_threshold(checked.risks[len(part) :], rate)
                findings._add(checked.findings(len(part), threshold), checked.sides)
                known_good = []
                del own, selected, checked
                advance(len(part))
        if terms:
            terms.warn_if_unused()
    return Audit(
        findings=findings,
        threshold=threshold,
        false_alarms=rate,
        skipped=pairs.skipped if isinstance(pairs, Corpus) else {},
        _name=bitext.name,
        _rules=rules,
        _inputs=[real_path(path) for path in inputs_of(pairs, glossary, trusted)],
    )


def own_copies(bitext: Bitext) -> Int64s:
    """How often each pair occurs among the pairs."""
    hashes = np.concatenate([text_hashes(one.source, one.target) for one in bitext.batches()])
    return occurrences(hashes, np.sort(hashes))


def _check_fit(bitext: Bitext, model: TranslationModel) -> None:
    for name, side, words in zip(
        ("source", "target"), bitext.sides, model._alignment.words, strict=True
    ):
        is_new = Forms(words, side.vocabulary).frequencies == 0
        if len(is_new) >= _ENOUGH_WORDS and np.average(is_new, weights=side.frequencies) > 0.5:
            log.warning(f"The model never saw most words of the {name}; is it for this language?")


def _weight(bitext: Bitext) -> int:
    return bitext.tokens + _PAIR_TOKENS * len(bitext)


def _parts(bitext: Bitext, audited: int) -> list[range]:
    """Equal runs of the audited pairs. The text alone decides them, since they affect the risks."""
    share = math.ceil(_weight(bitext) / math.ceil(_weight(bitext) / PART_TOKENS))
    cuts = bitext.cut(lambda source, target: source + target + _PAIR_TOKENS, share)
    return [range(*ends) for ends in pairwise([*cuts[cuts < audited].tolist(), audited])]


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
