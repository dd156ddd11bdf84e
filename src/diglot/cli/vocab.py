"""`diglot vocab`."""

import typer

app = typer.Typer(help="Reversible vocabulary reduction.", no_args_is_help=True)
