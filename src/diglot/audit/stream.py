"""An audit with a model, batch by batch. A pair's risk depends on that pair and the model alone."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import TYPE_CHECKING

from diglot.align.bitext import BitextReader
from diglot.audit.by_rules import Rules
from diglot.audit.duplicates import Dedupe, Duplicates
from diglot.audit.findings import Finding
from diglot.audit.learned.changes import Approved
from diglot.audit.learned.checks import CheckedPart
from diglot.audit.learned.knowledge import knowledge_of, warn_if_unfit
from diglot.audit.learned.quality import check_quality_model
from diglot.audit.learned.run import word_rules
from diglot.audit.options import Options
from diglot.audit.silencing import Disabled, Silencer
from diglot.core.errors import InputError
from diglot.core.progress import quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Batch
from diglot.corpus.reading import Pairs, corpus_batches
from diglot.memory.model import TranslationModel

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel


def audit_stream(
    pairs: Pairs,
    *,
    model: TranslationModel,
    glossary: Pairs | None = None,
    threshold: float | None = None,
    quality: "QualityModel | None" = None,
    threads: int | None = None,
    disable: Disabled = (),
    dedupe: Dedupe | None = None,
) -> Iterator[Finding]:
    """Yield the findings of `audit` with a model, in order, for any number of pairs.

    It reads some thousand pairs ahead, and holds no others. So it tells no pair as `shifted` or
    `inconsistent`; the risks are the same.
    """
    options = Options(
        model,
        glossary,
        threshold=threshold,
        quality=quality,
        threads=threads,
        disable=disable,
        dedupe=dedupe,
    )
    checker = Checker(options)

    def findings() -> Iterator[Finding]:
        with checker:
            for batch in corpus_batches(pairs):
                yield from checker.findings(batch)

    return findings()


class Checker(ExitStack):
    def __init__(self, options: Options) -> None:
        super().__init__()
        options.check()
        rules = word_rules(options)
        if not (model := options.model):
            raise InputError("--stream needs a --model, from diglot train")
        for name in ("trusted", "prune", "encoder", "encoder_sample", "scheduler", "rules_only"):
            if getattr(options, name):
                raise InputError(f"--stream has no use for --{name.replace('_', '-')}")
        check_quality_model(options.quality)
        self._options, self._model, self._place = options, model, Workplace(options.threads)
        self._silencer, self._duplicates = Silencer(options.disable), Duplicates(options.dedupe)
        self._known, self._approved = knowledge_of(model, self._place), Approved(model, ())
        terms = options.terms(model._languages, model.pairs())
        self._rules = self.enter_context(Rules(options, terms, self._known.customs, is_busy=True))
        self._reader = BitextReader((), self._place, tokenize=True, rules=rules)
        self._is_fit_known = False

    def findings(self, batch: Batch) -> list[Finding]:
        pairs, threshold = list(batch.pairs()), self._options.fixed_threshold
        more = chain(self._rules.doubts(pairs), self._approved.doubts(pairs))
        with quietly():
            bitext = self._reader.read([batch])
        self._is_fit_known = self._is_fit_known or warn_if_unfit(bitext, self._model)
        observed = self._known.observe(bitext, pairs, self._model._training_copies([batch]))
        checked = CheckedPart(pairs, observed, self._options.quality, more)
        findings = self._silencer.applied(checked.findings(len(pairs), threshold, None), threshold)
        return self._duplicates.marked(findings, threshold)
