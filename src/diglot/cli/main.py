"""The `diglot` command: its subcommands, and what every one of them does on failure."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Annotated, NoReturn

import typer

import diglot
from diglot.cli.groups import taking_groups
from diglot.cli.paths import guarded
from diglot.cli.pipes import guard_standard_streams
from diglot.cli.quiet import Quiet, set_quiet, taking_quiet
from diglot.cli.signals import Stopping, end_by
from diglot.core.errors import DiglotError
from diglot.core.printing import printable
from diglot.core.progress import log

BAD_INPUT = 2
INTERRUPTED = 130

# Each command's module, in the order of the help. A module with an `app` is a group of commands.
_MODULES = {
    "train": "train", "translate": "translate", "analyze": "translate", "complete": "complete",
    "concordance": "concordance", "audit": "audit", "clean": "clean", "align": "align",
    "lexicon": "lexicon", "terms": "terms", "phrases": "phrases", "show": "links", "aer": "links",
    "symmetrize": "links", "curve": "links", "convert": "convert", "merge": "merge", "tags": "tags",
    "project": "project", "serve": "serve", "demo": "demo", "warm": "warm", "lm": "lm",
    "vocab": "vocab", "quality": "quality",
}  # fmt: skip


def application(names: Iterable[str] = _MODULES) -> typer.Typer:
    app = typer.Typer(
        help="Learn from your own translations.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_configure)
    for name in names:
        module = import_module(f"diglot.cli.{_MODULES[name]}")
        if hasattr(module, "app"):
            app.add_typer(_prepared_group(module.app), name=name)
        else:
            app.command()(_prepared(getattr(module, name)))
    return app


def _prepared(command: Callable[..., None]) -> Callable[..., None]:
    return taking_quiet(guarded(taking_groups(command)))


@cache
def _prepared_group(group: typer.Typer) -> typer.Typer:
    for entry in group.registered_commands:
        assert entry.callback
        entry.callback = _prepared(entry.callback)
    return group


def _application_for(arguments: list[str]) -> typer.Typer:
    """With the named command alone, since all of them take a tenth of a second to build."""
    first = next((word for word in arguments if word not in ("-q", "--quiet")), "")
    return application([first] if first in _MODULES else _MODULES)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"diglot {diglot.__version__}")
        raise typer.Exit


def _configure(
    quiet: Quiet = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    set_quiet(quiet)


def _tell(message: str) -> None:
    """A message may quote a file's name or text."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


class _StandardErrorHandler(logging.Handler):
    """Looks `sys.stderr` up for each message, since a progress bar swaps it while it is drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        _tell(prefix + record.getMessage())


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    handler = _StandardErrorHandler()
    log.addHandler(handler)
    try:
        status = _status_of(lambda: _application_for(arguments)(arguments, prog_name="diglot"))
        if status == INTERRUPTED:  # the reader may be waiting too, as a pager does
            return status
        delivery = _status_of(sys.stdout.flush, is_silent=status == BAD_INPUT)
        return status or delivery
    finally:
        log.removeHandler(handler)


def _status_of(work: Callable[[], object], is_silent: bool = False) -> int:
    try:
        work()
    except SystemExit as stop:
        # Typer turns a closed pipe into status 1. Only a command with nothing else to give is
        # stopped by one, and `diglot align ... | head` has then done all that was wanted.
        return 0 if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (DiglotError, OSError, MemoryError) as error:
        if not is_silent:
            cause = "out of memory" if isinstance(error, MemoryError) else error
            _tell(f"error: {cause}")
        return BAD_INPUT
    return 0


def main() -> NoReturn:
    """Run the process's command, and end the process."""
    guard_standard_streams()
    stopping, status = Stopping(), INTERRUPTED
    try:
        try:
            stopping.listen()
            status = run(sys.argv[1:])
        finally:
            stopping.is_working = False
    except BaseException:
        if not stopping.number:  # else it is the interruption, in the form that a library gave it
            raise
    if stopping.number:
        gc.collect()  # a generator that was left half way tidies up when it is collected
    sys.stderr.flush()
    if status and stopping.number:
        end_by(stopping.number)
    # All output is flushed and all files are closed; tearing down LLVM would only take time.
    os._exit(status)
