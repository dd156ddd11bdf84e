"""One module or folder for each format. Each lists its `FORMATS`, and is found by being here."""

import pkgutil
from functools import cache
from importlib import import_module

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Format

_SAMPLE_BYTES = 1 << 16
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
    if named and not named.has_codes:
        return named
    fit, format = best_fit(file)  # an XML file's root counts before its suffix
    return format if fit == 1 or not named else named


def best_fit(file: CorpusFile) -> tuple[float, Format]:
    sample = file.head[:_SAMPLE_BYTES].decode(file.encoding, "replace").removeprefix("\ufeff")
    start = sample.replace("\0", "")  # XML may be in UTF-16 with no mark
    return max(((format.fit(start), format) for format in all_formats()), key=lambda one: one[0])
