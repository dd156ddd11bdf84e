"""Data that is put aside for later: in memory while an allowance lasts, and after that on disk."""

import math
import mmap
import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import IO, Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from diglot.core.arrays import Array, offsets_of
from diglot.core.errors import InputError

Item = TypeVar("Item")


@contextmanager
def temporary_files(folder: Path | None) -> Iterator[None]:
    """Turn a failure to use the temporary folder into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{folder or tempfile.gettempdir()}: temporary files cannot be written: "
            f"{error.strerror or error}; make room, or name another folder with --temp-dir"
        ) from error


class Stash:
    """Its file has no name, so the system removes it however the process ends.

    The file is read, not mapped, since mapped pages count as the process's memory.
    """

    def __init__(self, allowance: float = math.inf, folder: Path | None = None) -> None:
        self._allowance = allowance
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._size = 0
        self._lock = Lock()

    def put(self, array: Array) -> "Stashed":
        """`array` has one dimension. Slices of the result are arrays, and `[:]` is all of it."""
        if self._has_room(array.nbytes):
            return array
        stashed = self._reserve(len(array), array.dtype)
        stashed[:] = array
        return stashed

    def empty(self, size: int, dtype: DTypeLike) -> "Stashed":
        """An array to be filled slice by slice."""
        if self._has_room(size * np.dtype(dtype).itemsize):
            return np.empty(size, dtype)
        return self._reserve(size, np.dtype(dtype))

    def put_items(self, items: Sequence[Item], size: int) -> "StashedItems[Item]":
        """Objects that take about `size` bytes in memory, to be read back one at a time."""
        return items if self._has_room(size) else DiskItems(self, items)

    def _has_room(self, size: int) -> bool:
        with self._lock:
            if size > self._allowance:
                return False
            self._allowance -= size
            return True

    def _reserve(self, size: int, dtype: np.dtype[Any]) -> "DiskArray":
        with self._lock:
            start = self._size
            self._size += -(-size * dtype.itemsize // 64) * 64
        return DiskArray(self, start, size, dtype)

    @contextmanager
    def _at(self, position: int) -> Iterator[Any]:
        with self._lock, temporary_files(self._folder):
            if self._file is None:
                file: Any = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                # Not `file.close`, which would try a failed write again.
                weakref.finalize(self, file.raw.close)
                self._file = file
            self._file.seek(position)
            yield self._file


class DiskArray:
    def __init__(self, stash: Stash, position: int, size: int, dtype: np.dtype[Any]) -> None:
        self._stash, self._position, self._size, self.dtype = stash, position, size, dtype

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> Array:
        start, stop, _ = part.indices(self._size)
        array = np.empty(stop - start, self.dtype)
        with self._stash._at(self._position + start * array.itemsize) as file:
            file.readinto(array)
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot open the file, so it gets a plain array."""
        return np.asarray, (self[:],)

    def __setitem__(self, part: slice, array: Array) -> None:
        start, _, _ = part.indices(self._size)
        with self._stash._at(self._position + start * self.dtype.itemsize) as file:
            file.write(np.ascontiguousarray(array, self.dtype))
            file.flush()


class DiskItems(Generic[Item]):
    """Pickles are safe here, since no other process can open the file."""

    def __init__(self, stash: Stash, items: Sequence[Item]) -> None:
        records = [pickle.dumps(item, pickle.HIGHEST_PROTOCOL) for item in items]
        self._offsets = stash.put(offsets_of(np.array([len(one) for one in records], np.int64)))
        self._bytes = stash.put(np.frombuffer(b"".join(records), np.uint8))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> Item:
        start, stop = self._offsets[index : index + 2].tolist()
        item: Item = pickle.loads(self._bytes[start:stop].data)
        return item

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))


Stashed: TypeAlias = Array | DiskArray
StashedItems: TypeAlias = Sequence[Item] | DiskItems[Item]


def mapped(array: Stashed) -> Array:
    """A full array that takes memory only as it is read."""
    if not isinstance(array, DiskArray) or not len(array):
        return array[:]
    with array._stash._at(0) as file:
        return np.asarray(np.memmap(file, array.dtype, "r", array._position, len(array)))


def release_pages(array: Array) -> None:
    """If an array is a read-only map of a file, give back the memory that reading it took."""
    base: object = array
    while isinstance(base, np.ndarray):
        base = base.base
    if isinstance(base, mmap.mmap) and memoryview(base).readonly and hasattr(base, "madvise"):
        base.madvise(mmap.MADV_DONTNEED)
