"""`diglot audit` and `diglot clean`."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths, Encoder, EncoderSample, Prune
from diglot.cli.paths import READS, READS_CORPUS, WRITES, Arguments, Writes, like_the_corpus
from diglot.cli.pipes import outlive_reader
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.audit.result import Audit
    from diglot.corpus.reading import Corpus

TOO_MANY_FLAGGED = 1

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


def audit(
    corpus: CorpusPaths = None,
    output: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .html, .csv, .xlsx or .jsonl report. May be repeated.",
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
    max_flagged: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Exit with status 1 if more pairs are flagged."),
    ] = None,
    *,
    checks: _Checks,
    reading: ReadingOptions,
    resources: Resources,
) -> None:
    """Rank a memory's pairs by their risk of being wrong, and why."""
    from diglot.audit.reports import check_report

    pairs = reading.open(corpus)
    reports = output or ["-"]
    for report in reports:
        check_report(report, top)
    if max_flagged is not None:
        outlive_reader()
    result = _run(pairs, checks, resources)
    for report in reports:
        result.save(report, top=top)
    if max_flagged is not None and sum(result.counts().values()) > max_flagged:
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
    from diglot.corpus.rewriting import check_rewrite
    from diglot.corpus.splitting import split_corpus

    pairs = reading.open(corpus)
    assert rejected  # or the guard has named it
    check_rewrite(pairs, [kept, rejected])
    if report:
        check_report(report, None)
    result = _run(pairs, checks, resources)
    counts = split_corpus(pairs, (not f.flagged for f in result.findings), kept, rejected)
    if report:
        result.save(report)
    log.info(f"Kept {counted(counts.kept, 'pair')} in {kept}; {counts.rejected:,} in {rejected}.")
    if counts.taken_along:
        log.info(f"Of the rejected, {counts.taken_along:,} only share a unit with a flagged pair.")


def _run(corpus: "Corpus", checks: _Checks, resources: Resources) -> "Audit":
    import diglot
    from diglot.audit.reasons import KINDS

    terms = known_good = quality = None
    if checks.glossary:
        terms = corpus._like(checks.glossary, checks.glossary_encoding, "--glossary-encoding")
    if checks.trusted:
        known_good = corpus._like(checks.trusted, checks.trusted_encoding, "--trusted-encoding")
    if checks.quality or checks.quality_model:
        quality = diglot.QualityModel.load(checks.quality_model)
    result = diglot.audit(
        corpus,
        model=diglot.TranslationModel.load(checks.model) if checks.model else None,
        glossary=terms,
        trusted=known_good,
        false_alarms=checks.false_alarms,
        threshold=checks.threshold,
        quality=quality,
        prune=checks.prune,
        encoder=checks.encoder,
        encoder_sample=checks.encoder_sample,
        **resources._asdict(),
    )
    rule = f"a risk above {result.threshold:.3g}"
    if result.false_alarms:
        rule += f", set for {100 * result.false_alarms:.3g}% false alarms on pairs like the trusted"
    counts, pairs = result.counts(), counted(len(result.findings), "pair")
    log.info(f"Flagged {sum(counts.values()):,} of {pairs}: {rule}.")
    for kind, count in counts.items():
        log.info(f"{count:>9,}  {KINDS[kind]}")
    return result
