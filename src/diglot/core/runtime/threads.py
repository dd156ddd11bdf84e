"""How many threads a job gets. This loads no NumPy, so the rules alone can ask."""

import os

from diglot.core.errors import InputError

MAX_THREADS = 1024


def thread_count(requested: int | None) -> int:
    """The number asked for or, for None, the number of cores that this process may use."""
    if requested is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not 1 <= requested <= MAX_THREADS:
        raise InputError(f"threads must be from 1 to {MAX_THREADS}, not {requested}")
    return requested
