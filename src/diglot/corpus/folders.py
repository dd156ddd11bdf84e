"""Which files of a folder are read."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix
from diglot.core.progress import counted
from diglot.corpus.formats import best_fit_at, keyed_format_of, with_suffix
from diglot.corpus.keyed.naming import origin_of

# In a folder, these are more often something else, and must show what they are.
_LEAST_FITS = {".txt": 0.3, ".xml": 1, ".ts": 1}
_TEMPLATE_SUFFIX = ".pot"


class Listing(NamedTuple):
    files: list[PathLike]
    sources: set[PathLike]  # of those that are files of keys


def corpus_files(
    paths: Sequence[PathLike], say: Callable[[str], None], source_lang: str | None
) -> list[PathLike]:
    """A source of keys may be named along with its translations, as by `*.json`."""
    listings = [(path, files_in(path, say, source_lang)) for path in paths]
    of_named = (own.sources for path, own in listings if not Path(path).is_dir())
    sources = {Path(source).resolve() for own in of_named for source in own}
    kept = (own for path, own in listings if not sources or Path(path).resolve() not in sources)
    return [file for own in kept for file in own.files]


def files_in(path: PathLike, say: Callable[[str], None], source_lang: str | None) -> Listing:
    """A file itself, or the corpus files in a folder and below it, in the order of their paths."""
    if os.fspath(path) == "-" or not Path(path).is_dir():
        is_keyed = Path(path).is_file() and keyed_format_of(path)
        origin = origin_of(path, source_lang) if is_keyed else None
        return Listing([path], {origin.source} if origin else set())
    files = sorted(file for file in Path(path).rglob("*") if file.is_file())
    visible = [
        f for f in files if not any(p.startswith((".", "~$")) for p in f.relative_to(path).parts)
    ]
    origins = {file: origin_of(file, source_lang) for file in visible if keyed_format_of(file)}
    sources = {origin.source for origin in origins.values() if origin}
    found = {f for f in visible if (origins[f] if f in origins else _is_corpus_file(f))}
    taken = {file for file in found if _source_of(file) not in found}
    read = taken | set(map(Path, sources))
    if others := [file for file in visible if file not in read]:
        kinds = ", ".join(sorted({format_suffix(file) or "no suffix" for file in others}))
        say(f"{path}: passed over {counted(len(others), 'file')} ({kinds}).")
    if not taken:
        advice = "; if its files of keys have a source that is not English, give --source-lang"
        advice *= bool(origins)
        raise InputError(f"{path}: the folder holds no file of translations{advice}")
    return Listing([file for file in visible if file in taken], sources)


def _source_of(file: Path) -> Path | None:
    """A compiled file beside its source would give each pair a second time."""
    format = with_suffix(format_suffix(file))
    return file.with_suffix(format.compiled_from) if format and format.compiled_from else None


def _is_corpus_file(file: Path) -> bool:
    suffix = format_suffix(file)
    if suffix in _LEAST_FITS:
        fit, format = best_fit_at(file)
        return fit >= _LEAST_FITS[suffix] and not format.is_keyed
    return with_suffix(suffix) is not None and suffix != _TEMPLATE_SUFFIX
