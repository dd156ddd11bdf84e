"""Sizes of memory, as users write and read them."""

import re
from functools import cache
from pathlib import Path

import psutil

from diglot.core.errors import InputError

_DEFAULT_SHARE = 0.8
_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?)\s*(?:([kmgt])(i?)b?|(%))", re.IGNORECASE)
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def machine_memory() -> int:
    """A container sees all of its host's memory, and is killed at a limit of its own."""
    limits = (path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists())
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdecimal, limits))])


def memory_limit(memory: int | str | None) -> int:
    """In bytes, from bytes, "1.5G", "800 MiB" or "50%"."""
    if memory is None:
        return int(_DEFAULT_SHARE * machine_memory())
    if not isinstance(memory, str):
        return int(memory)
    if not (size := _SIZE.fullmatch(memory.strip())):
        raise InputError(f"the memory limit must be like 800M, 1.5G or 50%, not {memory!r}")
    number, prefix, is_binary, is_share = size.groups()
    if is_share:
        return int(float(number) / 100 * machine_memory())
    return int(float(number) * (1024 if is_binary else 1000) ** " kmgt".index(prefix.lower()))


def size_text(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e10 else f"{size / 1e6:,.0f} MB"
