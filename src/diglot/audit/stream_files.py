"""A streamed audit of lines as they arrive: into JSON lines, or into kept and rejected lines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from diglot.audit.findings import Finding, judged
from diglot.audit.options import Options
from diglot.audit.reasons import Reason
from diglot.audit.reports.records import record
from diglot.audit.stream import Checker
from diglot.core.errors import InputError
from diglot.core.files import PathLike, open_output
from diglot.core.printing import json_text
from diglot.corpus.reading import Corpus
from diglot.corpus.splitting import SplitCounts
from diglot.corpus.streaming import arriving_lines

_UNREADABLE = Reason("unchecked", "the line could not be read", 1.0)
_EMPTY = Reason("empty", "the source is empty", 1.0)


@dataclass
class Tally:
    threshold: float
    pairs: int = 0
    flagged: Counter[str] = field(default_factory=Counter)  # by the first reason


def report_stream(corpus: Corpus, options: Options, path: PathLike) -> Tally:
    tally = Tally(options.fixed_threshold)
    with open_output(path) as stream:
        for _, findings in _answers(corpus, options, tally):
            stream.write("".join(f"{json_text(record(one))}\n" for one in findings).encode())
            stream.flush()
    return tally


def clean_stream(
    corpus: Corpus, options: Options, kept: PathLike, rejected: PathLike
) -> tuple[Tally, SplitCounts]:
    """Each line goes out whole, with its other columns, in UTF-8."""
    tally = Tally(options.fixed_threshold)
    with open_output(kept) as passed, open_output(rejected) as failed:
        for lines, findings in _answers(corpus, options, tally):
            for stream, is_flagged in ((passed, False), (failed, True)):
                both = zip(lines, findings, strict=True)
                own = (f"{line}\n" for line, one in both if one.flagged == is_flagged)
                stream.write("".join(own).encode(errors="surrogateescape"))
                stream.flush()
    return tally, SplitCounts(tally.pairs - tally.flagged.total(), tally.flagged.total())


def _answers(
    corpus: Corpus, options: Options, tally: Tally
) -> Iterator[tuple[list[str], list[Finding]]]:
    arrivals, skipped = arriving_lines(corpus), 0
    with Checker(options) as checker:
        for batch, lines, unreadable in arrivals:
            findings = checker.findings(batch)
            for row, (line, one) in enumerate(zip(lines, findings, strict=True)):
                if not (one.pair.source.strip() or one.pair.target.strip()) and line.strip():
                    reason = _UNREADABLE if one.pair.line in unreadable else _EMPTY
                    findings[row] = judged(one, [reason], tally.threshold)
            skipped += len(unreadable)
            tally.pairs += len(findings)
            tally.flagged.update(one.reasons[0].kind for one in findings if one.flagged)
            yield lines, findings
    if skipped and skipped == tally.pairs:
        raise InputError(f"{corpus}: no line could be read")
