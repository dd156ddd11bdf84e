"""`diglot align`."""

import sys
from typing import Annotated

import typer

from diglot.align.options import Direction, Heuristic, Method
from diglot.cli.options import (
    CorpusPaths,
    Encoder,
    EncoderSample,
    Encoding,
    Memory,
    Prune,
    Scheduler,
    SourceFile,
    SourceLang,
    TargetFile,
    TargetLang,
    TempDir,
    Threads,
    open_corpus,
)
from diglot.core.errors import InputError
from diglot.core.progress import counted, log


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
        str | None, typer.Option("--save", metavar="MODEL", help="Save the model as this folder.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Use a saved model, and do not train."),
    ] = None,
    tokenize: Annotated[
        bool, typer.Option("--tokenize", help="Take raw text, and print JSON lines.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON lines, with confidences and scores.")
    ] = False,
    source: SourceFile = None,
    target: TargetFile = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    scheduler: Scheduler = None,
) -> None:
    """Align words, and print a line of i-j links for each pair."""
    from diglot.align.alignment import alignments_of, json_line
    from diglot.align.bitext import read_bitext
    from diglot.align.encoder.similarity import Guidance
    from diglot.align.links.arrays import pharaoh
    from diglot.align.model import Decoding, Training
    from diglot.align.storage import load_alignment_model, to_bundle
    from diglot.core.runtime.workplace import Workplace
    from diglot.core.store import check_target, save_bundle

    for_training: dict[str, object] = {
        "method": method,
        "rounds": rounds,
        "ibm1-rounds": ibm1_rounds,
        "prune": prune,
        "encoder-sample": encoder_sample,
        "save": save,
    }
    if model and (given := [name for name, value in for_training.items() if value is not None]):
        raise InputError(f"--model does not train, so it cannot go with --{given[0]}")
    training = Training(method or "joint", direction or "both", rounds, ibm1_rounds, prune)
    trained = load_alignment_model(model) if model else None
    wanted = Decoding(direction, symmetrize, threshold)
    wanted.check((trained or training).method)
    if save:
        check_target(save)
    if trained and trained.tokenize and not tokenize:
        log.info(f"{model} learned from raw text; if this text is raw too, add --tokenize.")

    pairs = open_corpus(corpus, source, target, source_lang, target_lang, encoding)
    guidance = Guidance(encoder, encoder_sample, (trained or training).method)
    with Workplace(threads, memory, temp_dir, scheduler) as place:
        bitext = read_bitext(pairs, tokenize, place, keep_text=tokenize or as_json)
        bitext = guidance.for_all(bitext) if trained else guidance.for_training(bitext)
        trained = trained or training.run(bitext)
        if save:
            save_bundle(to_bundle(trained), save)
        links = 0
        if tokenize or as_json:
            for alignment in alignments_of(bitext, trained.decode(bitext, wanted)):
                print(json_line(alignment))
                links += len(alignment.links)
        else:
            for shard in trained.decode(bitext, wanted):
                sys.stdout.buffer.write(pharaoh(shard.links))
                links += len(shard.links.keys)
    log.info(f"Found {counted(links, 'link')} in {bitext.summary()}.")
