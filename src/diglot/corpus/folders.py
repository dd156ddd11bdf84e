"""Which files of a folder are read."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix
from diglot.core.progress import counted
from diglot.corpus.corpus_file import CorpusFile, ReadOptions
from diglot.corpus.formats import best_fit, is_keyed, with_suffix
from diglot.corpus.keyed.naming import origin_of

# In a folder, these are more often something else, and must show what they are.
_LEAST_FITS = {".txt": 0.3, ".xml": 1, ".ts": 1}
_TEMPLATE_SUFFIX = ".pot"


def corpus_files(
    paths: Sequence[PathLike], say: Callable[[str], None], source_lang: str | None
) -> list[PathLike]:
    """A source of keys may be named along with its translations, as by `*.json`."""
    sources = {Path(path).resolve() for path in sources_of(paths, source_lang)}
    named = (path for path in paths if not sources or Path(path).resolve() not in sources)
    return [file for path in named for file in files_in(path, say, source_lang)]


def sources_of(paths: Iterable[PathLike], source_lang: str | None) -> set[PathLike]:
    """Of those that are files of keys."""
    keyed = (path for path in paths if Path(path).is_file() and is_keyed(path))
    return {origin.source for path in keyed if (origin := origin_of(path, source_lang))}


def files_in(path: PathLike, say: Callable[[str], None], source_lang: str | None) -> list[PathLike]:
    """A file itself, or the corpus files in a folder and below it, in the order of their paths."""
    if os.fspath(path) == "-" or not Path(path).is_dir():
        return [path]
    files = sorted(file for file in Path(path).rglob("*") if file.is_file())
    visible = [
        f for f in files if not any(p.startswith((".", "~$")) for p in f.relative_to(path).parts)
    ]
    found = {file for file in visible if _is_corpus_file(file, source_lang)}
    taken = {file for file in found if _source_of(file) not in found}
    read = taken | set(map(Path, sources_of(taken, source_lang)))
    if others := [file for file in visible if file not in read]:
        kinds = ", ".join(sorted({format_suffix(file) or "no suffix" for file in others}))
        say(f"{path}: passed over {counted(len(others), 'file')} ({kinds}).")
    if not taken:
        advice = "; if its files of keys have a source that is not English, give --source-lang"
        advice *= any(map(is_keyed, visible))
        raise InputError(f"{path}: the folder holds no file of translations{advice}")
    return [file for file in visible if file in taken]


def _source_of(file: Path) -> Path | None:
    """A compiled file beside its source would give each pair a second time."""
    format = with_suffix(format_suffix(file))
    return file.with_suffix(format.compiled_from) if format and format.compiled_from else None


def _is_corpus_file(file: Path, source_lang: str | None) -> bool:
    if is_keyed(file):
        return origin_of(file, source_lang) is not None
    suffix = format_suffix(file)
    if suffix in _LEAST_FITS:
        fit, format = best_fit(CorpusFile(file, ReadOptions(), lambda _notice: None))
        return fit >= _LEAST_FITS[suffix] and not format.is_keyed
    return with_suffix(suffix) is not None and suffix != _TEMPLATE_SUFFIX
