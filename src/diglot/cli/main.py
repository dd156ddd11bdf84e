"""The `diglot` command: its subcommands, and what every one of them does on failure."""

import gc
import logging
import os
import sys
from typing import Annotated

import typer

import diglot
from diglot.cli import (
    align,
    audit,
    complete,
    concordance,
    convert,
    demo,
    lexicon,
    links,
    lm,
    quality,
    serve,
    tags,
    train,
    vocab,
)
from diglot.cli.groups import taking_groups
from diglot.cli.paths import guarded
from diglot.cli.quiet import Quiet, set_quiet, taking_quiet
from diglot.core.errors import DiglotError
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
    complete.complete,
    concordance.concordance,
    audit.audit,
    audit.clean,
    align.align,
    lexicon.lexicon,
    links.show,
    links.aer,
    links.symmetrize,
    links.curve,
    convert.convert,
    tags.tags,
    serve.serve,
    demo.demo,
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


class _StandardErrorHandler(logging.Handler):
    """Looks `sys.stderr` up for each message, since a progress bar swaps it while it is drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    handler = _StandardErrorHandler()
    log.addHandler(handler)
    try:
        try:
            app(arguments, prog_name="diglot")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        # Typer turns a closed pipe into status 1, but `diglot ... | head` is no failure.
        return 0 if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0)
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (DiglotError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("error: out of memory", file=sys.stderr)
        return BAD_INPUT
    finally:
        log.removeHandler(handler)
    return 0


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    gc.set_threshold(100_000)  # loading Numba makes a great many objects, and frees none
    status = run(sys.argv[1:])
    sys.stderr.flush()
    # All output is flushed and all files are closed; tearing down LLVM would only take time.
    os._exit(status)
