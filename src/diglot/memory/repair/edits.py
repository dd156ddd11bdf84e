"""The edits that a draft may take next.

An edit puts a fill in the place of some of a draft's pieces, its *site*. Either may be empty.
"""

from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Float32s, Int32s
from diglot.core.runtime.kernels import bare_kernel, kernel
from diglot.lm.index import int64
from diglot.memory.repair.drafts import (
    FILL,
    HIGH,
    HOLE_START,
    HOLE_STOP,
    IS_STALE,
    LOW,
    NEW,
    NONE,
    SETTLED,
    WORD,
)

QUERY_TRAITS = "words", "signs", "literals", "need", "often copied", "rarity", "names"
NEED = QUERY_TRAITS.index("need")  # the chance that a word has a translation

_LONGEST_SITE = 8
_MOST_EDITS = 1500
_FARTHEST_HOLE = 2  # words of the query
_FARTHEST_NEIGHBOUR = 2


class Fills(NamedTuple):
    """In order of span. The first is empty, and covers nothing."""

    spans: Int32s  # [fill, 2]
    starts: Int32s  # a fill's first word
    words: Int32s
    traits: Float32s  # [fill, FILL_TRAITS]
    query: Float32s  # [query position, QUERY_TRAITS]


@kernel
def list_edits(pieces: Int32s, states: Int32s, fills: Fills) -> Int32s:
    """Rows of a fill, and the start and stop of the pieces that it replaces."""
    edits, size = np.empty((_MOST_EDITS, 3), np.int32), 0
    spans, fill = fills.spans, 0
    while fill < len(spans):
        first, stop, after = spans[fill, 0], spans[fill, 1], fill + 1
        while after < len(spans) and spans[after, 0] == first and spans[after, 1] == stop:
            after += 1
        new = due = 0
        for position in range(first, stop):
            new, due = new + (states[position] == NEW), due + (states[position] != SETTLED)
        if fill == 0 or (due and stop - first - new <= 2):
            low, high = len(pieces), 0  # the pieces that translate the span now, which must go
            for at in range(len(pieces) if fill else 0):
                if pieces[at, LOW] < stop and pieces[at, HIGH] >= first:
                    low, high = min(low, at), at + 1
            for start in range(max(high - _LONGEST_SITE, 1), min(low + 1, len(pieces))):
                for end in range(max(start, high), min(start + _LONGEST_SITE + 1, len(pieces))):
                    if end > start and _must_stay(pieces, end - 1, first, stop):
                        break
                    if _is_site(pieces, start, end, first, stop, new, low, high):
                        for own in range(fill, after):
                            if size < len(edits) and not _is_idle(pieces, start, end, fills, own):
                                edits[size, 0], edits[size, 1], edits[size, 2] = own, start, end
                                size += 1
        fill = after
    return edits[:size]


@bare_kernel
def _must_stay(pieces: Int32s, at: int, first: int, stop: int) -> bool:
    low, high = pieces[at, LOW], pieces[at, HIGH]
    if pieces[at, FILL] != NONE:
        return bool(low < first or high >= stop)
    return bool(low != NONE and not pieces[at, IS_STALE] and (low >= stop or high < first))


@bare_kernel
def _is_site(
    pieces: Int32s, start: int, end: int, first: int, stop: int, new: int, low: int, high: int
) -> bool:
    """Whether these pieces are worth trying for a span, of which `new` words are new."""
    stale, opening, closing = 0, low, high
    for at in range(start, end):
        if pieces[at, IS_STALE]:
            stale, opening, closing = stale + 1, min(opening, at), max(closing, at + 1)
            if stop and hole_distance(pieces, at, first, stop) > _FARTHEST_HOLE:
                return False
    if not stale and not new:
        return False
    if opening < closing:
        is_inner = pieces[start - 1, IS_STALE] and pieces[end, IS_STALE]
        if (stop and stale > new + 3) or (is_inner and end - start > 1):
            return False
        return opening - start <= 1 and end - closing <= 1
    if end - start > 1:
        return False
    for at in (start - 1, end):
        if pieces[at, IS_STALE] or at == 0 or at == len(pieces) - 1:
            return True
        if first - _FARTHEST_NEIGHBOUR <= pieces[at, HIGH] and (
            pieces[at, LOW] < stop + _FARTHEST_NEIGHBOUR
        ):
            return True
    return False


@bare_kernel
def hole_distance(pieces: Int32s, at: int, first: int, stop: int) -> int:
    """From a stale piece's hole to a span."""
    return int64(max(pieces[at, HOLE_START] - stop + 1, first - pieces[at, HOLE_STOP] + 1, 0))


@bare_kernel
def _is_idle(pieces: Int32s, start: int, end: int, fills: Fills, fill: int) -> bool:
    is_same = end - start == fills.starts[fill + 1] - fills.starts[fill]
    for at in range(end - start if is_same else 0):
        is_same &= pieces[start + at, WORD] == fills.words[fills.starts[fill] + at]
    return bool(is_same)
