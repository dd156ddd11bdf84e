"""`diglot audit` and `diglot clean`."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeVar

import typer

from diglot.cli.audit_summary import tell_summary
from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths, Encoder, EncoderSample, Prune
from diglot.cli.paths import READS, READS_CORPUS, WRITES, Arguments, Writes, like_the_corpus
from diglot.cli.pipes import outlive_reader
from diglot.core.errors import InputError
from diglot.core.files import open_output
from diglot.core.outputs import check_outputs
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.audit.settings import Settings
    from diglot.corpus.reading import Corpus

TOO_MANY_FLAGGED = 1

_Value = TypeVar("_Value")

Model = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="From diglot train, to use in place of training."
    ),
    READS,
]
GlossaryFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Terms and their translations, as a corpus."),
    READS_CORPUS,
]
OwnEncoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="If it is not that of --encoding.")
]
Trusted = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Pairs known to be right, to set the threshold."),
    READS_CORPUS,
]
FalseAlarms = Annotated[
    float | None,
    typer.Option(
        metavar="RATE", help="The share of good pairs that may be flagged.", show_default="0.02"
    ),
]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="RISK", help="Flag the pairs above this risk.", show_default="0.5"),
]
Quality = Annotated[
    bool, typer.Option("--quality", help="Add the neural quality score. Much slower.")
]
QualityPath = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="Another quality model than the built-in one."),
    READS,
]


class _Checks(NamedTuple):
    model: Model = None
    glossary: GlossaryFile = None
    glossary_encoding: OwnEncoding = None
    trusted: Trusted = None
    trusted_encoding: OwnEncoding = None
    false_alarms: FalseAlarms = None
    threshold: Threshold = None
    quality: Quality = False
    quality_model: QualityPath = None
    prune: Prune = None
    encoder: Encoder = None
    encoder_sample: EncoderSample = None
    rules_only: Annotated[
        bool | None,
        typer.Option(
            "--rules-only/--all-checks", help="Learn nothing: only rules and the glossary."
        ),
    ] = None
    disable: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="Turn a check off. May be repeated.")
    ] = None
    config: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Settings.", show_default="diglot.toml or pyproject.toml"
        ),
        READS,
    ] = None


class _Gate(NamedTuple):
    max_flagged: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Exit with status 1 if more pairs are flagged."),
    ] = None
    baseline: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Accepted findings. Exit with status 1 for any other."),
        READS,
    ] = None
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Accept all findings: write the baseline.")
    ] = False
    annotate: Annotated[
        Literal["github", "gitlab", "text"] | None,
        typer.Option(case_sensitive=False, help="Print the new findings, for CI or for people."),
    ] = None


def audit(
    corpus: CorpusPaths = None,
    output: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .html, .csv, .xlsx, .jsonl or .sarif report. May be repeated.",
            show_default="JSON lines on standard output",
        ),
        WRITES,
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="List only the N riskiest pairs.", show_default="200 on a page"
        ),
    ] = None,
    *,
    gate: _Gate,
    checks: _Checks,
    reading: ReadingOptions,
    resources: Resources,
) -> None:
    """Rank pairs by their risk of being wrong, and say why."""
    from diglot.audit.baseline import Baseline
    from diglot.audit.reports import check_report
    from diglot.audit.reports.view import new_count
    from diglot.audit.run import audit_languages
    from diglot.audit.settings import load_settings

    settings = load_settings(checks.config)
    pairs = _open(corpus, reading, settings)
    baseline, limit = (
        gate.baseline or settings.baseline,
        _either(gate.max_flagged, settings.max_flagged),
    )
    if gate.update_baseline and not baseline:
        raise InputError("--update-baseline needs a file; name it with --baseline")
    if gate.annotate and "-" in (output or ()):
        raise InputError("--annotate takes standard output, so give -o a file")
    reports = output or ([] if gate.annotate or gate.update_baseline else ["-"])
    for report in reports:
        check_report(report, top)
    written, read = ([baseline], []) if gate.update_baseline else ([], [baseline])
    _guard([*reports, *written], pairs, settings, *read)
    if baseline:
        Baseline(baseline, may_be_missing=gate.update_baseline)  # fails before the work does
    if baseline or limit is not None:
        outlive_reader()

    result = audit_languages(pairs, **_options(pairs, checks, settings), **resources._asdict())
    if baseline and gate.update_baseline and not result.errors:
        result.save_baseline(baseline)
    if baseline and Path(baseline).exists():
        result = result.against(baseline)
    tell_summary(result)
    for report in reports:
        result.save(report, top=top)
    if gate.annotate:
        with open_output("-") as stream:
            stream.write(result.annotations(gate.annotate).encode(errors="backslashreplace"))
    if result.errors:
        unread = f"{counted(len(result.errors), 'file')} could not be read"
        raise InputError(unread + ", so the baseline is not updated" * gate.update_baseline)
    if (baseline or limit is not None) and new_count(result) > (limit or 0):
        raise typer.Exit(TOO_MANY_FLAGGED)


def _rejected_beside(given: Arguments) -> str:
    from diglot.corpus.splitting import rejected_beside

    return rejected_beside(given["kept"])


def clean(
    kept: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="PATH", help="For the kept pairs: a file, or a new folder."
        ),
        Writes(like_the_corpus),
    ],
    corpus: CorpusPaths = None,
    rejected: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="For the rejected pairs.", show_default="NAME.rejected.SUFFIX"
        ),
        Writes(like_the_corpus, _rejected_beside),
    ] = None,
    report: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Also write a report, as diglot audit does."),
        WRITES,
    ] = None,
    *,
    checks: _Checks,
    reading: ReadingOptions,
    resources: Resources,
) -> None:
    """Cut a memory into kept and rejected pairs, in its own format."""
    from diglot.audit.reports import check_report
    from diglot.audit.run import audit as audit_pairs
    from diglot.audit.settings import load_settings
    from diglot.corpus.rewriting import check_rewrite
    from diglot.corpus.splitting import split_corpus

    settings = load_settings(checks.config)
    pairs = _open(corpus, reading, replace(settings, paths=[]))
    assert rejected  # or the guard has named it
    check_rewrite(pairs, [kept, rejected])
    if report:
        check_report(report, None)
    _guard(
        [path for path in (kept, rejected, report) if path and Path(path).is_file()],
        pairs,
        settings,
    )
    result = audit_pairs(pairs, **_options(pairs, checks, settings), **resources._asdict())
    tell_summary(result)
    counts = split_corpus(pairs, (not f.flagged for f in result.findings), kept, rejected)
    if report:
        result.save(report)
    log.info(f"Kept {counted(counts.kept, 'pair')} in {kept}; {counts.rejected:,} in {rejected}.")
    if counts.taken_along:
        log.info(f"Of the rejected, {counts.taken_along:,} only share a unit with a flagged pair.")


def _either(flag: _Value | None, setting: _Value | None) -> _Value | None:
    return setting if flag is None else flag


def _open(paths: list[str] | None, reading: ReadingOptions, settings: "Settings") -> "Corpus":
    if settings.file:
        log.info(f"Settings: {settings.file}")
    reading = reading._replace(source_lang=reading.source_lang or settings.source_lang)
    return reading.open(paths or ([] if reading.source else settings.paths))


def _guard(
    outputs: list[str | None], corpus: "Corpus", settings: "Settings", *more: str | None
) -> None:
    """The settings name files that the command line does not."""
    from diglot.corpus.outputs import inputs_of

    others = filter(None, (settings.file, settings.glossary, *more))
    check_outputs(*filter(None, outputs), inputs=chain(others, inputs_of(corpus)))


def _options(corpus: "Corpus", checks: _Checks, settings: "Settings") -> dict[str, Any]:
    import diglot
    from diglot.audit.silencing import checked_kinds

    terms = known_good = quality = None
    if glossary := checks.glossary or settings.glossary:
        terms = corpus._like(glossary, checks.glossary_encoding, "--glossary-encoding")
    if checks.trusted:
        known_good = corpus._like(checks.trusted, checks.trusted_encoding, "--trusted-encoding")
    if checks.quality or checks.quality_model:
        quality = diglot.QualityModel.load(checks.quality_model)
    off = checked_kinds(checks.disable or ())
    return {
        "model": diglot.TranslationModel.load(checks.model) if checks.model else None,
        "glossary": terms,
        "trusted": known_good,
        "false_alarms": checks.false_alarms,
        "threshold": _either(checks.threshold, None if checks.trusted else settings.threshold),
        "quality": quality,
        "prune": checks.prune,
        "encoder": checks.encoder,
        "encoder_sample": checks.encoder_sample,
        "rules_only": _either(checks.rules_only, settings.rules_only),
        "disable": lambda pair: off | settings.disabled(pair),
    }
