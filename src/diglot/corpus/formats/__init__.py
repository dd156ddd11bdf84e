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
    named = with_suffix(file.suffix) if file.suffix != _PLAIN_SUFFIX else None
    if not named and file.options.columns:
        named = with_suffix(".tsv")
    if named and named.is_keyed and not origin_of_file(file):
        fit, format = best_fit(file)  # JSON lines are often named .json
        return format if fit >= _SURE_FIT and not format.is_keyed else named
    if _is_android(file.path):  # even if it is too broken to show that
        return next(format for format in all_formats() if format.name == "android")
    if named and not named.has_codes:
        return named
    fit, format = best_fit(file)  # an XML file's root counts before its suffix
    return format if not named or (fit == 1 and not format.is_keyed) else named


def is_keyed(path: PathLike) -> bool:
    """Whether it is of a format that holds one language. Only an .xml file is opened to tell."""
    suffix = format_suffix(path)
    if _is_android(path):
        return True
    if suffix == ".xml" and not is_pipe(path):
        fit, format = best_fit(CorpusFile(path, ReadOptions(), lambda _notice: None))
        return fit == 1 and format.is_keyed
    return bool((named := with_suffix(suffix)) and named.is_keyed)


def _is_android(path: PathLike) -> bool:
    return Path(path).absolute().match("values-*/*.xml")


def best_fit(file: CorpusFile) -> tuple[float, Format]:
    sample = file.head[:_SAMPLE_BYTES].decode(file.encoding, "replace").removeprefix("\ufeff")
    start = sample.replace("\0", "")  # XML may be in UTF-16 with no mark
    return max(((format.fit(start), format) for format in all_formats()), key=lambda one: one[0])
