"""`diglot quality`."""

import typer

app = typer.Typer(help="Translation quality scores with error bars.", no_args_is_help=True)
