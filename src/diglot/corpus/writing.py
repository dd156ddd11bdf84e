"""From pairs to new files. What a format cannot hold is counted, and said at the end."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.outputs import check_outputs
from diglot.corpus.format import Export, warn_of
from diglot.corpus.formats import all_formats, with_suffix
from diglot.corpus.formats.lines import parallel_lines
from diglot.corpus.outputs import inputs_of
from diglot.corpus.pairs import Batch, Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, corpus_batches
from diglot.text.languages import is_undetermined, standard_tag

PLURALS_PARTED = "plural forms became separate pairs; audit them in the catalog"


def write_corpus(
    pairs: Pairs,
    path: PathLike | None = None,
    *,
    source: PathLike | None = None,
    target: PathLike | None = None,
    format: str | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
) -> int:
    """Write pairs to a file, or to two line-parallel files, and return how many were written.

    `format` is "tmx", "xliff", "tbx", "tsv", "jsonl" or "text" (||| lines); the suffix of `path`
    tells it by default. The languages default to the corpus's own. The file reads back equal, or a
    warning tells what had to change.
    """
    if bool(path) == bool(source) or bool(source) != bool(target) or (source and format):
        raise InputError("give either one output file, or two parallel files and no format")
    check_outputs(*filter(None, (path, source, target)), inputs=inputs_of(pairs))
    create = creator_for(path, format) if path else None

    batches = corpus_batches(pairs)
    first = list(islice(batches, 1))
    if isinstance(pairs, Corpus) and not first:
        raise InputError(f"{pairs}: the corpus has no translated pairs")
    choices = zip(
        (source_lang, target_lang), first[0].languages if first else (None, None), strict=True
    )
    export = Export(Languages(*map(_first_tag, choices)))
    stream = _noting_plurals(chain(first, batches), export)
    if path and create:
        with open_output(path) as output:
            texts = create(stream, export)
            while chunk := list(islice(texts, 1024)):
                output.write("".join(chunk).encode())
    elif source and target:
        with open_output(source) as sources, open_output(target) as targets:
            for sides in parallel_lines(stream, export):
                sources.write(f"{sides[0]}\n".encode())
                targets.write(f"{sides[1]}\n".encode())
            sources.flush()  # a full disk must show before either file takes its name
    warn_of(export.changes)
    return export.written


def _noting_plurals(batches: Iterable[Batch], export: Export) -> Iterator[Pair]:
    for pair in (pair for batch in batches for pair in batch.pairs()):
        if pair.form:
            export.changes[PLURALS_PARTED] += 1
        yield pair


def creator_for(
    path: PathLike, name: str | None = None, *, advice: str = ", or give --format"
) -> Callable[[Iterable[Pair], Export], Iterator[str]]:
    """What writes a new file of the format with this name, or else with the path's suffix."""
    creators = {format.name: format.create for format in all_formats() if format.create}
    named = with_suffix(".jsonl" if os.fspath(path) == "-" else format_suffix(path))
    if name:
        check_choice("format", name, creators)
    elif not (named and named.create):
        suffixes = ", ".join(format.suffixes[0] for format in all_formats() if format.create)
        if named:
            cause = f"{format_suffix(path)} files are read and updated, but not made anew"
            raise InputError(f"{path}: {cause}; end the name in {suffixes}")
        raise InputError(f"{path}: end the name in {suffixes}{advice}")
    return creators[name or (named.name if named else "")]


def _first_tag(tags: Iterable[str | None]) -> str | None:
    return next((standard_tag(tag) for tag in tags if tag and not is_undetermined(tag)), None)
