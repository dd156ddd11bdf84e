"""`diglot train`."""

from typing import Annotated

import typer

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
    """Learn a model from raw translations."""
    from diglot.core.store import check_target
    from diglot.memory.model import TranslationModel

    check_target(output)
    pairs = open_corpus(corpus, source, target, source_lang, target_lang, encoding)
    TranslationModel.train(
        pairs,
        prune=prune,
        encoder=encoder,
        encoder_sample=encoder_sample,
        threads=threads,
        memory=memory,
        temp_dir=temp_dir,
        scheduler=scheduler,
    ).save(output)
    log.info(f"Saved {output}.")
