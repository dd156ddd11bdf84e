"""From paths to pairs."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO, Any, TypeAlias, get_args

from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, display_name, read_bytes
from diglot.core.printing import printable
from diglot.core.progress import log
from diglot.corpus.corpus_file import CorpusFile, OnError, ReadOptions, is_pipe
from diglot.corpus.folders import corpus_files
from diglot.corpus.formats import keyed_format_of
from diglot.corpus.formats.lines import line_entries
from diglot.corpus.pairs import Batch, Languages, Pair, batches_of
from diglot.corpus.selection import OpenFile, Selection, skip_notice
from diglot.corpus.units import UNREADABLE, Entry, Unit
from diglot.text.languages import is_undetermined

Pairs: TypeAlias = Iterable[Pair | Sequence[str]]

_HEAD_THEM = "head two with their languages, or with source and target"


class Corpus:
    """The pairs of some files, from `read_corpus`. Each iteration streams them from disk again.

    After a whole iteration, `skipped` tells for each reason how many segments gave no pair.
    """

    def __init__(
        self,
        paths: Sequence[PathLike],
        parallel: tuple[PathLike, PathLike] | None,
        options: ReadOptions,
        copies: dict[PathLike, IO[bytes]] | None = None,
    ) -> None:
        self._paths = paths
        self._parallel = parallel
        self._options = options
        self._copies = {} if copies is None else copies
        self._said: set[str] = set()
        self.skipped: dict[str, int] = {}

    def __iter__(self) -> Iterator[Pair]:
        if self._parallel:
            return (pair for batch in self._batches() for pair in batch.pairs())
        return (pair for one in self._files() for pair in one.pairs())

    def __str__(self) -> str:
        return ", ".join(map(display_name, self._inputs))

    def __repr__(self) -> str:
        return f"<Corpus: {printable(str(self))}>"

    def __getstate__(self) -> dict[str, Any]:
        """Standard input goes along, since another process has its own."""
        if "-" in map(str, self._inputs):
            self._keep_pipes()
        piped = {}
        for path, copy in self._copies.items():
            copy.seek(0)
            piped[path] = copy.read()
        return vars(self) | {"_copies": piped}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._copies = {path: _spooled([data]) for path, data in state["_copies"].items()}

    def with_options(
        self,
        *,
        untranslated: bool | None = None,
        on_error: OnError | None = None,
        columns: tuple[int, int] | None = None,
    ) -> "Corpus":
        """The same files, read in another way. What is None stays as it is.

        untranslated: also give the pairs that have no target yet, or a fuzzy one.
        on_error: "skip" counts a line or a unit that cannot be read, where "stop" raises an error.
            Such a line gives a blank pair, so that pairs and lines stay in step.
        columns: the source's and the target's column in a table, from 1.
        """
        check_choice("value of --on-error", on_error or "stop", get_args(OnError))
        if columns is not None and (len(columns) != 2 or min(columns) < 1 or len(set(columns)) < 2):
            raise InputError("--columns takes two different numbers from 1, as in 3,4")
        if columns and self._parallel:
            raise InputError("--columns is for tables, and -s and -t name files of lines")
        options = self._options
        return self._with(
            options._replace(
                untranslated=options.untranslated if untranslated is None else untranslated,
                on_error=on_error or options.on_error,
                columns=columns or options.columns,
            )
        )

    def units(self) -> Iterator[Unit]:
        """Each unit that gives a pair, whole: with those forms and segments that give none."""
        entries: Iterable[Entry] = (entry for one in self._files() for entry in one.entries)
        if self._parallel:
            entries = self._parallel_entries(self._parallel_files())
        for entry in entries:
            if None in entry.reasons and not entry.is_unreadable:
                yield Unit(entry.key or entry.pairs[0].unit, tuple(entry.pairs))

    @property
    def _inputs(self) -> Sequence[PathLike]:
        return self._parallel or self._paths

    @property
    def _is_one_file(self) -> bool:
        """Two parallel files count as one."""
        return bool(self._parallel) or (len(self._paths) == 1 and not Path(self._paths[0]).is_dir())

    @property
    def _can_be_reread(self) -> bool:
        return not any(map(is_pipe, self._inputs))

    def _with(self, options: ReadOptions) -> "Corpus":
        other = Corpus(self._paths, self._parallel, options, self._copies)
        other._said = self._said
        return other

    def _like(self, path: PathLike, encoding: str | None, flag: str) -> "Corpus":
        """Another file, read as this corpus is, unless `flag` has given it another encoding."""
        own, advice = self._options, f"save the file as UTF-8, or name its {flag}"
        options = ReadOptions(own.languages, encoding or own.encoding, own.on_error)
        return read_corpus(path)._with(
            options._replace(encoding_advice=advice, columns_advice=_HEAD_THEM)
        )

    def _matching(self, languages: Languages) -> "Corpus":
        """The same files, read in these languages where none was asked for."""
        known = (None if is_undetermined(tag) else tag for tag in languages)
        wanted = (own or tag for own, tag in zip(self._options.languages, known, strict=True))
        return self._with(self._options._replace(languages=Languages(*wanted)))

    def _keep_pipes(self) -> None:
        """Copy what comes from a pipe to a temporary file, so that it can be read again."""
        for path in self._inputs:
            if is_pipe(path) and path not in self._copies:
                self._copies[path] = _spooled(read_bytes(path))

    def _batches(self) -> Iterator[Batch]:
        if self._parallel:
            yield from self._parallel_batches(self._parallel_files())
            return
        for one in self._files():
            batches = one.format.batches
            yield from batches(one.file) if batches else batches_of(one.pairs())

    def _files(self) -> Iterator[OpenFile]:
        selection = self._selection()
        yield from selection
        self.skipped = dict(selection.skipped)

    def _selection(self) -> Selection:
        paths = corpus_files(self._paths, self._say, self._options.languages.source)
        return Selection(paths, self._open, self._options, self._say)

    def _alone(self, path: PathLike, languages: Languages | None = None) -> "Corpus":
        """One of its files, of which all has been said."""
        options = self._options._replace(languages=languages or self._options.languages)
        return _Silent([path], None, options, self._copies)

    def _open(self, path: PathLike) -> CorpusFile:
        return CorpusFile(path, self._options, self._say, self._copies.get(path))

    def _parallel_files(self) -> list[CorpusFile]:
        return [self._open(path) for path in self._parallel or ()]

    def _parallel_batches(self, files: list[CorpusFile]) -> Iterator[Batch]:
        from diglot.corpus.line_batches import read_parallel

        yield from read_parallel(*files)
        skipped = +Counter({UNREADABLE: len(files[0].unreadable | files[1].unreadable)})
        self.skipped = dict(skipped)
        if skipped:
            self._say(skip_notice(skipped))

    def _parallel_entries(self, files: list[CorpusFile]) -> Iterator[Entry]:
        return line_entries(self._parallel_batches(files), *files)

    def _say(self, notice: str) -> None:
        """Each notice is given once, however often the corpus is read."""
        if notice not in self._said:
            self._said.add(notice)
            log.info(notice)


class _Silent(Corpus):
    def _say(self, notice: str) -> None:
        pass


def _spooled(blocks: Iterable[bytes]) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    copy.writelines(blocks)
    return copy


def read_corpus(
    *paths: PathLike,
    source: PathLike | None = None,
    target: PathLike | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """Read files and folders, or a `source` and a `target` file to pair by line or by key.

    The result yields each `Pair` in order. docs/corpora.md lists the formats and what is skipped.
    """
    parallel = (source, target) if source and target else None
    if bool(paths) == bool(parallel) or bool(source) != bool(target):
        raise InputError("give either a corpus, or two parallel files as -s FILE -t FILE")
    if parallel and os.fspath(parallel[0]) == os.fspath(parallel[1]) == "-":
        raise InputError("only one of the two parallel files can be standard input")
    for path in parallel or paths:
        if os.fspath(path) != "-" and not Path(path).exists():
            raise InputError(f"{path}: no such file or folder")
    options = ReadOptions(Languages(source_lang, target_lang), encoding)
    if parallel and all(formats := [keyed_format_of(path) for path in parallel]):
        if formats[0] != formats[1]:
            raise InputError(f"{source} and {target} are files of keys in different formats")
        return Corpus(parallel[1:], None, options._replace(source_file=source))
    return Corpus(paths, parallel, options)


def corpus_batches(pairs: Pairs) -> Iterator[Batch]:
    """The batches of a `Corpus`, or of pairs in memory."""
    if isinstance(pairs, Corpus):
        return pairs._batches()
    by_file = groupby(corpus_pairs(pairs), key=lambda pair: pair.file)
    return (batch for _, group in by_file for batch in batches_of(group))


def corpus_pairs(pairs: Pairs) -> Iterator[Pair]:
    """The pairs of a `Corpus`, or those in memory, numbered."""
    if isinstance(pairs, Corpus):
        return iter(pairs)
    if isinstance(pairs, str | os.PathLike):
        raise InputError(f"expected pairs; to read a file, pass read_corpus({os.fspath(pairs)!r})")
    return (_as_pair(pair, number) for number, pair in enumerate(pairs, 1))


def listed(pairs: Pairs) -> list[Pair]:
    return list(corpus_pairs(pairs))


def _as_pair(pair: Pair | Sequence[str], number: int) -> Pair:
    match pair:
        case Pair(file=str()):
            return pair
        case Pair(str(), str()):
            return replace(pair, line=number)
        case [str(source), str(target)]:
            return Pair(source, target, line=number)
    raise InputError(f"pair {number}: expected two strings, and got {str(pair)[:80]}")
