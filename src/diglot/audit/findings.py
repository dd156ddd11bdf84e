"""What an audit finds in each pair."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np

from diglot.audit.reasons import KINDS, Reason
from diglot.audit.sides import Side
from diglot.core.arrays import Array, Int64s
from diglot.core.runtime.stash import Stash, Stashed, StashedItems
from diglot.corpus.pairs import Pair

if TYPE_CHECKING:  # the quality engine needs an extra
    from diglot.quality.results import SegmentScore

_FINDING_BYTES = 600  # besides its text
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_NO_REASON = -1


@dataclass(frozen=True, slots=True)
class Finding:
    """`risk` runs from 0 to 1, and higher is worse. The gravest reason comes first."""

    pair: Pair
    risk: float
    flagged: bool
    reasons: tuple[Reason, ...]
    quality: "SegmentScore | None" = None


class _BestLinks(NamedTuple):
    """Of each token of one side."""

    offsets: Stashed
    partners: Stashed
    confidences: Stashed


class Findings(Sequence[Finding]):
    """A read-only list that may lie on disk. It is filled part by part."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._starts = [0]
        self._parts: list[StashedItems[Finding]] = []
        self._links: list[list[_BestLinks]] = []
        self._risks: list[Array] = []
        self._kinds: list[Array] = []

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Finding]:
        return (finding for part in self._parts for finding in part)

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
        return self._parts[part][row]

    def _add(self, findings: list[Finding], sides: Sequence[Side]) -> None:
        letters = sum(len(one.pair.source) + len(one.pair.target) for one in findings)
        size = 2 * letters + _FINDING_BYTES * len(findings)
        self._parts.append(self._stash.put_items(findings, size))
        arrays: list[tuple[Array, ...]] = [(side.offsets, *side.evidence[:2]) for side in sides]
        self._links.append([_BestLinks(*map(self._stash.put, own)) for own in arrays])
        self._risks.append(np.array([one.risk for one in findings]))
        kinds = [_KIND_NUMBERS[f.reasons[0].kind] if f.reasons else _NO_REASON for f in findings]
        self._kinds.append(np.array(kinds, np.int8))
        self._starts.append(len(self) + len(findings))

    def _ranked(self) -> tuple[Int64s, Array, Array]:
        """The pairs that have a reason, the riskiest first, with their risks and first kinds."""
        risks, kinds = np.concatenate(self._risks), np.concatenate(self._kinds)
        told = np.flatnonzero(kinds != _NO_REASON)
        told = told[np.argsort(-risks[told], kind="stable")]
        return told, risks[told], kinds[told]

    def _best_links(self, index: int) -> Iterator[tuple[list[int], list[float]]]:
        part, row = self._locate(index)
        for offsets, partners, confidences in self._links[part]:
            span = slice(*offsets[row : row + 2].tolist())
            yield partners[span].tolist(), confidences[span].tolist()

    def _locate(self, index: int) -> tuple[int, int]:
        index = range(len(self))[index]
        part = bisect_right(self._starts, index) - 1
        return part, index - self._starts[part]


def count_kinds(kinds: Array) -> Counter[str]:
    """By name, from the numbers that `Findings` keeps."""
    counts = np.bincount(kinds, minlength=len(KINDS)).tolist()
    return +Counter(dict(zip(KINDS, counts, strict=True)))
