"""Which files of a folder are read, and which reader a file gets."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from diglot.core.errors import InputError
from diglot.core.files import PathLike, format_suffix, open_input, read_blocks
from diglot.core.progress import counted
from diglot.corpus.charsets import PO_DECLARATION, XML_DECLARATION, declared_encoding, read_chunks
from diglot.corpus.pairs import Batch
from diglot.corpus.plain import SEPARATOR, read_joined
from diglot.corpus.tables import parse_rows
from diglot.corpus.tabular import read_tabular
from diglot.corpus.units import Request, Unit

FORMATS = {
    **dict.fromkeys((".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xml"), "xml"),
    **dict.fromkeys((".tsv", ".tab", ".csv"), "table"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".po", ".pot"), "po"),
    ".mo": "mo",
    ".xlsx": "xlsx",
}
_SAVE_AS = {".xls": "XLSX", ".ods": "XLSX", ".sdltm": "TMX"}
# In a folder, files with these suffixes are more often something else, and must show what they are.
_SIGNS_IN_FOLDER = {
    ".txt": re.compile(rb"\|\|\||\t"),
    ".xml": re.compile(rb"<(?:\w+:)?(?:tmx|xliff)\b"),
}
_OPENINGS = {
    "xml": re.compile(r"\s*<(?:\?xml|!DOCTYPE|tmx|xliff)\s"),
    "jsonl": re.compile(r'\s*\{\s*".*\}[ \t]*\n'),
    "po": re.compile(r'(?:\s*+#.*+\n)*+\s*msg(?:id|ctxt)\s+"'),
}


class Contents(NamedTuple):
    """A file as it is being read. ||| lines come in batches, and all else in units."""

    spans: Literal["xml", "lines", "mo", "xlsx"]
    encoding: str
    units: Iterable[Unit] = ()
    batches: Iterable[Batch] = ()


def open_contents(path: PathLike, request: Request, encoding: str) -> Contents:
    """The suffix tells the format. Without a known one, as on standard input, the opening does."""
    suffix = format_suffix(path)
    if suffix in _SAVE_AS:
        raise InputError(
            f"{request.name}: {suffix} files cannot be read; save it as {_SAVE_AS[suffix]}"
        )
    kind = FORMATS.get(suffix)
    if kind == "mo":
        from diglot.corpus.mo import read_mo

        return Contents("mo", encoding, read_mo(path))
    if kind == "xlsx":
        from diglot.corpus.workbooks import read_xlsx

        return Contents("xlsx", encoding, read_xlsx(path, request))

    texts = read_blocks(path, encoding)
    if not kind:
        sample = next(texts, "")
        kind, texts = _format_of(sample), chain([sample] if sample else [], texts)
    is_file = os.fspath(path) != "-" and Path(path).is_file()  # a pipe cannot be opened twice
    if kind == "xml":
        if is_file:
            encoding = declared_encoding(path, XML_DECLARATION, encoding)
            texts = read_chunks(path, encoding)
        return Contents("xml", encoding, _read_xml(texts, request))
    if kind == "po":
        from diglot.corpus.po import read_po

        if is_file:
            encoding = declared_encoding(path, PO_DECLARATION, encoding)
            texts = read_blocks(path, encoding)
        return Contents("lines", encoding, read_po(_lines(texts), request, encoding))
    if kind == "jsonl":
        from diglot.corpus.jsonl import read_jsonl

        return Contents("lines", encoding, read_jsonl(_lines(texts), request))
    if kind == "table":
        dialect, rows = parse_rows(texts, request.name, suffix)
        return Contents("lines", encoding, read_tabular(dialect, rows, request))
    return Contents("lines", encoding, batches=read_joined(texts, request.name))


def _format_of(sample: str) -> str:
    if SEPARATOR in sample[: 1 << 16].lstrip().partition("\n")[0]:
        return "joined"
    opened = (kind for kind, opening in _OPENINGS.items() if opening.match(sample))
    return next(opened, "table" if sample.count("\t") > sample.count(SEPARATOR) else "joined")


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    return (line for block in blocks for line in block[:-1].split("\n"))


def _read_xml(texts: Iterable[str], request: Request) -> Iterator[Unit]:
    from diglot.corpus import tmx, xliff
    from diglot.corpus.xml_stream import read_elements

    elements = read_elements(texts, request.name, {"tmx": tmx.UNIT_TAGS, "xliff": xliff.UNIT_TAGS})
    read = tmx.read_tmx if next(elements).tag == "tmx" else xliff.read_xliff
    return read(elements, request)


def files_in(path: PathLike, say: Callable[[str], None]) -> list[PathLike]:
    """A file itself, or the corpus files in a folder and below it, in the order of their paths."""
    if os.fspath(path) == "-" or not Path(path).is_dir():
        return [path]
    files = sorted(file for file in Path(path).rglob("*") if file.is_file())
    visible = [
        f for f in files if not any(p.startswith((".", "~$")) for p in f.relative_to(path).parts)
    ]
    taken = {file for file in visible if _is_corpus_file(file)}
    # A catalog that lies beside its source would give each pair a second time.
    taken -= {file.with_suffix(".mo") for file in taken if file.suffix == ".po"}
    if others := [file for file in visible if file not in taken]:
        kinds = ", ".join(sorted({format_suffix(file) or "no suffix" for file in others}))
        say(f"{path}: passed over {counted(len(others), 'file')} ({kinds}).")
    if not taken:
        raise InputError(f"{path}: the folder holds no file of translations")
    return [file for file in visible if file in taken]


def _is_corpus_file(file: Path) -> bool:
    suffix = format_suffix(file)
    if sign := _SIGNS_IN_FOLDER.get(suffix):
        with open_input(file) as stream:
            return bool(sign.search(stream.read(1024).replace(b"\0", b"")))
    return suffix in FORMATS and suffix != ".pot"
