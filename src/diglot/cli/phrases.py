"""`diglot phrases`."""

from typing import Annotated

import typer

from diglot.align.options import PHRASE_LENGTH
from diglot.cli.groups import ReadingOptions
from diglot.cli.options import AligningModel, CorpusPaths, Memory, TempDir, Threads
from diglot.cli.paths import READS, WRITES


def phrases(
    corpus: CorpusPaths = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="The table; .gz compresses it."),
        WRITES,
    ] = "-",
    links: Annotated[
        str | None,
        typer.Option("--links", metavar="FILE", help="A line of i-j links for each pair."),
        READS,
    ] = None,
    model: AligningModel = None,
    max_length: Annotated[
        int, typer.Option(metavar="N", help="The most words of a phrase.")
    ] = PHRASE_LENGTH,
    tokenize: Annotated[bool, typer.Option("--tokenize", help="Take raw text.")] = False,
    *,
    reading: ReadingOptions,
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
) -> None:
    """Write a phrase table in Moses's format."""
    from diglot.align.aligner import Aligner
    from diglot.align.phrases.table import write_phrase_table

    write_phrase_table(
        reading.open(corpus),
        output,
        links=links,
        model=Aligner.load(model) if model else None,
        max_length=max_length,
        tokenize=tokenize,
        threads=threads,
        memory=memory,
        temp_dir=temp_dir,
    )
