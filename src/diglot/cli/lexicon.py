"""`diglot lexicon`."""

from typing import Annotated

import typer

from diglot.align.options import LEAST_PROBABILITY, OneWay, TableFormat
from diglot.cli.options import AsJson
from diglot.cli.paths import READS, WRITES
from diglot.core.errors import InputError
from diglot.core.printing import json_text, printable
from diglot.core.progress import log


def lexicon(
    model: Annotated[
        str,
        typer.Argument(metavar="MODEL", help="From diglot train or diglot align --save."),
        READS,
    ],
    word: Annotated[
        str | None,
        typer.Argument(metavar="WORD", help="A word to look up. Without one, print the table."),
    ] = None,
    direction: Annotated[
        OneWay | None,
        typer.Option(
            case_sensitive=False,
            help="Forward translates source words, and reverse target words.",
            show_default="forward",
        ),
    ] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many translations of WORD.")] = 10,
    as_json: AsJson = False,
    format: Annotated[
        TableFormat | None,
        typer.Option(case_sensitive=False, help="The table's format.", show_default="tsv"),
    ] = None,
    min_probability: Annotated[
        float, typer.Option(metavar="P", help="Leave out less likely translations.")
    ] = LEAST_PROBABILITY,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="Where to write the table."),
        WRITES,
    ] = "-",
) -> None:
    """Look up a word's translations, or export the lexicon."""
    from diglot.align.aligner import Aligner

    if word is None and as_json:
        raise InputError("--json is for looking up a word; the table's format is set by --format")
    if word is not None and (format or output != "-"):
        raise InputError("--format and --output are for the whole table; leave the word out")
    aligner = Aligner.load(model)
    if word is None:
        aligner.export_lexicon(
            output, format=format or "tsv", direction=direction, min_probability=min_probability
        )
        return
    found = aligner.translations(word, k, direction=direction)
    found = [translation for translation in found if translation.probability >= min_probability]
    if not found:
        log.info(f"No translation of {word!r} is known in this direction; see --direction.")
    if as_json:
        print(json_text([translation._asdict() for translation in found]))
    else:
        for other, probability, links in found:
            print(f"{printable(other)}\t{probability:.4f}\t{links:.1f}")
