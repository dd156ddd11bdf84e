"""What `audit` and `clean` tell on standard error."""

from typing import TYPE_CHECKING

from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.audit.result import Audit


def tell_summary(result: "Audit") -> None:
    from diglot.audit.reasons import KINDS
    from diglot.audit.reports.view import new_count
    from diglot.corpus.units import NO_TARGET, STALE

    for error in result.errors.values():
        log.error(str(error))
    rule = f"a risk above {result.threshold:.3g}"
    if result.false_alarms:
        rule += f", set for {100 * result.false_alarms:.3g}% false alarms on pairs like the trusted"
    counts, pairs = result.counts(), counted(len(result.findings), "pair")
    log.info(f"Flagged {sum(counts.values()):,} of {pairs}: {rule}.")
    for kind, count in counts.items():
        log.info(f"{count:>9,}  {KINDS[kind]}")
    has_baseline = result._accepted is not None
    if len(result.by_language) > 1:
        headings = "Flagged", *["New"] * has_baseline, "Pairs", "Missing", "Stale"
        log.info("".join(f"{heading:>9}" for heading in headings) + "  Language")
        for tag, own in result.by_language.items():
            flagged = sum(own.counts().values()), *[new_count(own)] * has_baseline
            skipped = (own.skipped.get(reason, 0) for reason in (NO_TARGET, STALE))
            cells = (f"{count:>9,}" for count in (*flagged, len(own.findings), *skipped))
            log.info(f"{''.join(cells)}  {tag}")
    if has_baseline:
        log.info(f"Not in the baseline: {new_count(result):,}.")
