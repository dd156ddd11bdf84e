"""The state of a long run, in a file from which the same run can go on."""

import os
import time
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

import diglot
from diglot.core.arrays import Array
from diglot.core.drafts import draft_beside
from diglot.core.progress import log
from diglot.core.runtime.stash import temporary_files

LEAST_SECONDS = 2.0  # of work since the last save; less is done again sooner than it is saved


class Checkpoint:
    """One file, so that two equal runs can share it. It is named by a hash of `identity`."""

    def __init__(self, folder: Path, identity: object) -> None:
        self._user = os.getuid() if hasattr(os, "getuid") else 0
        described = repr((diglot.__version__, self._user, identity))
        digest = xxhash.xxh3_128_hexdigest(described.encode())
        self.path = folder / f"diglot-{digest}.checkpoint"
        self._started = self._saved = time.time()

    def load(self) -> dict[str, Array] | None:
        try:
            with self.path.open("rb") as stream:
                # Anyone may write to the system's temporary folder, and kernels trust their data.
                if os.fstat(stream.fileno()).st_uid == self._user:
                    return dict(np.load(stream))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            pass
        log.warning(f"{self.path} is damaged or another user's; starting afresh")
        return None

    def save(self, state: Callable[[], Mapping[str, Array]]) -> None:
        if time.time() - self._saved < LEAST_SECONDS:
            return
        draft = draft_beside(self.path)
        try:
            with temporary_files(self.path.parent):
                draft.touch(0o600, exist_ok=False)
                with draft.open("wb") as stream:
                    np.savez(stream, allow_pickle=False, **state())
                draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
        self._saved = time.time()

    def discard(self) -> None:
        """With any draft that a kill left. A run beside this one may be writing a fresh draft."""
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            for draft in self.path.parent.glob(f".{self.path.name}.*.partial"):
                if draft.stat().st_mtime < self._started:
                    draft.unlink()
