"""The `diglot` command: its subcommands, and what every one of them does on failure."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

import diglot
from diglot.cli import (
    align,
    audit,
    clean,
    complete,
    concordance,
    convert,
    demo,
    lexicon,
    links,
    lm,
    merge,
    phrases,
    project,
    quality,
    serve,
    tags,
    terms,
    train,
    translate,
    vocab,
    warm,
)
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

app = typer.Typer(
    help="Learn from your own translations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    train.train,
    translate.translate,
    translate.analyze,
    complete.complete,
    concordance.concordance,
    audit.audit,
    clean.clean,
    align.align,
    lexicon.lexicon,
    terms.terms,
    phrases.phrases,
    links.show,
    links.aer,
    links.symmetrize,
    links.curve,
    convert.convert,
    merge.merge,
    tags.tags,
    project.project,
    serve.serve,
    demo.demo,
    warm.warm,
):
    app.command()(command)
app.add_typer(lm.app, name="lm")
app.add_typer(vocab.app, name="vocab")
app.add_typer(quality.app, name="quality")
for group in (app, lm.app, vocab.app, quality.app):
    for entry in group.registered_commands:
        assert entry.callback
        entry.callback = taking_quiet(guarded(taking_groups(entry.callback)))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"diglot {diglot.__version__}")
        raise typer.Exit


@app.callback()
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
        status = _status_of(lambda: app(arguments, prog_name="diglot"))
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
    gc.set_threshold(100_000)  # imports make a great many objects, and free none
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
