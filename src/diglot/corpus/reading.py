"""From paths to pairs: which reader a file gets, and what holds across files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import TypeAlias

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, format_suffix, read_blocks
from diglot.core.progress import counted, log
from diglot.corpus.languages import primary_language
from diglot.corpus.pairs import Batch, Languages, Pair, batches_of
from diglot.corpus.plain import SEPARATOR, read_joined, read_parallel
from diglot.corpus.tables import parse_rows
from diglot.corpus.tabular import read_tabular

_TABLE_SUFFIXES = {".tsv", ".tab", ".csv"}
_FOLDER_SUFFIXES = {*_TABLE_SUFFIXES, ".mo", ".txt"}

Pairs: TypeAlias = Iterable[Pair | Sequence[str]]


class Corpus:
    """The pairs of some files. Each iteration streams them from disk again."""

    def __init__(
        self,
        paths: Sequence[PathLike],
        parallel: tuple[PathLike, PathLike] | None,
        languages: Languages,
        encoding: str,
    ) -> None:
        self._paths = paths
        self._parallel = parallel
        self._languages = languages
        self._encoding = encoding

    def __iter__(self) -> Iterator[Pair]:
        return (pair for batch in self._batches() for pair in batch.pairs())

    def __str__(self) -> str:
        return ", ".join(map(display_name, [*self._paths, *(self._parallel or ())]))

    def _batches(self) -> Iterator[Batch]:
        if self._parallel:
            return read_parallel(*self._parallel, self._encoding)
        files = (file for path in self._paths for file in _files_in(path))
        batches = (batch for file in files for batch in self._read(file))
        return _in_one_language_pair(batches, self._languages)

    def _read(self, path: PathLike) -> Iterator[Batch]:
        name, suffix = display_name(path), format_suffix(path)
        if suffix == ".mo":
            from diglot.corpus.catalogs import read_mo

            return read_mo(path)
        blocks = read_blocks(path, self._encoding)
        sample = next(blocks, "")
        blocks = chain([sample] if sample else [], blocks)
        if suffix in _TABLE_SUFFIXES or _has_tabs_for_separators(sample):
            return read_tabular(parse_rows(blocks, name, suffix), name, self._languages)
        return read_joined(blocks, name)


def read_corpus(
    *paths: PathLike,
    source: PathLike | None = None,
    target: PathLike | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Read files and folders, or two line-parallel files given as `source` and `target`.

    The result yields each `Pair` in order, empty ones included. docs/corpora.md lists the formats.
    """
    parallel = (source, target) if source and target else None
    if bool(paths) == bool(parallel) or bool(source) != bool(target):
        raise InputError("give either a corpus, or two parallel files as -s FILE -t FILE")
    for path in parallel or paths:
        if os.fspath(path) != "-" and not Path(path).exists():
            raise InputError(f"{path}: no such file or folder")
    return Corpus(paths, parallel, Languages(source_lang, target_lang), encoding)


def corpus_batches(pairs: Pairs) -> Iterator[Batch]:
    """The batches of a `Corpus`, or of pairs in memory."""
    if isinstance(pairs, Corpus):
        return pairs._batches()
    if isinstance(pairs, str | os.PathLike):
        raise InputError(f"expected pairs; to read a file, pass read_corpus({os.fspath(pairs)!r})")
    numbered = (_as_pair(pair, number) for number, pair in enumerate(pairs, 1))
    by_file = groupby(numbered, key=lambda pair: pair.file)
    return (batch for _, group in by_file for batch in batches_of(group, Languages()))


def _as_pair(pair: Pair | Sequence[str], number: int) -> Pair:
    match pair:
        case Pair(file=str()):
            return pair
        case Pair(str(source), str(target)) | [str(source), str(target)]:
            return Pair(source, target, line=number)
    raise InputError(f"pair {number}: expected two strings, and got {str(pair)[:80]}")


def _has_tabs_for_separators(sample: str) -> bool:
    return "\t" in sample and SEPARATOR not in sample.lstrip().partition("\n")[0]


def _files_in(path: PathLike) -> list[PathLike]:
    if not Path(path).is_dir():
        return [path]
    files = sorted(file for file in Path(path).rglob("*") if file.is_file())
    visible = [f for f in files if not any(p[0] == "." for p in f.relative_to(path).parts)]
    others = [file for file in visible if format_suffix(file) not in _FOLDER_SUFFIXES]
    if others:
        kinds = ", ".join(sorted({format_suffix(file) or "no suffix" for file in others}))
        log.info(f"{path}: passed over {counted(len(others), 'file')} of other kinds ({kinds}).")
    return [file for file in visible if format_suffix(file) in _FOLDER_SUFFIXES]


def _in_one_language_pair(batches: Iterable[Batch], wanted: Languages) -> Iterator[Batch]:
    """Leave out the files of other languages than those wanted, and refuse a mix."""
    found: list[set[str]] = [set(), set()]
    left_out = set()
    for batch in batches:
        declared = [primary_language(tag or "") for tag in batch.languages]
        if any(d and w and d != primary_language(w) for d, w in zip(declared, wanted, strict=True)):
            left_out.add(batch.file)
            continue
        for side, languages, language in zip(("source", "target"), found, declared, strict=True):
            languages.update([language] if language else [])
            if len(languages) > 1:
                raise InputError(
                    f"{batch.file}: the corpus has several {side} languages "
                    f"({', '.join(sorted(languages))}); choose one with --{side}-lang"
                )
        yield batch
    if left_out:
        log.info(f"Left out {counted(len(left_out), 'file')} in other languages.")
