"""From a plain index to a packed one, a chunk at a time, so that it may be larger than memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from diglot.core.arrays import Array, Float32s, offsets_of
from diglot.core.columns import numbers_of
from diglot.core.runtime.kernels import bare_kernel
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import Stash, Stashed, mapped, release_pages
from diglot.lm.index import Index
from diglot.lm.packed import BLOCK, LISTED, Floats, Numbers, Words

CHUNK = BLOCK << 12

_LEAST_USES = 4  # of a value, on average, for a list of values to be worth its room
_SPARE_CELL = np.zeros(1, np.uint32)  # since cells are read two at a time

_Result = TypeVar("_Result")


class _Blocks(NamedTuple):
    """One chunk of `Numbers`."""

    bits: Stashed
    widths: Array
    least: Array


def pack(index: Index, stash: Stash, threads: int | None) -> Index:
    """The same numbers, in about a third of the room."""
    packer = _Packer(stash, threads)
    return index._replace(
        words=packer.words(index.words.bits, int(index.tables["size"][0] - 1).bit_length()),
        alphas=packer.floats(index.alphas.codes.bits),
        starts=packer.numbers(index.starts.bits),
        backoffs=packer.floats(index.backoffs.codes.bits),
    )


class _Packer:
    """Each method takes a plain array as uint32."""

    def __init__(self, stash: Stash, threads: int | None) -> None:
        self._stash, self._threads = stash, threads

    def words(self, words: Array, width: int) -> Words:
        def pack_chunk(chunk: Array) -> Stashed:
            count = len(chunk) // BLOCK
            return self._bits(chunk, np.full(count, width, np.uint8), np.zeros(count, np.uint32))

        return Words(self._joined([*self._map(pack_chunk, words), _SPARE_CELL]), width)

    def numbers(self, numbers: Array) -> Numbers:
        return self._numbers_of(list(self._map(self._blocks, numbers)))

    def floats(self, floats: Array) -> Floats:
        def pack_chunk(chunk: Array) -> tuple[_Blocks, Stashed]:
            codes, values = _coded(chunk)
            return self._blocks(codes), self._stash.put(values)

        chunks, lists, listed = [], [], 0
        for blocks, values in self._map(pack_chunk, floats):
            if len(values):
                blocks.least[:] += listed
            chunks.append(blocks)
            lists.append(values)
            listed += len(values)
        return Floats(self._numbers_of(chunks), self._joined(lists))

    def _map(self, function: Callable[[Array], _Result], array: Array) -> Iterator[_Result]:
        """The last chunk repeats its last number up to the end of a block."""

        def read(start: int) -> _Result:
            chunk = array[start : start + CHUNK]
            chunk = np.concatenate([chunk, chunk[-1:].repeat(-len(chunk) % BLOCK)])
            release_pages(array)
            return function(chunk)

        return map_shards(read, range(0, len(array), CHUNK), self._threads)

    def _blocks(self, chunk: Array) -> _Blocks:
        starts = np.arange(0, len(chunk), BLOCK)
        least = np.minimum.reduceat(chunk, starts)
        lengths = np.frexp(np.maximum.reduceat(chunk, starts) - least)[1]
        widths = np.maximum(lengths, 1).astype(np.uint8)  # so that no block starts at the very end
        return _Blocks(self._bits(chunk, widths, least), widths, least)

    def _bits(self, chunk: Array, widths: Array, least: Array) -> Stashed:
        bits = np.empty(int(widths.sum()) * BLOCK // 32, np.uint32)
        _write_bits(chunk, widths, least, bits)
        return self._stash.put(bits)

    def _numbers_of(self, chunks: list[_Blocks]) -> Numbers:
        heads, before = [], 0
        for _, widths, least in chunks:
            sums = before + offsets_of(widths)
            heads.append(np.column_stack([sums[:-1], least]).astype(np.uint32).ravel())
            before = int(sums[-1])
        bits = self._joined([*(chunk.bits for chunk in chunks), _SPARE_CELL])
        return Numbers(bits, self._joined([*heads, np.array([before], np.uint32)]))

    def _joined(self, parts: Sequence[Stashed]) -> Array:
        whole, end = self._stash.empty(sum(map(len, parts)), parts[0].dtype), 0
        for part in parts:
            start, end = end, end + len(part)
            whole[start:end] = part[:]
        return mapped(whole)


def _coded(floats: Array) -> tuple[Array, Float32s]:
    """A chunk's codes and values. The commonest come first, so that most blocks are narrow."""
    column = pa.Array.from_buffers(pa.uint32(), len(floats), [None, pa.py_buffer(floats)])
    encoded = column.dictionary_encode()
    distinct = numbers_of(encoded.dictionary)
    if len(distinct) * _LEAST_USES > len(floats):
        return floats, np.empty(0, np.float32)
    ids = numbers_of(encoded.indices).astype(np.intp)
    order = np.argsort(-np.bincount(ids), kind="stable")
    codes = np.empty(len(order), np.uint32)
    codes[order] = LISTED + np.arange(len(order))
    return codes.take(ids), distinct[order].view(np.float32)


@bare_kernel
def _write_bits(numbers: Array, widths: Array, least: Array, bits: Array) -> None:
    cell = waiting = waiting_bits = 0
    for block in range(len(widths)):
        for place in range(block * BLOCK, (block + 1) * BLOCK):
            excess = np.int64(numbers[np.uint64(place)]) - np.int64(least[block])
            waiting |= int(excess) << waiting_bits
            waiting_bits += int(np.int64(widths[block]))
            bits[np.uint64(cell)] = waiting  # always, which is quicker than a branch
            cell += waiting_bits >> 5
            waiting >>= waiting_bits & 32
            waiting_bits &= 31
