"""`diglot lm`."""

import typer

app = typer.Typer(help="N-gram language models and word prediction.", no_args_is_help=True)
