"""What a corpus adds to the guard on outputs: the files that it reads, and whole folders."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from diglot.core.drafts import draft_folder, patiently
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.outputs import FolderOutput, check_outputs, real_path
from diglot.corpus.folders import files_in
from diglot.corpus.reading import Corpus


def inputs_of(*corpora: object) -> Iterator[PathLike]:
    """For `check_outputs`. Pairs in memory have no files."""
    for corpus in corpora:
        if isinstance(corpus, Corpus):
            options = corpus._options
            yield from with_files_inside(corpus._inputs, options.languages.source)
            yield from filter(None, [options.source_file])


def with_files_inside(
    paths: Iterable[PathLike], source_lang: str | None = None
) -> Iterator[PathLike]:
    """Each path, and the files that a corpus reads with it."""
    for path in paths:
        yield path
        with suppress(InputError):  # reading it will say what is wrong with it
            yield from chain(*files_in(path, lambda _notice: None, source_lang))


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Fill a new or empty folder, in which nothing shows until all is complete."""
    target = real_path(path)
    try:
        with draft_folder(target) as draft:
            yield draft
            check_outputs(FolderOutput(path))
            if target.exists():
                for entry in list(draft.iterdir()):
                    patiently(partial(entry.rename, target / entry.name))
            else:
                patiently(lambda: draft.rename(target))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
