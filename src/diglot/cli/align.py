"""`diglot align`."""

import os
from typing import Annotated, Any

import typer

from diglot.align.options import Direction, Heuristic, Method, Subwords
from diglot.cli.groups import ReadingOptions, Resources
from diglot.cli.options import CorpusPaths, Encoder, EncoderSample, Force, Prune
from diglot.cli.paths import READS, writes_model
from diglot.core.errors import InputError
from diglot.core.progress import show_bars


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
    adapt: Annotated[
        bool, typer.Option("--adapt", help="With --model: go on learning, from this text alone.")
    ] = False,
    stream: Annotated[
        bool, typer.Option("--stream", help="With --model: answer each line as it arrives.")
    ] = False,
    subwords: Annotated[
        Subwords | None,
        typer.Option(case_sensitive=False, help="Take pieces, align their words, and link pieces."),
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
    # Arrow's own allocator would keep 30 MB from the reading, which training cannot use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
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
    if (adapt or stream) and not model:
        raise InputError(f"--{'adapt' if adapt else 'stream'} needs a saved model; name a --model")
    if adapt and stream:
        raise InputError("--adapt reads all of the text first, so it cannot go with --stream")
    if adapt and method:
        raise InputError("--adapt keeps the model's method, so it cannot go with --method")
    if model and given and not adapt:
        flag = next(iter(given)).replace("_", "-")
        advice = "" if method or stream else " unless you add --adapt"
        raise InputError(f"--model does not train, so it cannot go with --{flag}{advice}")
    pairs = reading.open(corpus)
    options: dict[str, Any] = {
        "json": as_json,
        "direction": direction,
        "symmetrize": symmetrize,
        "threshold": threshold,
        "tokenize": tokenize,
        "subwords": subwords,
        "encoder": encoder,
        **resources._asdict(),
    }
    saved = Aligner.load(model) if model else None
    if stream:
        show_bars(False)
    if saved and not adapt:
        saved.write_links(pairs, "-", at_once=stream, **options)
    else:
        Aligner.train_and_write_links(pairs, "-", base=saved, force=force, **given, **options)
