"""Checks that are turned off: for all pairs, for some, or by a note beside one string."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import TypeAlias

from diglot.audit.findings import Finding
from diglot.audit.reasons import KINDS, combined_risk
from diglot.core.errors import check_choice
from diglot.core.progress import log
from diglot.corpus.pairs import Pair

Disabled: TypeAlias = Collection[str] | Callable[[Pair], Collection[str]]

_NOTE = re.compile(r"\bdiglot: ?ignore\b[ :=]*([\w-]+(?: *, *[\w-]+)*)?", re.IGNORECASE)


def checked_kinds(kinds: Iterable[str]) -> frozenset[str]:
    """Each may be a list with commas, in any letter case."""
    texts = [kinds] if isinstance(kinds, str) else kinds
    names = [name for text in texts for name in _names(text)]
    for name in names:
        check_choice("check", name, KINDS)
    return frozenset(names)


class Silencer:
    def __init__(self, disabled: Disabled) -> None:
        fixed = frozenset() if callable(disabled) else checked_kinds(disabled)
        self._disabled = disabled if callable(disabled) else lambda _pair: fixed

    def applied(self, findings: Iterable[Finding], threshold: float) -> list[Finding]:
        return [self._without(one, threshold) if one.reasons else one for one in findings]

    def _without(self, finding: Finding, threshold: float) -> Finding:
        off = {*self._disabled(finding.pair), *_noted(finding.pair)}
        reasons = tuple(reason for reason in finding.reasons if reason.kind not in off)
        if reasons == finding.reasons:
            return finding
        # Of the networks' doubts only the worst counted, so the rest can add up to more than all.
        risk = min(combined_risk(reasons), finding.risk)
        return replace(finding, risk=risk, flagged=risk > threshold, reasons=reasons)


def _noted(pair: Pair) -> Iterable[str]:
    for found in (found for note in pair.notes for found in _NOTE.finditer(note)):
        for name in _names(found[1]) if found[1] else KINDS:
            if name not in KINDS:
                log.warning(f"{pair.place}: its note turns off {name!r}, which is no check")
            yield name


def _names(text: str) -> list[str]:
    return text.lower().replace("_", "-").replace(",", " ").split()
