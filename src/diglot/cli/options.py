"""Options that several commands share, so that each has one spelling and one help text."""

from typing import Annotated

import typer

Threads = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to use.", show_default="all cores")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
