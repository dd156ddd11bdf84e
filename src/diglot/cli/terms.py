"""`diglot terms`."""

from typing import Annotated

import typer

from diglot.align.options import LEAST_TERM_COUNT
from diglot.cli.groups import ReadingOptions
from diglot.cli.options import AligningModel, CorpusPaths, Threads
from diglot.cli.paths import WRITES
from diglot.core.errors import InputError


def terms(
    corpus: CorpusPaths = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="A .tsv, .csv, .xlsx or .tbx file."),
        WRITES,
    ] = "-",
    model: AligningModel = None,
    k: Annotated[
        int | None, typer.Option("-k", metavar="N", help="How many terms.", show_default="all")
    ] = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="The fewest uses of a term with its translation.")
    ] = LEAST_TERM_COUNT,
    *,
    reading: ReadingOptions,
    threads: Threads = None,
) -> None:
    """Draw a glossary from translations, the best terms first."""
    from diglot.align.aligner import Aligner
    from diglot.memory.terms.extraction import extract_terms
    from diglot.memory.terms.writing import terms_suffix, write_terms

    if k is not None and k < 1:
        raise InputError(f"k must be 1 or more, not {k}")
    terms_suffix(output)
    pairs, aligner = reading.open(corpus), Aligner.load(model) if model else None
    write_terms(extract_terms(pairs, aligner, min_count=min_count, threads=threads)[:k], output)
