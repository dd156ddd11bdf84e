"""Trying an edit on one entry, to learn what its file would make of it."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import NO_STATES, Editor, Filling, Format
from diglot.corpus.formats.lines import FILLING, ParallelEditor
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Corpus
from diglot.corpus.rewriting import edit_of, put
from diglot.corpus.units import Entry


class FileEntry(NamedTuple):
    """An entry with its file. Two parallel files have no `format`, and stored pairs no file."""

    entry: Entry
    files: tuple[CorpusFile, ...] = ()
    format: Format | None = None

    @property
    def filling(self) -> Filling:
        return self.format.filling if self.format else FILLING


def check_edit(filed: FileEntry, pairs: dict[int, Pair]) -> None:
    """Refuse new pairs, by position, that the file would not hold as they are given.

    The file is copied once to nowhere, and is not parsed.
    """
    entry, files, format = filed
    if not files:
        return
    files[-1].changes = Counter()
    with Path(os.devnull).open("wb") as nowhere:
        editor: Editor = (
            format.editor(files[-1], [nowhere])
            if format
            else ParallelEditor(list(files), [[nowhere], [nowhere]])
        )
        try:
            put(editor, entry, edit_of(entry, pairs), has_codes=bool(format and format.has_codes))
            editor.finish()
        except InputError as error:
            raise InputError(_without_place(error, entry)) from error
    for change in (+files[-1].changes).keys() - {NO_STATES}:
        raise InputError(f"the file cannot hold it as it is ({change})")


def _without_place(error: InputError, entry: Entry) -> str:
    places = [*(pair.place for pair in entry.pairs), entry.pairs[0].file]
    return min((str(error).removeprefix(f"{place}: ") for place in places), key=len)


def file_entries(corpus: Corpus) -> Iterator[FileEntry]:
    """In the order in which `rewrite` meets them."""
    if corpus._parallel:
        files = corpus._parallel_files()
        yield from (FileEntry(entry, tuple(files)) for entry in corpus._parallel_entries(files))
        return
    for file, format, entries in corpus._files():
        yield from (FileEntry(entry, (file,), format) for entry in entries)
