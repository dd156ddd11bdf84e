"""Output is made under a hidden name, and takes its place only once it is complete."""

import errno
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

DRAFT = re.compile(r"\..*\.partial")

_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)  # seconds


def draft_beside(target: Path) -> Path:
    """An unused hidden name in the target's folder, from which a rename is atomic."""
    return target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")


@contextmanager
def draft_folder(target: Path) -> Iterator[Path]:
    """An empty folder on the target's own disk, which is removed afterwards.

    A target that exists is filled and never replaced: it may be a mount point or a shell's working
    folder, it has a mode and an owner, and Windows cannot rename onto a folder.
    """
    draft = draft_beside(target / "new" if target.is_dir() else target)
    try:
        draft.mkdir()
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def copy_access(old: Path, draft: Path) -> None:
    """Give a draft the mode, group and owner of what it replaces, as far as this user may."""
    with suppress(FileNotFoundError):
        status = old.stat()
        for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(OSError):
                os.chown(draft, *owner)
        with suppress(OSError):  # FAT and some network disks have no modes
            draft.chmod(status.st_mode & 0o777)


def replace_file(draft: Path, target: Path) -> None:
    try:
        patiently(lambda: draft.replace(target))
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        shutil.copyfile(draft, target)  # a file that is mounted by itself can only be written into


def patiently(step: Callable[[], Result]) -> Result:
    """Windows denies access while another process has a file open, which is seldom for long."""
    for seconds in _WAITS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return step()
        time.sleep(seconds)
    return step()
