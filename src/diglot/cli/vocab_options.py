"""The options that several `diglot vocab` commands share."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from diglot.cli.options import Threads
from diglot.cli.paths import READS, WRITES, Arguments, Reads
from diglot.cli.signatures import with_parameters
from diglot.core.errors import check_choice
from diglot.core.files import PathLike


def _tree_files(path: PathLike, given: Arguments) -> Iterable[PathLike]:
    from diglot.vocab.reading.sources import Tree

    return Tree(path, given["include"] or ()).text_files()


READS_TREE = Reads(_tree_files)

Paths = Annotated[list[Path], typer.Argument(metavar="PATH", help="Files and folders."), READS_TREE]
CodecPath = Annotated[
    str, typer.Argument(metavar="CODEC", help="From `diglot vocab learn`."), READS
]
InputFile = Annotated[str, typer.Argument(metavar="FILE", help="- is standard input."), READS]
Output = Annotated[
    str, Option("--output", "-o", metavar="FILE", help="- is standard output."), WRITES
]
Style = Annotated[str, Option(metavar="separators|boundaries", help="How splits are marked.")]
HeldOut = Annotated[float, Option(metavar="SHARE", help="Of the files, for testing.")]
Keywords = Annotated[bool, Option(help="Never split the keywords of the source's languages.")]
Keep = Annotated[
    list[str] | None, Option(metavar="WORD", help="Never split this word. Can be repeated.")
]
Language = Annotated[
    str | None, Option(metavar="NAME", help="Such as java or text.", show_default="by file suffix")
]
Include = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="In folders, read only such files: '*.py'. Can be repeated."),
]
_Limit = Annotated[
    float | None, Option(metavar="SHARE", help="LOSSY: drop files with more non-English in these.")
]

_NON_ENGLISH = ("words", "blocks", "files")


def _codec_options(
    merges: Annotated[
        int | None, Option(metavar="N", help="BPE merges, at most.", show_default="10000")
    ] = None,
    style: Style = "separators",
    case: Annotated[bool, Option(help="Parser is <cap> parser.")] = True,
    camel: Annotated[bool, Option(help="Split camelCase.")] = True,
    snake: Annotated[bool, Option(help="Split snake_case.")] = True,
    digits: Annotated[bool, Option(help="Split letters from digits.")] = True,
    numbers: Annotated[bool, Option(help="Split numbers digit by digit.")] = True,
    same_case: Annotated[
        str, Option(metavar="frequency|original|off", help="How to split filesize.")
    ] = "frequency",
    bpe: Annotated[bool, Option(help="Without BPE, each word is a token.")] = True,
    keywords: Keywords = True,
    keep: Keep = None,
    codes: Annotated[
        str | None,
        Option(metavar="FILE", help="Take the merges from a subword-nmt codes file."),
        READS,
    ] = None,
    min_freq: Annotated[int, Option(metavar="N", help="LOSSY: rarer words become <unk>.")] = 0,
    non_english: Annotated[
        list[str] | None,
        Option(metavar="words,blocks,files", help="LOSSY: remove these if not English."),
    ] = None,
    identifier_limit: _Limit = None,
    string_limit: _Limit = None,
    comment_limit: _Limit = None,
    language: Language = None,
    include: Include = None,
    threads: Threads = None,
) -> None:
    """Only a signature, for `with_codec_options`."""


def with_codec_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the options of `Codec.train` in place of a command's `**options`."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from diglot.vocab.settings import NonEnglish

        steps = [step for given in arguments["non_english"] or () for step in given.split(",")]
        for step in steps:
            check_choice("non-English step", step, _NON_ENGLISH)
        names = ("identifier_limit", "string_limit", "comment_limit")
        limits = {name: limit for name in names if (limit := arguments.pop(name)) is not None}
        chosen = dict.fromkeys([*steps, *(["files"] if limits else [])], True)
        arguments["non_english"] = NonEnglish(**chosen, **limits)
        command(**arguments | {name: arguments[name] or () for name in ("keep", "include")})

    *own, _options = inspect.signature(command).parameters.values()
    shared = inspect.signature(_codec_options).parameters.values()
    return with_parameters(run, [*own, *shared])
