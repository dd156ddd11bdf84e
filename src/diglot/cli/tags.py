"""`diglot tags`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from diglot.cli.groups import ReadingOptions
from diglot.cli.options import AligningModel, CorpusPaths, Encoder, Threads
from diglot.cli.paths import Arguments, Writes, like_the_corpus
from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix
from diglot.core.outputs import Output
from diglot.core.progress import counted, log

if TYPE_CHECKING:
    from diglot.corpus.pairs import Pair


def _rewritten_or_new(path: PathLike, given: Arguments) -> list[Output]:
    """The name of a format asks for a new file."""
    from diglot.corpus.formats import with_suffix

    is_file = path == "-" or with_suffix(format_suffix(path))
    return [Output(path)] if is_file else like_the_corpus(path, given)


def tags(
    corpus: CorpusPaths = None,
    model: AligningModel = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="In the input's format, your own file with the tags. Or a new .tmx, .xlf, .tsv, "
            ".jsonl or .txt file; - prints JSON lines.",
            show_default="print one target a line",
        ),
        Writes(_rewritten_or_new),
    ] = None,
    *,
    reading: ReadingOptions,
    encoder: Encoder = None,
    threads: Threads = None,
) -> None:
    """Carry tags and placeholders onto plain translations."""
    from diglot.align.aligner import Aligner
    from diglot.corpus.formats import with_suffix
    from diglot.corpus.reading import listed
    from diglot.corpus.rewriting import check_rewrite, has_own_format, update_corpus, without_codes
    from diglot.corpus.writing import creator_for, write_corpus
    from diglot.tags.transfer import transfer_tags

    pairs = reading.open(corpus)
    is_own_file = output is not None and has_own_format(pairs, output)
    if output and is_own_file:
        check_rewrite(pairs, [output])
    elif output:
        creator_for(output, advice=", or as the input's name ends")
    aligner = Aligner.load(model) if model else None
    if not (plain := listed(pairs)):
        raise InputError(f"{pairs}: the corpus has no translated pairs")
    tagged = transfer_tags(plain, aligner, encoder=encoder, threads=threads)
    if not output:
        _print_targets(map(without_codes, tagged))
    elif is_own_file:
        update_corpus(pairs, tagged, output)
    else:
        format = with_suffix(format_suffix(output))
        write_corpus(tagged if format and format.has_codes else map(without_codes, tagged), output)


def _print_targets(pairs: Iterable["Pair"]) -> None:
    from diglot.corpus.format import with_breaks_as

    broken = 0
    for pair in pairs:
        print(line := with_breaks_as(" ", pair.target))
        broken += line != pair.target
    if broken:
        log.warning(f"line breaks became spaces ({counted(broken, 'pair')}); -o keeps them")
