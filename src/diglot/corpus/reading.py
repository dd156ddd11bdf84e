"""From paths to pairs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import TypeAlias

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name
from diglot.core.progress import log
from diglot.corpus.formats import Contents, files_in
from diglot.corpus.pairs import Batch, Languages, Pair, batches_of
from diglot.corpus.plain import read_parallel
from diglot.corpus.selection import Selection
from diglot.text.languages import is_undetermined

Pairs: TypeAlias = Iterable[Pair | Sequence[str]]


class Corpus:
    """The pairs of some files. Each iteration streams them from disk again.

    After a whole iteration, `skipped` tells for each reason how many segments gave no pair.
    """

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
        self._said: set[str] = set()
        self.skipped: dict[str, int] = {}

    def __iter__(self) -> Iterator[Pair]:
        return (pair for batch in self._batches() for pair in batch.pairs())

    def __str__(self) -> str:
        return ", ".join(map(display_name, [*self._paths, *(self._parallel or ())]))

    def _like(self, path: PathLike) -> "Corpus":
        """Another file, read with this corpus's languages and encoding."""
        source, target = self._languages
        return read_corpus(path, source_lang=source, target_lang=target, encoding=self._encoding)

    def _matching(self, languages: Languages) -> "Corpus":
        """The same files, read in these languages where none was asked for."""
        known = (None if is_undetermined(tag) else tag for tag in languages)
        wanted = (own or tag for own, tag in zip(self._languages, known, strict=True))
        return Corpus(self._paths, self._parallel, Languages(*wanted), self._encoding)

    def _batches(self) -> Iterator[Batch]:
        if self._parallel:
            yield from read_parallel(*self._parallel, self._encoding)
            return
        for _, contents in self._contents():
            yield from contents.batches
            units = (unit for unit in contents.units if unit.pairs)
            if first := next(units, None):
                pairs = (pair for unit in chain([first], units) for pair in unit.pairs)
                yield from batches_of(pairs, first.languages)

    def _contents(self) -> Iterator[tuple[PathLike, Contents]]:
        files = [file for path in self._paths for file in files_in(path, self._say)]
        selection = Selection(files, self._languages, self._encoding, self._say)
        yield from selection
        self.skipped = dict(selection.skipped)

    def _say(self, notice: str) -> None:
        """Each notice is given once, however often the corpus is read."""
        if notice not in self._said:
            self._said.add(notice)
            log.info(notice)


def read_corpus(
    *paths: PathLike,
    source: PathLike | None = None,
    target: PathLike | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Read files and folders, or two line-parallel files given as `source` and `target`.

    The result yields each `Pair` in order. docs/corpora.md lists the formats and what is skipped.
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
        case Pair(str(), str()):
            return replace(pair, line=number)
        case [str(source), str(target)]:
            return Pair(source, target, line=number)
    raise InputError(f"pair {number}: expected two strings, and got {str(pair)[:80]}")
