"""An audit from start to end: of one language, or of each language of a corpus."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from diglot.audit.by_rules import findings_by_rules
from diglot.audit.duplicates import Dedupe, Duplicates
from diglot.audit.findings import Finding, Findings, Storage
from diglot.audit.options import Options
from diglot.audit.result import Audit
from diglot.audit.silencing import Disabled, Silencer
from diglot.audit.terms.glossary import Glossary, NoTermsError
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.outputs import real_path
from diglot.core.progress import counted, log
from diglot.corpus.by_language import LanguagePart, LanguageParts, language_of
from diglot.corpus.corpus_file import SeveralLanguagesError
from diglot.corpus.outputs import inputs_of
from diglot.corpus.pairs import Languages
from diglot.corpus.reading import Corpus, Pairs, corpus_pairs, listed

if TYPE_CHECKING:
    from diglot.core.runtime.workplace import Memory, Scheduler
    from diglot.memory.model import TranslationModel
    from diglot.quality.model import QualityModel

_SMALL_MEMORY = 500


def audit(
    pairs: Pairs,
    *,
    model: "TranslationModel | None" = None,
    glossary: Pairs | None = None,
    trusted: Pairs | None = None,
    false_alarms: float | None = None,
    threshold: float | None = None,
    quality: "QualityModel | None" = None,
    prune: float | None = None,
    encoder: str | None = None,
    encoder_sample: int | None = None,
    threads: int | None = None,
    memory: "Memory" = None,
    temp_dir: PathLike | None = None,
    scheduler: "Scheduler" = None,
    rules_only: bool = False,
    disable: Disabled = (),
    dedupe: Dedupe | None = None,
) -> Audit:
    """Give every pair a risk, with reasons. Without a `model`, learn from the pairs themselves.

    glossary: (term, translation) pairs. A term may be listed with several translations.
    trusted: pairs known to be right. The threshold is set so that it flags at most the share
        `false_alarms` (0.02 by default) of pairs like them.
    threshold: without trusted pairs, the risk above which a pair is flagged; 0.5 by default.
    quality: a reference-free model, whose score then counts too.
    prune, encoder, encoder_sample: as in `Aligner.train`.
    memory, temp_dir, scheduler: see docs/large-corpora.md.
    rules_only: learn nothing, and apply only the rules and the glossary.
    disable: the kinds of reason to leave out, or a function that gives those of a `Pair`.
    dedupe: flag each copy of a pair that has passed. A "near" one may differ in case, spaces,
        punctuation and numbers.
    """
    options = Options(
        model, glossary, trusted, false_alarms, threshold, quality, prune, encoder,
        encoder_sample, threads, memory, temp_dir, scheduler, rules_only, disable, dedupe,
    )  # fmt: skip
    return _Job(options).as_one(pairs)


def audit_languages(pairs: Pairs, **options: Any) -> Audit:
    """Audit each target language on its own, with the `options` of `audit`.

    The result has the findings of one language after another, and an audit of each in
    `by_language`. Of several files, one that cannot be read is left out, and listed in `errors`.
    """
    job = _Job(Options(**options))
    if isinstance(pairs, Corpus) and pairs._is_one_file:
        try:  # a large memory is read only once if it has one language
            result = job.as_one(pairs)
        except SeveralLanguagesError:
            if not pairs._can_be_reread:
                raise
        else:
            tags = (language_of(finding.pair) for finding in result.findings[:1])
            return replace(result, by_language=dict.fromkeys(tags, result))
    return job.by_language(pairs)


class _Job:
    def __init__(self, options: Options) -> None:
        options.check()
        self._options, self._silencer = options, Silencer(options.disable)
        self._storage = Storage(options.memory, options.temp_dir)

    def as_one(self, pairs: Pairs) -> Audit:
        result = self._audit(pairs, self._options)
        if isinstance(pairs, Corpus):
            result = replace(result, skipped=pairs.skipped, _name=str(pairs))
        return self._concluded(pairs, result, [result])

    def by_language(self, pairs: Pairs) -> Audit:
        split, options = LanguageParts(pairs), self._options
        if split.errors and isinstance(pairs, Corpus) and pairs._is_one_file:
            raise next(iter(split.errors.values()))
        filled = {tag: part for tag, part in split.parts.items() if part}
        if len(filled) > 1 and (options.model, options.trusted) != (None, None):
            raise InputError(
                f"--model and --trusted are for one language, and the corpus has "
                f"{', '.join(filled)}; choose one with --target-lang"
            )
        glossaries = _glossaries(options, filled)
        empty = Audit(
            findings=Findings(), threshold=options.fixed_threshold, false_alarms=None, skipped={}
        )
        name, audits = str(pairs) if isinstance(pairs, Corpus) else empty._name, {}
        for tag, part in split.parts.items():
            own = self._audit(part, options._replace(glossary=glossaries[tag])) if part else empty
            audits[tag] = replace(own, skipped=dict(+part.skipped), _name=name)
        whole = replace(
            next((audits[tag] for tag in filled), empty),
            findings=Findings(one.findings for one in audits.values()),
            skipped=dict(split.skipped),
            by_language=audits,
            errors=split.errors,
            _name=name,
        )
        return self._concluded(pairs, whole, [audits[tag] for tag in filled])

    def _audit(self, pairs: Pairs, options: Options) -> Audit:
        findings, threshold, rules = Findings(), options.fixed_threshold, None
        duplicates = Duplicates(options.dedupe)

        def settled(part: list[Finding]) -> list[Finding]:
            return duplicates.marked(self._silencer.applied(part, threshold), threshold)

        if options.rules_only:
            for part in findings_by_rules(corpus_pairs(pairs), options):
                findings._add(settled(part), self._storage)
        else:
            from diglot.audit.learned.run import learned_findings, word_rules

            rules = word_rules(options)
            for part, sides, threshold in learned_findings(pairs, options):  # noqa: B007
                findings._add(settled(part), self._storage, sides)
                del part, sides
        return Audit(
            findings=findings,
            threshold=threshold,
            false_alarms=options.rate,
            skipped={},
            _rules=rules,
        )

    def _concluded(self, pairs: Pairs, result: Audit, languages: list[Audit]) -> Audit:
        # A hook may be given only a catalog that nobody has translated yet.
        if not (result.findings or result.errors or (self._options.rules_only and result.skipped)):
            raise InputError(f"{result._name}: the corpus is empty")
        sizes = [len(one.findings) for one in languages if len(one.findings) < _SMALL_MEMORY]
        options = self._options
        if sizes and not (options.model or options.rules_only or options.trusted is not None):
            few = f"With {counted(sizes[0], 'pair')}"
            if len(languages) > 1:
                few = f"In {counted(len(sizes), 'language')} of under {_SMALL_MEMORY} pairs"
            log.warning(
                f"{few}, little is known of which words translate which; "
                "a model of a larger memory (--model) finds more wrong targets"
            )
        inputs = [
            real_path(path)
            for path in inputs_of(pairs, self._options.glossary, self._options.trusted)
        ]
        return replace(result, _inputs=inputs)


def _glossaries(options: Options, parts: Mapping[str, LanguagePart]) -> dict[str, Glossary | None]:
    """A glossary need not cover every language, but it must tell which it is for."""
    glossaries: dict[str, Glossary | None] = dict.fromkeys(parts)
    terms = options.glossary
    if terms is None or isinstance(terms, Glossary):
        return glossaries
    terms = terms if isinstance(terms, Corpus) else listed(terms)
    with suppress(SeveralLanguagesError):
        if len(parts) > 1 and not any(term.target_lang for term in terms):
            raise InputError(
                "the corpus has several languages, and the glossary names none; head its columns "
                "with their languages, as in en and de, or choose one with --target-lang"
            )
    for tag, part in parts.items():
        first = next(iter(part))
        with suppress(NoTermsError):
            glossaries[tag] = Glossary(terms, Languages(first.source_lang, first.target_lang))
    if lacking := [tag for tag, glossary in glossaries.items() if glossary is None]:
        log.warning(f"The glossary has no terms in {', '.join(lacking)}.")
    return glossaries
