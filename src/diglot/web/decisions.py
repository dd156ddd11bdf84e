"""A reviewer's decisions, in an append-only file of JSON lines beside the model."""

import os
from datetime import UTC, datetime
from pathlib import Path

import xxhash
from pydantic import BaseModel, ValidationError

from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.printing import json_text
from diglot.core.progress import log
from diglot.corpus.pairs import Pair
from diglot.web.queries import DecisionQuery

VERSION = 1


class _Version(BaseModel):
    version: int


class _Entry(BaseModel):
    id: str
    decision: DecisionQuery | None


def pair_id(pair: Pair) -> str:
    """Made of the content, so that a decision outlives retraining and edits to other pairs."""
    content = pair.source, pair.target, pair.context, pair.source_codes, pair.target_codes
    return xxhash.xxh3_128_hexdigest(json_text(content).encode())


class Decisions:
    """The last decision on each pair."""

    def __init__(self, model: PathLike) -> None:
        folder = Path(model).resolve()
        self._path = folder.with_name(f"{folder.name}.review.jsonl")
        self._by_id: dict[str, DecisionQuery | None] = {}
        lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        for number, line in enumerate(lines, 1):
            if line.strip():
                self._read(line, number)

    def __getitem__(self, id: str) -> DecisionQuery | None:
        return self._by_id.get(id)

    def record(self, pair: Pair, decision: DecisionQuery | None) -> None:
        """Returns once the entry is on the disk. None withdraws a decision."""
        entry = {
            "version": VERSION,
            "id": (id := pair_id(pair)),
            "source": pair.source,
            "target": pair.target,
            "decision": decision and decision.model_dump(exclude_none=True),
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        try:
            with self._path.open("a+b") as stream:
                stream.seek(max(stream.tell() - 1, 0))
                mend = "" if stream.read(1) in b"\n" else "\n"  # after a line that a kill cut off
                stream.write(f"{mend}{json_text(entry)}\n".encode())
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise InputError(f"{self._path}: cannot be written: {error.strerror}") from error
        self._by_id[id] = decision

    def _read(self, line: bytes, number: int) -> None:
        try:
            if (version := _Version.model_validate_json(line).version) > VERSION:
                cause = f"in format {version}, and this diglot reads {VERSION}; upgrade diglot"
                raise InputError.at(self._path, number, cause)
            entry = _Entry.model_validate_json(line)
            self._by_id[entry.id] = entry.decision
        except ValidationError:
            log.warning(f"{self._path}, line {number}: skipped; it is not a whole entry")
