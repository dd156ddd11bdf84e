"""`--quiet`, which may stand before a command or among its options."""

import inspect
import logging
import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from diglot.cli.signatures import with_parameters
from diglot.core.progress import log, show_bars

Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress and no summary.")]


def set_quiet(quiet: bool) -> None:
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    show_bars(sys.stderr.isatty() and not quiet)


def taking_quiet(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(*, quiet: bool, **arguments: Any) -> None:
        if quiet:
            set_quiet(True)
        command(**arguments)

    own = inspect.signature(command).parameters.values()
    added = inspect.Parameter(
        "quiet", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Quiet
    )
    return with_parameters(run, [*own, added])
