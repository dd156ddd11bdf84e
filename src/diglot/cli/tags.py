"""`diglot tags`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from diglot.cli.options import (
    CorpusPaths,
    Encoder,
    Encoding,
    SourceFile,
    SourceLang,
    TargetFile,
    TargetLang,
    Threads,
    open_corpus,
)
from diglot.core.errors import InputError
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.corpus.pairs import Pair

_SUFFIXES_WITH_CODES = (".tmx", ".xlf", ".xliff")


def tags(
    corpus: CorpusPaths = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", metavar="MODEL", help="A saved model.", show_default="learn from the corpus"
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the pairs to a .tmx, .xlf, .tsv, .jsonl or .txt file; - prints JSON lines.",
            show_default="print one target a line",
        ),
    ] = None,
    source: SourceFile = None,
    target: TargetFile = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    encoding: Encoding = "utf-8",
    encoder: Encoder = None,
    threads: Threads = None,
) -> None:
    """Carry tags and placeholders onto plain translations."""
    from diglot.align.aligner import Aligner
    from diglot.core.files import format_suffix
    from diglot.corpus.outputs import check_not_input
    from diglot.corpus.reading import corpus_batches
    from diglot.corpus.writing import write_corpus
    from diglot.tags.transfer import transfer_tags

    pairs = open_corpus(corpus, source, target, source_lang, target_lang, encoding)
    if output:
        check_not_input(pairs, output)
    aligner = Aligner.load(model) if model else None
    batches = list(corpus_batches(pairs))  # standard input can be read only once
    if not batches:
        raise InputError(f"{pairs}: the corpus has no translated pairs")

    def tagged() -> Iterator["Pair"]:
        """Lazy, so that an output of unknown format is refused before any training."""
        read = (pair for batch in batches for pair in batch.pairs())
        yield from transfer_tags(read, aligner, encoder=encoder, threads=threads)

    if not output:
        _print_targets(_without_codes(tagged()))
        return
    declared = batches[0].languages
    write_corpus(
        tagged() if format_suffix(output) in _SUFFIXES_WITH_CODES else _without_codes(tagged()),
        output,
        source_lang=declared.source or source_lang,
        target_lang=declared.target or target_lang,
    )


def _without_codes(pairs: Iterable["Pair"]) -> Iterator["Pair"]:
    from diglot.tags.items import with_codes_as_text

    for pair in pairs:
        source = with_codes_as_text(pair.source, pair.source_codes)
        target = with_codes_as_text(pair.target, pair.target_codes)
        yield replace(pair, source=source, target=target, source_codes=(), target_codes=())


def _print_targets(pairs: Iterable["Pair"]) -> None:
    broken = 0
    for pair in pairs:
        line, breaks = re.subn(r"\r\n?|\n", " ", pair.target)
        print(line)
        broken += bool(breaks)
    if broken:
        log.warning(f"line breaks became spaces ({counted(broken, 'pair')}); -o keeps them")
