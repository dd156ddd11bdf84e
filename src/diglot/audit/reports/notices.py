"""What a code host shows beside a line: one notice for a flagged pair or an unreadable file."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from diglot.audit.baseline import digest, fingerprint, relative_name
from diglot.audit.reasons import KINDS
from diglot.audit.reports.view import Audited, explanation, flagged_in_order

UNREADABLE = "unreadable"
TITLES = {**KINDS, UNREADABLE: "File cannot be read"}


class Notice(NamedTuple):
    file: str  # from the working folder, with slashes; empty for pairs in memory
    line: int
    kind: str
    message: str
    identity: str  # unique in a report, and the same after lines have moved
    is_accepted: bool = False


def notices(audit: Audited) -> Iterator[Notice]:
    for name, error in audit.errors.items():
        file = relative_name(name)
        cause = str(error).removeprefix(name).removeprefix(f", line {error._line}").lstrip(":, ")
        yield Notice(file, error._line or 1, UNREADABLE, cause, digest(file, UNREADABLE))
    seen: Counter[tuple[str, str]] = Counter()
    for finding, is_accepted in flagged_in_order(audit):
        file = relative_name(finding.pair.file)
        seen[key := (file, fingerprint(finding.pair))] += 1
        kind = finding.reasons[0].kind
        line, identity = finding.pair.line or 1, digest(*key, seen[key])
        yield Notice(file, line, kind, explanation(finding), identity, is_accepted)
