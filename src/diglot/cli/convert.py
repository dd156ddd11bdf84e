"""`diglot convert`."""

from typing import Annotated

import typer

from diglot.cli.groups import ReadingOptions
from diglot.cli.options import CorpusPaths
from diglot.cli.paths import WRITES
from diglot.core.errors import InputError
from diglot.core.progress import counted, log


def convert(
    outputs: Annotated[
        list[str],
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .tmx, .xlf, .tbx, .tsv, .jsonl or .txt file. Twice, for two parallel files.",
        ),
        WRITES,
    ],
    paths: CorpusPaths = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="tmx, xliff, tbx, tsv, jsonl or text.",
            show_default="by the suffix; jsonl for -o -",
        ),
    ] = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Write a corpus as TMX, XLIFF, TSV, JSON Lines or text."""
    from diglot.corpus.writing import write_corpus

    if len(outputs) > 2:
        raise InputError("give -o once, or twice for two parallel files")
    corpus = reading.open(paths)
    if len(outputs) == 1:
        written = write_corpus(corpus, outputs[0], format=format)
    else:
        written = write_corpus(corpus, source=outputs[0], target=outputs[1], format=format)
    names = " and ".join("standard output" if output == "-" else output for output in outputs)
    log.info(f"Wrote {counted(written, 'pair')} to {names}.")
