"""What diglot says while it works.

Notices and summaries go to the `diglot` logger. Bars are drawn only once `show_bars` asks for them.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("diglot")

_bars_shown = False


def show_bars(shown: bool) -> None:
    global _bars_shown
    _bars_shown = shown


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Draw a bar on standard error while the block runs. Any thread may advance it."""
    if not _bars_shown:
        yield lambda _amount: None
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(escape(description), total=total)
        yield lambda amount: bars.advance(task, amount)


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back notices, though not warnings, for work that is only a step of the user's job."""
    level = log.level
    log.setLevel(max(level, logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)


def counted(number: int, noun: str) -> str:
    """`counted(1, "pair")` is "1 pair", and `counted(1200, "pair")` is "1,200 pairs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
