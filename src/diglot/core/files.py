"""Reading text files as lines, and writing files whole or not at all."""

import codecs
import gzip
import lzma
import os
import secrets
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

from diglot.core.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

BLOCK_BYTES = 1 << 21
MAX_LINE_CHARACTERS = 1 << 28

_COMPRESSORS = {".gz": gzip, ".xz": lzma}


def display_name(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def format_suffix(path: PathLike) -> str:
    """The suffix that tells a file's format: ".tsv" for "Memory.TSV.gz"."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSORS else name).suffix


@contextmanager
def open_input(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file, a `.gz` or `.xz` file, or "-" for standard input. Failures name the file."""
    try:
        if os.fspath(path) == "-":
            yield sys.stdin.buffer
        else:
            compressor = _COMPRESSORS.get(Path(path).suffix.lower())
            with compressor.open(path) if compressor else Path(path).open("rb") as stream:
                yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{display_name(path)}: cannot be read: {cause}") from error


def read_blocks(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's text in blocks of whole lines, each line ended by one "\\n".

    A line ends at LF or CRLF and nowhere else, so U+2028 or a form feed never shifts a line number.
    Only a file without any LF is split at CR. A leading byte-order mark is dropped.
    """
    name = display_name(path)
    lines_read = 0
    unfinished: list[str] = []
    try:
        for text in _decode(path, encoding or "utf-8"):
            finished, newline, rest = text.rpartition("\n")
            if newline:
                block = "".join([*unfinished, finished, newline])
                unfinished.clear()
                yield _without_marks(block, first=not lines_read)
                lines_read += block.count("\n")
            unfinished.append(rest)
            if sum(map(len, unfinished)) > MAX_LINE_CHARACTERS:
                cause = f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise InputError.at(name, lines_read + 1, cause)
    except UnicodeDecodeError as error:
        line = lines_read + error.object[: error.start].count(b"\n") + 1
        advice = "save the file as UTF-8" + (", or name its --encoding" if encoding else "")
        cause = f"byte 0x{error.object[error.start]:02x} is not {encoding or 'utf-8'}; {advice}"
        raise InputError.at(name, line, cause) from error
    if last := _without_marks("".join(unfinished), first=not lines_read).removesuffix("\r"):
        yield (last if lines_read else last.replace("\r", "\n")) + "\n"


def read_lines(path: PathLike) -> Iterator[str]:
    """Yield the lines of `read_blocks`, without their ends."""
    for block in read_blocks(path):
        yield from block[:-1].split("\n")


def _decode(path: PathLike, encoding: str) -> Iterator[str]:
    try:
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    with open_input(path) as stream:
        while data := stream.read(BLOCK_BYTES):
            yield decoder.decode(data)
    yield decoder.decode(b"", final=True)


def _without_marks(block: str, first: bool) -> str:
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    return block.removeprefix("\ufeff") if first else block


def draft_beside(target: Path) -> Path:
    """An unused hidden name in the target's folder, from which a rename is atomic."""
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")


def check_not_among(inputs: Iterable[PathLike], output: PathLike) -> None:
    files = (Path(file) for file in inputs if os.fspath(file) != "-" and Path(file).exists())
    if (
        os.fspath(output) != "-"
        and Path(output).exists()
        and any(map(Path(output).samefile, files))
    ):
        raise InputError(f"{output}: this is part of the input, which is never written over")


@contextmanager
def open_output(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file that takes its name only once it is complete. "-" is standard output.

    A name that ends in `.gz` or `.xz` is compressed.
    """
    if os.fspath(path) == "-":
        yield sys.stdout.buffer
        return
    target = Path(path)
    in_place = target.exists() and not target.is_file()  # a pipe or a device cannot be renamed over
    draft = target if in_place else draft_beside(target.resolve())
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(draft.open("wb"))
            if target.suffix.lower() == ".gz":
                packer = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
                stream = cast(IO[bytes], stack.enter_context(packer))
            elif target.suffix.lower() == ".xz":
                stream = stack.enter_context(lzma.LZMAFile(stream, "wb"))
            yield stream
        if not in_place:
            draft.replace(target.resolve())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {error.strerror or error}") from error
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
