"""Where output may go: never over the input, and into a folder whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from diglot.core.errors import InputError
from diglot.core.files import PathLike, check_not_among, draft_beside
from diglot.corpus.folders import files_in
from diglot.corpus.reading import Corpus


def check_not_input(corpus: Corpus, *outputs: PathLike) -> None:
    """Refuse outputs that are, under any name, one of the corpus's files or one another."""
    inputs = [
        Path(file)
        for path in corpus._inputs
        for file in (path, *files_in(path, lambda _notice: None))
        if os.fspath(path) != "-"
    ]
    places = [Path(output).resolve() for output in outputs]
    for output, place in zip(outputs, places, strict=True):
        check_not_among(inputs, output)
        if sum(other.is_relative_to(place) for other in places) > 1:
            raise InputError(f"{output}: each output needs a place of its own")


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Fill a folder that takes its name only once it is complete."""
    target = Path(path).resolve()
    draft = draft_beside(target)
    try:
        draft.mkdir()
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
