"""Options that several commands share, so that each has one spelling and one help text."""

import re
from typing import Annotated

import typer

from diglot.align.options import ENCODER_SAMPLE
from diglot.cli.paths import READS, READS_CORPUS
from diglot.core.errors import InputError

_MOST_NUMBERS = 100_000

Threads = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to use.", show_default="all cores")
]
Memory = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        help="The most memory to use, such as 2G. The rest goes to temporary files.",
        show_default="80% of the machine's",
    ),
]
TempDir = Annotated[
    str | None,
    typer.Option(
        metavar="FOLDER", help="For temporary files and checkpoints.", show_default="the system's"
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Count on the workers of this Dask scheduler.")
]
Prune = Annotated[
    float | None,
    typer.Option(metavar="P", help="Count no link with a smaller posterior, for a smaller model."),
]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Align with a multilingual encoder too, such as sentence-transformers/LaBSE.",
    ),
    READS,
]
EncoderSample = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="The most pairs to encode for training.", show_default=str(ENCODER_SAMPLE)
    ),
]
AligningModel = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="A saved model.", show_default="learn from the corpus"
    ),
    READS,
]
Force = Annotated[bool, typer.Option("--force", help="Also replace a model of another kind.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

CorpusPaths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="CORPUS",
        help='Files or folders of translations, such as "source ||| target" lines, TSV or TMX.',
        show_default=False,
    ),
    READS_CORPUS,
]
SourceFile = Annotated[
    str | None,
    typer.Option("--source", "-s", metavar="FILE", help="The source one of two parallel files."),
    READS,
]
TargetFile = Annotated[
    str | None,
    typer.Option("--target", "-t", metavar="FILE", help="The target one of two parallel files."),
    READS,
]
SourceLang = Annotated[
    str | None,
    typer.Option(metavar="TAG", help="The source language: one of several, or if none is named."),
]
TargetLang = Annotated[
    str | None,
    typer.Option(metavar="TAG", help="The target language: one of several, or if none is named."),
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of files that do not declare their own.")
]


def whole_numbers(text: str, option: str) -> list[int]:
    """The numbers of a list such as "1,5-7"."""
    numbers: list[int] = []
    for part in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split() or [""]:
        if not (span := re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", part)):
            raise InputError(f"{option} takes whole numbers, as in 1,5-7, not {text!r}")
        first, last = sorted(map(int, span.groups(span[1])))
        if len(numbers) + last - first >= _MOST_NUMBERS:
            raise InputError(f"{option} takes at most {_MOST_NUMBERS:,} numbers")
        numbers += range(first, last + 1)
    return numbers
