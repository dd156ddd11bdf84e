"""Confirmed translations, in an append-only file of JSON lines beside the model."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from diglot.core.errors import InputError, ModelError
from diglot.core.files import PathLike
from diglot.core.printing import json_text
from diglot.core.progress import log
from diglot.corpus.pairs import Pair

VERSION = 1


class Journal:
    """A reader that keeps its place, and a writer. Its user keeps threads apart.

    Processes need no lock: each entry is one appending write, and is read back afterwards.
    """

    def __init__(self, model: PathLike) -> None:
        folder = Path(model).resolve()
        self.path = folder.with_name(f"{folder.name}.journal.jsonl")
        self.pairs: list[Pair] = []
        self._name = str(self.path)
        self._read_stamp = (0, 0, 0)
        self._read = b""  # the whole lines that `pairs` come from

    def is_stale(self) -> bool:
        return self._look() != self._read_stamp

    def refresh(self) -> None:
        """Read what was added. A file that was edited or removed is read from its start."""
        stamp = self._look()
        try:
            content = self.path.read_bytes()
        except FileNotFoundError:
            content = b""
        except OSError as error:
            raise ModelError(f"{self.path}: cannot be read: {error.strerror}") from error
        read, pairs = (self._read, self.pairs) if content.startswith(self._read) else (b"", [])
        *lines, last = content[len(read) :].split(b"\n")
        # A last line with no end is being written or was cut off, unless it is a whole entry.
        if self._parse(last, 0):
            lines, last = [*lines, last], b""
        added = []
        for number, line in enumerate(lines, read.count(b"\n") + 1):
            if pair := self._parse(line, number):
                added.append(pair)
            elif line.strip():
                log.warning(f"{self.path}, line {number}: skipped; it is not a whole entry")
        self.pairs, self._read = pairs + added, content[: len(content) - len(last)]
        self._read_stamp = stamp

    def append(self, source: str, target: str) -> None:
        """Returns once the entry is on the disk."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        entry = {"version": VERSION, "source": source, "target": target, "time": time}
        self.refresh()
        while True:
            known = len(self.pairs)
            self._write(f"{json_text(entry)}\n".encode())
            self.refresh()
            # It is lost only if another writer died in mid-line just before it.
            if any((p.source, p.target) == (source, target) for p in self.pairs[known:]):
                return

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

    def _parse(self, line: bytes, number: int) -> Pair | None:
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
            case {"version": int(), "source": str(source), "target": str(target)}:
                return Pair(source, target, self._name, number)
        return None
