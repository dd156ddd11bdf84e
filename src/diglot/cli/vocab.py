"""`diglot vocab`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from diglot.cli.options import AsJson, Force, Memory, Scheduler, TempDir, Threads
from diglot.cli.paths import READS, WRITES, writes_model
from diglot.cli.vocab_options import (
    READS_TREE,
    CodecPath,
    HeldOut,
    Include,
    InputFile,
    Keep,
    Keywords,
    Language,
    Output,
    Paths,
    Style,
    with_codec_options,
)

app = typer.Typer(help="Reversible vocabulary reduction.", no_args_is_help=True)


@app.command()
@with_codec_options
def learn(
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="CODEC", help="Where to save."),
        writes_model("codec"),
    ],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="Files and folders."), READS_TREE
    ] = None,
    counts: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Learn from a word and its count on each line."),
        READS,
    ] = None,
    memory: Memory = None,
    temp_dir: TempDir = None,
    scheduler: Scheduler = None,
    force: Force = False,
    **options: Any,
) -> None:
    """Learn a codec from source code, text or word counts."""
    from diglot.core.store import save_or_rescue
    from diglot.vocab.codec import Codec

    codec = Codec.train(
        paths or None,
        counts=counts,
        memory=memory,
        temp_dir=temp_dir,
        scheduler=scheduler,
        **options,
    )
    save_or_rescue(codec, output, force=force)


@app.command()
def encode(
    codec: CodecPath,
    file: InputFile = "-",
    output: Output = "-",
    ids: Annotated[bool, typer.Option("--ids", help="Print ids in place of tokens.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print tokens, ids and spans as JSON Lines.")
    ] = False,
    language: Language = None,
    threads: Threads = None,
) -> None:
    """Print a line of tokens for each line of text."""
    from diglot.vocab.codec import Codec

    form = "json" if as_json else "ids" if ids else "tokens"
    Codec.load(codec).encode_file(file, output, form=form, language=language, threads=threads)


@app.command()
def decode(
    codec: CodecPath,
    file: InputFile = "-",
    output: Output = "-",
    ids: Annotated[bool, typer.Option("--ids", help="Read ids in place of tokens.")] = False,
    threads: Threads = None,
) -> None:
    """Turn tokens back into text."""
    from diglot.vocab.codec import Codec

    Codec.load(codec).decode_file(file, output, form="ids" if ids else "tokens", threads=threads)


@app.command()
def export(codec: CodecPath, output: Output = "-") -> None:
    """Print a codec's merges in subword-nmt's codes format."""
    from diglot.vocab.codec import Codec

    Codec.load(codec).export_codes(output)


@app.command()
def split(
    file: InputFile = "-",
    codec: Annotated[
        str | None,
        typer.Option("--codec", metavar="CODEC", help="Use this code's words too."),
        READS,
    ] = None,
) -> None:
    """Split identifiers, one a line, into words."""
    from diglot.core.files import read_lines
    from diglot.vocab.codec import Codec
    from diglot.vocab.identifiers import split_batches

    for batch in split_batches(read_lines(file), Codec.load(codec) if codec else None):
        sys.stdout.write("".join(" ".join(words) + "\n" for words in batch))


@app.command()
def stats(
    paths: Paths,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw the plots: .png, .svg or .pdf."), WRITES
    ] = None,
    merges: Annotated[int, typer.Option(metavar="N", help="For the BPE row.")] = 10_000,
    min_freq: Annotated[int, typer.Option(metavar="N", help="For the min-freq row.")] = 5,
    style: Style = "separators",
    held_out: HeldOut = 0.1,
    keywords: Keywords = True,
    keep: Keep = None,
    language: Language = None,
    include: Include = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Show what each step buys on a source tree."""
    from diglot.core.plots import check_plot_target
    from diglot.core.progress import counted, log
    from diglot.vocab.stats.steps import vocabulary_stats

    if plot:
        check_plot_target(plot)
    found = vocabulary_stats(
        paths,
        merges=merges,
        style=style,
        min_freq=min_freq,
        held_out=held_out,
        curves=bool(plot or as_json),
        keywords=keywords,
        keep=keep or (),
        language=language,
        include=include or (),
        threads=threads,
    )
    print(json.dumps(found.to_json()) if as_json else found)
    log.info(f"Unknown rates are from {counted(found.held_out_files, 'held-out file')}.")
    if plot:
        found.plot(plot)
    elif not as_json:
        log.info("For the plots, add --plot FILE.png")


@app.command()
@with_codec_options
def entropy(
    paths: Paths,
    order: Annotated[int, typer.Option(metavar="N", help="Of the n-gram model.")] = 5,
    held_out: HeldOut = 0.1,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Measure a language model's bits for each original token."""
    from diglot.analysis.code_entropy import code_entropy

    result = code_entropy(paths, order=order, held_out=held_out, **options)
    print(json.dumps(result.to_json()) if as_json else result)
