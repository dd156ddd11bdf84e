"""Joining the links of the two directions (Koehn, Och and Marcu 2003)."""

from collections.abc import Iterable

import numpy as np

from diglot.align.links.arrays import MAX_POSITION, Link, Links, join_links, links_from_lists
from diglot.align.options import HEURISTICS, Heuristic
from diglot.core.arrays import Bools, Int64s, UInt8s, offsets_of
from diglot.core.errors import InputError, check_choice
from diglot.core.progress import counted
from diglot.core.runtime.kernels import kernel
from diglot.core.runtime.shards import cut_shards, map_shards

_FORWARD, _REVERSE, _BOTH = 1, 2, 3
_SHARD_LINKS = 1 << 18


def symmetrize(
    forward: Iterable[Iterable[Link]],
    reverse: Iterable[Iterable[Link]],
    heuristic: Heuristic = "grow-diag-final-and",
) -> list[list[Link]]:
    """Join two alignments of the same pairs. Both give links as (source, target)."""
    return symmetrize_links(links_from_lists(forward), links_from_lists(reverse), heuristic).lists()


def symmetrize_links(
    forward: Links, reverse: Links, heuristic: Heuristic, threads: int | None = None
) -> Links:
    check_choice("heuristic", heuristic, HEURISTICS)
    if forward.pairs != reverse.pairs:
        raise InputError(
            f"the forward links have {counted(forward.pairs, 'line')} "
            f"but the reverse links have {counted(reverse.pairs, 'line')}"
        )

    def join(shard: tuple[int, int]) -> Links:
        return _join(forward.window(*shard), reverse.window(*shard), heuristic)

    shards = cut_shards(np.diff(forward.offsets) + 1, _SHARD_LINKS)
    return join_links(list(map_shards(join, shards, threads)))


def _join(forward: Links, reverse: Links, heuristic: Heuristic) -> Links:
    keys, offsets, origins = _union(forward, reverse)
    kept = origins >= (_FORWARD if heuristic == "union" else _BOTH)
    if heuristic.startswith("grow"):
        # The last step takes a link that brings in at least this many new words; 3 takes none.
        new_words = {"grow-diag-final": 1, "grow-diag-final-and": 2}.get(heuristic, 3)
        _grow(Links(keys, offsets), origins, kept, new_words)
    return Links(keys[kept], offsets_of(kept)[offsets])


@kernel
def _union(forward: Links, reverse: Links) -> tuple[Int64s, Int64s, UInt8s]:
    keys = np.empty(len(forward.keys) + len(reverse.keys), np.int64)
    origins = np.empty(len(keys), np.uint8)
    offsets = np.zeros(len(forward.offsets), np.int64)
    one = other = size = 0
    for end in range(1, len(offsets)):
        while one < forward.offsets[end] or other < reverse.offsets[end]:
            left = forward.keys[one] if one < forward.offsets[end] else 1 << 32
            right = reverse.keys[other] if other < reverse.offsets[end] else 1 << 32
            keys[size] = min(left, right)
            origins[size] = _FORWARD * (left <= right) + _REVERSE * (right <= left)
            one += left <= right
            other += right <= left
            size += 1
        offsets[end] = size
    return keys[:size], offsets, origins[:size]


@kernel
def _grow(union: Links, origins: UInt8s, kept: Bools, final_new_words: int) -> None:
    """Add to `kept`, which starts as the intersection. Links are tried in rising order."""
    linked = np.zeros((2, MAX_POSITION + 1), np.int64)  # the last pair, from 1, to link each word
    for pair in range(1, len(union.offsets)):
        start, stop = union.offsets[pair - 1], union.offsets[pair]
        keys, pair_kept = union.keys[start:stop], kept[start:stop]
        for key in keys[pair_kept]:
            linked[0, key >> 16] = linked[1, key & MAX_POSITION] = pair
        step = 0  # 0 grows until nothing is added; then _FORWARD and _REVERSE have a turn each
        while step < _BOTH:
            grown = False
            for link, key in enumerate(keys):
                source, target = key >> 16, key & MAX_POSITION
                new_words = (linked[0, source] != pair) + (linked[1, target] != pair)
                if step == 0:
                    take = new_words > 0 and _has_neighbour(keys, pair_kept, link)
                else:
                    take = new_words >= final_new_words and origins[start + link] == step
                if take:
                    pair_kept[link] = grown = True
                    linked[0, source] = linked[1, target] = pair
            step += step > 0 or not grown


@kernel
def _has_neighbour(keys: Int64s, kept: Bools, link: int) -> bool:
    source, target = keys[link] >> 16, keys[link] & MAX_POSITION
    for direction in (-1, 1):
        other = link + direction
        while 0 <= other < len(keys) and abs((keys[other] >> 16) - source) <= 1:
            if kept[other] and abs((keys[other] & MAX_POSITION) - target) <= 1:
                return True
            other += direction
    return False
