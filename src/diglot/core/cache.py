"""Where diglot keeps what it can make again, such as compiled code."""

import os
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from diglot.core.drafts import draft_beside

_SEAL_BYTES = 16


def cache_folder(name: str) -> Path:
    """The folder for one kind of thing. It may not exist yet."""
    if chosen := os.environ.get("DIGLOT_CACHE"):
        return Path(chosen, name)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "diglot", name)


def read_cached(path: Path) -> Any:
    """None if the file is missing or damaged: it starts with a hash of the rest."""
    with suppress(OSError):
        content = memoryview(path.read_bytes())
        if content[:_SEAL_BYTES] == xxhash.xxh3_128_digest(rest := content[_SEAL_BYTES:]):
            return pickle.loads(rest)
    return None


def write_cached(path: Path, value: object) -> None:
    """The file is whole when it takes its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, content = draft_beside(path), pickle.dumps(value, protocol=5)
    try:
        with draft.open("wb") as stream:
            stream.writelines([xxhash.xxh3_128_digest(content), content])
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
