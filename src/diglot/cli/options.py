"""Options that several commands share, so that each has one spelling and one help text."""

from typing import Annotated

import typer

Threads = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to use.", show_default="all cores")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

CorpusPaths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="CORPUS...",
        help='Files or folders of translations, such as "source ||| target" lines, TSV or TMX.',
        show_default=False,
    ),
]
SourceFile = Annotated[
    str | None,
    typer.Option("--source", "-s", metavar="FILE", help="The source one of two parallel files."),
]
TargetFile = Annotated[
    str | None,
    typer.Option("--target", "-t", metavar="FILE", help="The target one of two parallel files."),
]
SourceLang = Annotated[
    str | None, typer.Option(metavar="TAG", help="The source language, if there are several.")
]
TargetLang = Annotated[
    str | None, typer.Option(metavar="TAG", help="The target language, if there are several.")
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of files that do not declare their own.")
]
