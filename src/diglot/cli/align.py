"""`diglot align`."""

from typing import Annotated, Any

import typer

from diglot.align.options import Direction, Heuristic, Method
from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths, Encoder, EncoderSample, Force, Prune
from diglot.cli.paths import READS, writes_model
from diglot.core.errors import InputError


def align(
    corpus: CorpusPaths = None,
    method: Annotated[
        Method | None,
        typer.Option(case_sensitive=False, help="The model to train.", show_default="joint"),
    ] = None,
    direction: Annotated[
        Direction | None,
        typer.Option(
            case_sensitive=False,
            help="Forward, each target word picks a source word; reverse, the other way round.",
            show_default="both",
        ),
    ] = None,
    symmetrize: Annotated[
        Heuristic | None,
        typer.Option(
            case_sensitive=False,
            help="How to join the two directions.",
            show_default="a threshold for joint, else grow-diag-final-and",
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="P", help="Keep the links whose mean posterior is above this."),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Rounds of EM with the method's own model.")
    ] = None,
    ibm1_rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Rounds of IBM 1 before those.")
    ] = None,
    prune: Prune = None,
    encoder: Encoder = None,
    encoder_sample: EncoderSample = None,
    save: Annotated[
        str | None,
        typer.Option("--save", metavar="MODEL", help="Save the model as this folder."),
        writes_model("aligner"),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Use a saved model, and do not train."),
        READS,
    ] = None,
    tokenize: Annotated[
        bool, typer.Option("--tokenize", help="Take raw text, and print JSON lines.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON lines, with confidences and scores.")
    ] = False,
    force: Force = False,
    *,
    reading: ReadingOptions,
    resources: Resources,
) -> None:
    """Align words, and print a line of i-j links for each pair."""
    from diglot.align.aligner import Aligner

    for_training = {
        "method": method,
        "rounds": rounds,
        "ibm1_rounds": ibm1_rounds,
        "prune": prune,
        "encoder_sample": encoder_sample,
        "save": save,
    }
    given: dict[str, Any] = {name: one for name, one in for_training.items() if one is not None}
    if model and given:
        flag = next(iter(given)).replace("_", "-")
        raise InputError(f"--model does not train, so it cannot go with --{flag}")
    pairs = reading.open(corpus)
    options: dict[str, Any] = {
        "json": as_json,
        "direction": direction,
        "symmetrize": symmetrize,
        "threshold": threshold,
        "tokenize": tokenize,
        "encoder": encoder,
        **resources._asdict(),
    }
    if model:
        Aligner.load(model).write_links(pairs, "-", **options)
    else:
        Aligner.train_and_write_links(pairs, "-", force=force, **given, **options)
