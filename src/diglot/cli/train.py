"""`diglot train`."""

from typing import Annotated

import typer

from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import (
    CorpusPaths,
    Encoder,
    EncoderSample,
    Prune,
)
from diglot.core.progress import log


def train(
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="MODEL", help="The folder to save the model as."),
    ],
    corpus: CorpusPaths = None,
    prune: Prune = None,
    encoder: Encoder = None,
    encoder_sample: EncoderSample = None,
    *,
    reading: ReadingOptions,
    resources: Resources,
) -> None:
    """Learn a model from raw translations."""
    from diglot.core.store import check_target
    from diglot.memory.model import TranslationModel

    check_target(output)
    pairs = reading.open(corpus)
    TranslationModel.train(
        pairs,
        prune=prune,
        encoder=encoder,
        encoder_sample=encoder_sample,
        **resources._asdict(),
    ).save(output)
    log.info(f"Saved {output}.")
