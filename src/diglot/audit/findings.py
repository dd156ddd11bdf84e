"""What an audit finds in each pair."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, overload

from diglot.audit.reasons import Reason, combined_risk
from diglot.core.files import PathLike
from diglot.corpus.pairs import Pair

if TYPE_CHECKING:  # none of these is loaded for the rules alone
    from diglot.audit.learned.sides import Side
    from diglot.core.arrays import Array
    from diglot.core.runtime.stash import Stash, Stashed, StashedItems
    from diglot.core.runtime.workplace import Memory
    from diglot.quality.results import SegmentScore

_FINDING_BYTES = 600  # besides its text
_ALWAYS_HELD_BYTES = 10_000_000


@dataclass(frozen=True, slots=True)
class Finding:
    """`risk` runs from 0 to 1, and higher is worse. The gravest reason comes first."""

    pair: Pair
    risk: float
    flagged: bool
    reasons: tuple[Reason, ...]
    quality: "SegmentScore | None" = None


def judged(finding: Finding, reasons: Iterable[Reason], threshold: float) -> Finding:
    """With these reasons in place of its own."""
    ranked = tuple(sorted(reasons, key=lambda reason: -reason.risk))
    risk = combined_risk(ranked)
    return replace(finding, risk=risk, flagged=risk > threshold, reasons=ranked)


class Ranked(NamedTuple):
    """A finding that has a reason. `kind` is that of the first."""

    number: int
    risk: float
    kind: str


class Storage:
    """Where a job keeps its findings. A small job holds them all, and so never loads NumPy."""

    def __init__(self, memory: "Memory", temp_dir: PathLike | None) -> None:
        self._memory, self._temp_dir, self._room = memory, temp_dir, _ALWAYS_HELD_BYTES

    @cached_property
    def stash(self) -> "Stash":
        from diglot.core.runtime.workplace import Workplace

        return Workplace(None, self._memory, self._temp_dir).stash(0.05)

    def put(self, findings: list[Finding]) -> "StashedItems[Finding]":
        letters = sum(len(one.pair.source) + len(one.pair.target) for one in findings)
        self._room -= (size := 2 * letters + _FINDING_BYTES * len(findings))
        return findings if self._room > 0 else self.stash.put_items(findings, size)


class _Part(NamedTuple):
    findings: "StashedItems[Finding]"
    links: "list[list[Stashed]]"  # of each side: offsets, and each token's partner and confidence
    rows: Sequence[int]  # of those that have a reason, as are the next two
    risks: Sequence[float]
    kinds: Sequence[str]


class Findings(Sequence[Finding]):
    """A read-only list that may lie on disk. It is filled part by part."""

    def __init__(self, others: Iterable["Findings"] = ()) -> None:
        self._starts = [0]
        self._parts: list[_Part] = []
        for part in (part for other in others for part in other._parts):
            self._append(part)

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Finding]:
        return (finding for part in self._parts for finding in part.findings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    @overload
    def __getitem__(self, index: int) -> Finding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Finding]: ...
    def __getitem__(self, index: int | slice) -> Finding | list[Finding]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        part, row = self._locate(index)
        return part.findings[row]

    def _add(self, findings: list[Finding], storage: Storage, sides: Sequence["Side"] = ()) -> None:
        arrays: list[tuple[Array, ...]] = [(side.offsets, *side.evidence[:2]) for side in sides]
        links = [list(map(storage.stash.put, own)) for own in arrays]
        rows = array("q", (row for row, finding in enumerate(findings) if finding.reasons))
        risks = array("d", (findings[row].risk for row in rows))
        kinds = [findings[row].reasons[0].kind for row in rows]
        self._append(_Part(storage.put(findings), links, rows, risks, kinds))

    def _append(self, part: _Part) -> None:
        self._parts.append(part)
        self._starts.append(len(self) + len(part.findings))

    def _told(self, above: float = -1) -> Iterator[Ranked]:
        """Those that have a reason and a risk above this one, in order."""
        for start, part in zip(self._starts, self._parts, strict=False):
            for row, risk, kind in zip(part.rows, part.risks, part.kinds, strict=True):
                if risk > above:
                    yield Ranked(start + row, risk, kind)

    def _ranked(self, above: float = -1) -> list[Ranked]:
        """The same, with the riskiest first."""
        return sorted(self._told(above), key=lambda one: -one.risk)

    def _best_links(self, index: int) -> Iterator[tuple[list[int], list[float]]]:
        part, row = self._locate(index)
        for offsets, partners, confidences in part.links:
            span = slice(*offsets[row : row + 2].tolist())
            yield partners[span].tolist(), confidences[span].tolist()

    def _locate(self, index: int) -> tuple[_Part, int]:
        index = range(len(self))[index]
        part = bisect_right(self._starts, index) - 1
        return self._parts[part], index - self._starts[part]
