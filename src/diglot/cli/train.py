"""`diglot train`."""

from typing import Annotated

import typer

from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths, Encoder, EncoderSample, Force, Prune
from diglot.cli.paths import writes_model
from diglot.core.progress import log


def train(
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="MODEL", help="The folder to save the model as."),
        writes_model("translation"),
    ],
    corpus: CorpusPaths = None,
    prune: Prune = None,
    encoder: Encoder = None,
    encoder_sample: EncoderSample = None,
    force: Force = False,
    *,
    reading: ReadingOptions,
    resources: Resources,
) -> None:
    """Learn a model from raw translations."""
    from diglot.core.store import save_or_rescue
    from diglot.memory.model import TranslationModel

    pairs = reading.open(corpus)
    model = TranslationModel.train(
        pairs,
        prune=prune,
        encoder=encoder,
        encoder_sample=encoder_sample,
        **resources._asdict(),
    )
    save_or_rescue(model, output, force=force)
    log.info(f"Saved {output}.")
