"""An audit by every check: learn from the pairs, check them part by part, and set the threshold."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from diglot.align.bitext import Bitext, read_bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.model import Training
from diglot.audit.by_rules import Rules
from diglot.audit.findings import Finding
from diglot.audit.learned.background import Background
from diglot.audit.learned.changes import Approved
from diglot.audit.learned.checks import CheckedPart
from diglot.audit.learned.consistency import Consistency
from diglot.audit.learned.knowledge import Knowledge, knowledge_of, warn_if_unfit
from diglot.audit.learned.quality import check_quality_model
from diglot.audit.learned.sides import Side
from diglot.audit.learned.training_text import training_text
from diglot.audit.options import Options
from diglot.audit.reasons import Doubts
from diglot.core.arrays import Float64s
from diglot.core.errors import InputError
from diglot.core.progress import progress, quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Pairs, listed
from diglot.memory.model import TranslationModel
from diglot.text.identification import IDENTIFIER_BYTES, preload_identifier
from diglot.text.word_rules import CURRENT, WordRules

PART_TOKENS = 2_000_000  # checked at a time, of both sides

_PAIR_TOKENS = 4  # what a pair weighs in a part, besides its own
_TOKEN_BYTES, _PAIR_BYTES = 420, 64  # of memory: for a token of a part, and a pair of the corpus


class FoundInPart(NamedTuple):
    findings: list[Finding]
    sides: tuple[Side, Side]
    threshold: float


def word_rules(options: Options) -> WordRules:
    if options.model is not None and not isinstance(options.model, TranslationModel):
        raise InputError("expected a model; to read one, pass TranslationModel.load(path)")
    return options.model._alignment.rules if options.model else CURRENT


def learned_findings(pairs: Pairs, options: Options) -> Iterator[FoundInPart]:
    model, quality, rate = options.model, options.quality, options.rate
    check_quality_model(quality)
    known_good = _known_good(options)
    if model and (options.prune, options.encoder) != (None, None):
        raise InputError("a model is given, so there is no training for --prune or --encoder")
    training = Training(prune=options.prune)
    guidance = Guidance(options.encoder, options.encoder_sample)
    place = Workplace(options.threads, options.memory, options.temp_dir, options.scheduler)
    preload_identifier()
    with place, ExitStack() as stack:
        # Trusted pairs go through all that the others go through, or their risks would not compare.
        bitext = read_bitext(
            pairs, place, tokenize=True, rules=word_rules(options), keep_text=True, more=known_good
        )
        audited = len(bitext) - len(known_good)
        if bitext.empty_pairs >= audited and not model:
            raise InputError(f"{bitext.name}: no pair has both a source and a target")
        if not audited:
            return
        languages = next(bitext.batches()).languages
        terms = options.terms(languages, bitext.pairs())
        bitext = guidance.for_training(bitext)
        parts = _parts(bitext, audited)
        size = bitext.working_bytes + _PAIR_BYTES * len(bitext) + (quality._size if quality else 0)
        size += IDENTIFIER_BYTES + _TOKEN_BYTES * _weight(bitext) // len(parts)
        place.require(size, f"auditing {bitext.name}")
        known = knowledge_of(model, place) if model else None
        rules = stack.enter_context(
            Rules(options, terms, known.customs if known else None, is_busy=True)
        )
        prepared = _prepared(bitext, parts, known_good, rules)
        early = [next(prepared)]  # another process may check it during the training
        if model and known:
            warn_if_unfit(bitext, model)
            copies = model._training_copies(bitext.batches())
        else:
            text, copies = training_text(bitext)
            with quietly():
                known = Knowledge(Background(training.run(text)))
            del text
        advice = "train a smaller model with --prune"
        place.require(size + known.background.model.size // 2, f"auditing {bitext.name}", advice)
        consistency, approved = Consistency(bitext, counts=not model), Approved(model, known_good)

        threshold = options.fixed_threshold
        with progress(f"Checking {languages.target or ''}", audited) as advance:
            for part in parts:
                own, by_rules = early.pop() if early else next(prepared)
                ranges = [part, range(audited, audited + len(own) - len(part))]
                numbers = np.concatenate([np.arange(one.start, one.stop) for one in ranges])
                selected = bitext.select(*ranges) if len(parts) > 1 else bitext
                more = chain(
                    consistency.doubts(own, numbers), approved.doubts(own, len(part)), by_rules
                )
                observed = known.observe(selected, own, copies[numbers])
                checked = CheckedPart(own, observed, quality, more)
                if rate and len(own) > len(part):
                    threshold = _conformal_threshold(checked.risks[len(part) :], rate)
                findings = checked.findings(len(part), threshold, place)
                yield FoundInPart(findings, checked.sides, threshold)
                del own, selected, observed, checked, by_rules, more, findings
                advance(len(part))
        if terms:
            terms.warn_if_unused()


def _prepared(
    bitext: Bitext, parts: list[range], trusted: list[Pair], rules: Rules
) -> Iterator[tuple[list[Pair], Doubts]]:
    """The trusted pairs go with the first part, since the others need the threshold."""
    remaining = bitext.pairs()
    for part in parts:
        own, trusted = [*islice(remaining, len(part)), *trusted], []
        yield own, rules.doubts(own)
        del own


def _known_good(options: Options) -> list[Pair]:
    pairs = [p for p in listed(options.trusted or ()) if p.source.strip() and p.target.strip()]
    if options.rate and len(pairs) < (needed := math.ceil(1 / options.rate) - 1):
        raise InputError(
            f"a false-alarm rate of {options.rate:g} takes {needed:,} trusted pairs or more, "
            f"and there are {len(pairs):,}"
        )
    return pairs


def _weight(bitext: Bitext) -> int:
    return bitext.tokens + _PAIR_TOKENS * len(bitext)


def _parts(bitext: Bitext, audited: int) -> list[range]:
    """Equal runs of the audited pairs. The text alone decides them, since they affect the risks."""
    share = math.ceil(_weight(bitext) / math.ceil(_weight(bitext) / PART_TOKENS))
    cuts = bitext.cut(lambda source, target: source + target + _PAIR_TOKENS, share)
    return [range(*ends) for ends in pairwise([*cuts[cuts < audited].tolist(), audited])]


def _conformal_threshold(trusted_risks: Float64s, rate: float) -> float:
    """A new pair like the trusted ones lies above this with a chance of at most `rate`."""
    above = max(math.floor(rate * (len(trusted_risks) + 1) + 1e-9), 1)
    return float(np.sort(trusted_risks)[-above])
