"""The links of a corpus as flat arrays, and Pharaoh's text format for them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from diglot.core.arrays import Int64s, UInt8s, offsets_of
from diglot.core.errors import InputError
from diglot.core.runtime.kernels import inline_kernel, kernel

MAX_POSITION = (1 << 16) - 1

Link: TypeAlias = tuple[int, int]

_ZERO, _DASH, _SPACE, _NEWLINE = b"0- \n"


class Links(NamedTuple):
    """Pair n has the links `keys[offsets[n]:offsets[n + 1]]`, distinct and in rising order.

    A key is the source position times 2**16 plus the target position.
    """

    keys: Int64s
    offsets: Int64s

    @property
    def pairs(self) -> int:
        return len(self.offsets) - 1

    def of_pair(self, pair: int) -> list[Link]:
        keys = self.keys[self.offsets[pair] : self.offsets[pair + 1]].tolist()
        return [(key >> 16, key & MAX_POSITION) for key in keys]

    def lists(self) -> list[list[Link]]:
        return [self.of_pair(pair) for pair in range(self.pairs)]

    def window(self, start: int, stop: int) -> "Links":
        offsets = self.offsets[start : stop + 1]
        return Links(self.keys[offsets[0] : offsets[-1]], offsets - offsets[0])

    def owners(self) -> Int64s:
        """The pair that each link belongs to."""
        return np.repeat(np.arange(self.pairs), np.diff(self.offsets))

    def corpus_keys(self) -> Int64s:
        """Keys that hold the pair too, for set operations on a whole corpus."""
        return self.owners() << 32 | self.keys


def gather_links(pairs: int, owners: Int64s, keys: Int64s) -> Links:
    """Build `Links` from links in any order, repeats included."""
    distinct = owners << 32 | keys
    if np.any(np.diff(distinct) <= 0):
        distinct.sort()
        distinct = distinct[np.diff(distinct, prepend=-1) > 0]
    return Links(distinct & 0xFFFFFFFF, offsets_of(np.bincount(distinct >> 32, minlength=pairs)))


def links_from_lists(lists: Iterable[Iterable[Link]]) -> Links:
    pairs = [list(links) for links in lists]
    positions = np.array([link for links in pairs for link in links], np.int64).reshape(-1, 2)
    if positions.size and not 0 <= positions.min() <= positions.max() <= MAX_POSITION:
        raise InputError(f"link positions must be from 0 to {MAX_POSITION:,}")
    owners = np.repeat(np.arange(len(pairs)), [len(links) for links in pairs])
    return gather_links(len(pairs), owners, positions[:, 0] << 16 | positions[:, 1])


def join_links(parts: Sequence[Links]) -> Links:
    nothing = np.zeros(0, np.int64)
    return Links(
        np.concatenate([nothing, *(part.keys for part in parts)]),
        offsets_of(np.concatenate([nothing, *(np.diff(part.offsets) for part in parts)])),
    )


def pharaoh(links: Links) -> bytes:
    """One line of `i-j` links a pair."""
    text = np.empty(12 * len(links.keys) + links.pairs, np.uint8)
    return text[: _write_pharaoh(links.keys, links.offsets, text)].tobytes()


@kernel
def _write_pharaoh(keys: Int64s, offsets: Int64s, text: UInt8s) -> int:
    end = 0
    for pair in range(len(offsets) - 1):
        for link in range(offsets[pair], offsets[pair + 1]):
            end = _write_number(keys[link] >> 16, _DASH, text, end)
            end = _write_number(keys[link] & MAX_POSITION, _SPACE, text, end)
        end += offsets[pair] == offsets[pair + 1]
        text[end - 1] = _NEWLINE
    return end


@inline_kernel
def _write_number(number: int, ending: int, text: UInt8s, start: int) -> int:
    digits = 1 + (number > 9) + (number > 99) + (number > 999) + (number > 9999)
    for place in range(digits - 1, -1, -1):
        text[start + place] = _ZERO + number % 10
        number //= 10
    text[start + digits] = ending
    return start + digits + 1
