"""`diglot audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

from diglot.cli.audit_options import Checks, either, guard, library_options, open_corpus
from diglot.cli.audit_summary import tell_counts, tell_summary
from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths
from diglot.cli.paths import READS, WRITES
from diglot.cli.pipes import outlive_reader
from diglot.core.errors import InputError
from diglot.core.files import format_suffix, open_output
from diglot.core.progress import counted

if TYPE_CHECKING:
    from diglot.corpus.reading import Corpus

TOO_MANY_FLAGGED = 1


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
    checks: Checks,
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
    pairs = open_corpus(corpus, reading, settings)
    if checks.stream and (gate.baseline or gate.update_baseline or gate.annotate or top):
        raise InputError("--stream goes with none of --baseline, --annotate and --top")
    baseline = None if checks.stream else gate.baseline or settings.baseline
    limit = either(gate.max_flagged, settings.max_flagged)
    if gate.update_baseline and not baseline:
        raise InputError("--update-baseline needs a file; name it with --baseline")
    if gate.annotate and "-" in (output or ()):
        raise InputError("--annotate takes standard output, so give -o a file")
    reports = output or ([] if gate.annotate or gate.update_baseline else ["-"])
    for report in reports:
        check_report(report, top)
    written, read = ([baseline], []) if gate.update_baseline else ([], [baseline])
    guard([*reports, *written], pairs, settings, *read)
    if baseline:
        Baseline(baseline, may_be_missing=gate.update_baseline)  # fails before the work does
    if baseline or limit is not None:
        outlive_reader()

    options = library_options(pairs, checks, settings) | resources._asdict()
    if checks.stream:
        _stream(pairs, options, reports, limit)
        return
    result = audit_languages(pairs, **options)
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


def _stream(
    corpus: "Corpus", options: dict[str, Any], reports: list[str], limit: int | None
) -> None:
    from diglot.audit.options import Options
    from diglot.audit.stream_files import report_stream

    if len(reports) != 1 or (reports != ["-"] and format_suffix(reports[0]) != ".jsonl"):
        raise InputError("--stream writes JSON lines, to standard output or to one .jsonl file")
    tally = report_stream(corpus, Options(**options), reports[0])
    tell_counts(tally.flagged, tally.pairs, tally.threshold)
    if limit is not None and tally.flagged.total() > limit:
        raise typer.Exit(TOO_MANY_FLAGGED)
