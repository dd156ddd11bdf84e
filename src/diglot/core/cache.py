"""Where diglot keeps what it can make again, such as compiled code."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """The folder for one kind of thing. It may not exist yet."""
    if chosen := os.environ.get("DIGLOT_CACHE"):
        return Path(chosen, name)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "diglot", name)
