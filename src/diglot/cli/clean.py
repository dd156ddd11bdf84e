"""`diglot clean`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from diglot.cli.audit_options import Checks, guard, library_options, open_corpus
from diglot.cli.audit_summary import tell_counts, tell_summary
from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths
from diglot.cli.paths import WRITES, Arguments, Writes, like_the_corpus
from diglot.core.errors import InputError
from diglot.core.progress import counted, log


def _rejected_beside(given: Arguments) -> str:
    from diglot.corpus.splitting import rejected_beside

    return rejected_beside(given["kept"])


def clean(
    kept: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="PATH", help="For the kept pairs: a file, a new folder, or -."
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
    checks: Checks,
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
    pairs = open_corpus(corpus, reading, replace(settings, paths=[]))
    assert rejected  # or the guard has named it
    if checks.stream and report:
        raise InputError("--stream writes no --report; diglot audit --stream gives the reasons")
    if not checks.stream:
        check_rewrite(pairs, [kept, rejected])
    if report:
        check_report(report, None)
    guard(
        [path for path in (kept, rejected, report) if path and Path(path).is_file()],
        pairs,
        settings,
    )
    options = library_options(pairs, checks, settings) | resources._asdict()
    if checks.stream:
        from diglot.audit.options import Options
        from diglot.audit.stream_files import clean_stream

        tally, counts = clean_stream(pairs, Options(**options), kept, rejected)
        tell_counts(tally.flagged, tally.pairs, tally.threshold)
    else:
        result = audit_pairs(pairs, **options)
        tell_summary(result)
        counts = split_corpus(pairs, (not f.flagged for f in result.findings), kept, rejected)
        if report:
            result.save(report)
    where = "standard output" if kept == "-" else kept
    others = "left out, which --rejected would keep" if rejected == os.devnull else f"in {rejected}"
    log.info(f"Kept {counted(counts.kept, 'pair')} in {where}; {counts.rejected:,} {others}.")
    if counts.taken_along:
        log.info(f"Of the rejected, {counts.taken_along:,} only share a unit with a flagged pair.")
