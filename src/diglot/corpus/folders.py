"""Which files of a folder are read."""

import os
from collections.abc import Callable
from pathlib import Path

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile, ReadOptions
from diglot.corpus.formats import best_fit, with_suffix

# In a folder, these are more often something else, and must show what they are.
_LEAST_FITS = {".txt": 0.3, ".xml": 1}
_TEMPLATE_SUFFIX = ".pot"


def files_in(path: PathLike, say: Callable[[str], None]) -> list[PathLike]:
    """A file itself, or the corpus files in a folder and below it, in the order of their paths."""
    if os.fspath(path) == "-" or not Path(path).is_dir():
        return [path]
    files = sorted(file for file in Path(path).rglob("*") if file.is_file())
    visible = [
        f for f in files if not any(p.startswith((".", "~$")) for p in f.relative_to(path).parts)
    ]
    found = set(filter(_is_corpus_file, visible))
    taken = {file for file in found if _source_of(file) not in found}
    if others := [file for file in visible if file not in taken]:
        kinds = ", ".join(sorted({format_suffix(file) or "no suffix" for file in others}))
        say(f"{path}: passed over {counted(len(others), 'file')} ({kinds}).")
    if not taken:
        raise InputError(f"{path}: the folder holds no file of translations")
    return [file for file in visible if file in taken]


def _source_of(file: Path) -> Path | None:
    """A compiled file beside its source would give each pair a second time."""
    format = with_suffix(format_suffix(file))
    return file.with_suffix(format.compiled_from) if format and format.compiled_from else None


def _is_corpus_file(file: Path) -> bool:
    suffix = format_suffix(file)
    if suffix in _LEAST_FITS:
        return (
            best_fit(CorpusFile(file, ReadOptions(), lambda _notice: None))[0]
            >= _LEAST_FITS[suffix]
        )
    return with_suffix(suffix) is not None and suffix != _TEMPLATE_SUFFIX
