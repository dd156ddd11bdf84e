"""An append-only file of JSON lines beside a model: its confirmations, or its review's log."""

import json
import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from diglot.core.errors import InputError, ModelError
from diglot.core.files import PathLike
from diglot.core.printing import json_text
from diglot.core.progress import log

VERSION = 1

_TAIL_BYTES = 4096  # compared to tell a file that grew from one that was edited

Item = TypeVar("Item")


class Journal(Generic[Item]):
    """A reader that keeps its place, and a writer. Its user keeps threads apart.

    Processes need no lock: each entry is one appending write, and is read back afterwards.
    `items` only grows, or is replaced by another list if the file was edited or removed.
    `parse` gets an entry and its line, and returns None if it is not whole.
    """

    def __init__(
        self, model: PathLike, suffix: str, parse: Callable[[dict[str, Any], int], Item | None]
    ) -> None:
        folder = Path(model).resolve()
        self.path = folder.with_name(folder.name + suffix)
        self.items: list[Item] = []
        self._name, self._parse = str(self.path), parse
        self._stamp = (0, 0, 0)
        self._position, self._lines, self._tail = 0, 0, b""  # of the whole lines that are read

    def is_stale(self) -> bool:
        return self._look() != self._stamp

    def refresh(self) -> list[bytes]:
        """Read what was added, and return those lines."""
        if (stamp := self._look()) == self._stamp:
            return []
        *lines, last = (content := self._unread(stamp)).split(b"\n")
        # A last line with no end is being written or was cut off, unless it is a whole entry.
        is_whole = self._item(last, 0) is not None
        items = []
        for number, line in enumerate(lines + [last] * is_whole, self._lines + 1):
            if (item := self._item(line, number)) is not None:
                items.append(item)
            elif line.strip():
                log.warning(f"{self.path}, line {number}: skipped; it is not a whole entry")
        read = content if is_whole else content[: len(content) - len(last)]
        self.items += items
        self._position, self._lines = self._position + len(read), self._lines + len(lines)
        self._tail, self._stamp = (self._tail + read)[-_TAIL_BYTES:], stamp
        return lines

    def append(self, fields: Mapping[str, object]) -> None:
        """Returns once the entry is on the disk."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        line = json_text({"version": VERSION, **fields, "time": time}).encode()
        self.refresh()
        self._write(line + b"\n")
        while line not in self.refresh():  # another writer died in mid-line just before it
            self._write(line + b"\n")

    def _unread(self, stamp: tuple[int, int, int]) -> bytes:
        try:
            with self.path.open("rb") as stream:
                stream.seek(self._position - len(self._tail))
                has_grown = stamp[0] == self._stamp[0] and stamp[1] > self._stamp[1]
                if not (has_grown and stream.read(len(self._tail)) == self._tail):
                    self._start_again()
                    stream.seek(0)
                return stream.read()
        except FileNotFoundError:
            self._start_again()
            return b""
        except OSError as error:
            raise ModelError(f"{self.path}: cannot be read: {error.strerror}") from error

    def _start_again(self) -> None:
        self.items, self._position, self._lines, self._tail = [], 0, 0, b""

    def _look(self) -> tuple[int, int, int]:
        try:
            status = os.stat(self._name)  # noqa: PTH116 (once a keystroke, and `Path` is slower)
        except OSError:
            return 0, 0, 0
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _write(self, line: bytes) -> None:
        try:
            with self.path.open("a+b", buffering=0) as stream:
                if size := stream.seek(0, os.SEEK_END):
                    stream.seek(size - 1)
                    line = line if stream.read(1) == b"\n" else b"\n" + line
                if stream.write(line) != len(line):
                    raise OSError(0, "the disk is full")
                os.fsync(stream.fileno())
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from error

    def _item(self, line: bytes, number: int) -> Item | None:
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            return None
        match entry:
            case {"version": int(version)} if version > VERSION:
                raise ModelError(
                    f"{self.path} has an entry in format {version}, and this diglot reads up to "
                    f"format {VERSION}; upgrade diglot"
                )
            case {"version": int()}:
                return self._parse(entry, number)
        return None
