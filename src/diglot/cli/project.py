"""`diglot project`."""

from dataclasses import asdict
from typing import Annotated

import typer

from diglot.align.options import LEAST_CONFIDENCE
from diglot.cli.groups import ReadingOptions
from diglot.cli.options import AligningModel, AsJson, CorpusPaths, Encoder, Threads
from diglot.cli.paths import READS
from diglot.core.errors import InputError
from diglot.core.printing import json_text


def project(
    corpus: CorpusPaths = None,
    *,
    labels: Annotated[
        str,
        typer.Option("--labels", metavar="FILE", help="The sources' BIO tags, or spans in JSON."),
        READS,
    ],
    model: AligningModel = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Drop the spans that are less sure.")
    ] = LEAST_CONFIDENCE,
    as_json: AsJson = False,
    reading: ReadingOptions,
    encoder: Encoder = None,
    threads: Threads = None,
) -> None:
    """Carry labelled spans onto translations."""
    from diglot.align.aligner import Aligner
    from diglot.tags.projection.label_files import read_label_file
    from diglot.tags.projection.projecting import project_spans

    if labels == "-" and "-" in (*(corpus or ()), reading.source, reading.target):
        raise InputError("only one of the corpus and the labels can be standard input")
    pairs = reading.open(corpus)
    form, given = read_label_file(labels, reading.encoding)
    aligner = Aligner.load(model) if model else None
    for one in project_spans(
        pairs, given, aligner, min_confidence=min_confidence, encoder=encoder, threads=threads
    ):
        if as_json or form == "json":
            spans = [
                asdict(span) | {"confidence": round(span.confidence, 4), "source": span.source[:2]}
                for span in one.spans
            ]
            dropped = [span._asdict() for span in one.dropped]
            record = {"text": one.pair.target, "spans": spans, "dropped": dropped}
            print(json_text(record | {"tags": one.tags}))
        elif form == "lines":
            print(*one.tags)
        else:
            print(*map("{}\t{}\n".format, one.pair.target.split(), one.tags), sep="")
