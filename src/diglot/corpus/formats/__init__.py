"""One module or folder for each format. Each lists its `FORMATS`, and is found by being here."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix
from diglot.corpus.corpus_file import CorpusFile, ReadOptions, is_pipe
from diglot.corpus.format import Format
from diglot.corpus.keyed.pairing import origin_of_file

_SAMPLE_BYTES = 1 << 16
_SURE_FIT = 0.9
_PLAIN_SUFFIX = ".txt"  # it is given to anything
_ADVICE = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save it as XLSX"),
    **dict.fromkeys((".zip", ".bz2", ".7z", ".zst", ".tar", ".tgz", ".sdlppx"), "unpack it first"),
    ".sdltm": "save it as TMX",
}


@cache
def all_formats() -> list[Format]:
    modules = (import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__))
    return [format for module in modules for format in module.FORMATS]


def with_suffix(suffix: str) -> Format | None:
    return next((format for format in all_formats() if suffix in format.suffixes), None)


def format_of(file: CorpusFile) -> Format:
    """The suffix tells it. Without a telling one, as on standard input, the file's start does."""
    if advice := _ADVICE.get(file.suffix):
        raise InputError(f"{file.name}: {file.suffix} files cannot be read; {advice}")
    source = file.options.source_file
    if source and file.is_blank and (like := keyed_format_of(source)):
        return like
    named = with_suffix(file.suffix) if file.suffix != _PLAIN_SUFFIX else None
    if not named and file.options.columns:
        named = with_suffix(".tsv")
    if named and named.is_keyed and not origin_of_file(file):
        fit, format = best_fit(file)  # JSON lines are often named .json
        return format if fit >= _SURE_FIT and not format.is_keyed else named
    if placed := _with_path(file.path):
        return placed
    if named and not named.has_codes:
        return named
    fit, format = best_fit(file)  # an XML file's root counts before its suffix
    return format if not named or (fit == 1 and not format.is_keyed) else named


def keyed_format_of(path: PathLike) -> Format | None:
    """If it holds one language. Only an .xml file is opened to tell."""
    suffix = format_suffix(path)
    format = _with_path(path) or with_suffix(suffix)
    if not format and suffix == ".xml" and not is_pipe(path):
        fit, best = best_fit_at(path)
        format = best if fit == 1 else None
    return format if format and format.is_keyed else None


def _with_path(path: PathLike) -> Format | None:
    whole = Path(path).absolute()
    return next((one for one in all_formats() if one.own_path and whole.match(one.own_path)), None)


def best_fit_at(path: PathLike) -> tuple[float, Format]:
    return best_fit(CorpusFile(path, ReadOptions(), lambda _notice: None))


def best_fit(file: CorpusFile) -> tuple[float, Format]:
    sample = file.head[:_SAMPLE_BYTES].decode(file.encoding, "replace").removeprefix("\ufeff")
    start = sample.replace("\0", "")  # XML may be in UTF-16 with no mark
    return max(((format.fit(start), format) for format in all_formats()), key=lambda one: one[0])
