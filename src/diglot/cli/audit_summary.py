"""What `audit` and `clean` tell on standard error."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.audit.result import Audit


def tell_counts(
    counts: Mapping[str, int], pairs: int, threshold: float, false_alarms: float | None = None
) -> None:
    from diglot.audit.reasons import KINDS

    rule = f"a risk above {threshold:.3g}"
    if false_alarms:
        rule += f", set for {100 * false_alarms:.3g}% false alarms on pairs like the trusted"
    log.info(f"Flagged {sum(counts.values()):,} of {counted(pairs, 'pair')}: {rule}.")
    for kind, count in Counter(counts).most_common():
        log.info(f"{count:>9,}  {KINDS[kind]}")


def tell_summary(result: "Audit") -> None:
    from diglot.audit.reports.view import new_count
    from diglot.corpus.units import NO_TARGET, STALE

    for error in result.errors.values():
        log.error(str(error))
    tell_counts(result.counts(), len(result.findings), result.threshold, result.false_alarms)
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
