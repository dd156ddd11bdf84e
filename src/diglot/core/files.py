"""Reading text files as lines, and writing files whole or not at all."""

import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, TypeAlias, cast

from diglot.core.drafts import copy_access, draft_beside, replace_file
from diglot.core.errors import InputError
from diglot.core.outputs import check_outputs, is_stream, real_path
from diglot.core.progress import log

PathLike: TypeAlias = str | os.PathLike[str]

BLOCK_BYTES = 1 << 21
MAX_LINE_CHARACTERS = 1 << 28
ENCODING_ADVICE = "save the file as UTF-8, or name its --encoding"

_COMPRESSORS = {".gz": gzip, ".xz": lzma}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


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


def read_bytes(path: PathLike, *, at_once: bool = False) -> Iterator[bytes]:
    """at_once: give what a pipe has now, and do not wait for a whole block."""
    with open_input(path) as stream:
        read = cast(io.BufferedIOBase, stream).read1 if at_once else stream.read
        if at_once:  # a wider pipe gives larger batches when the writer is ahead
            with suppress(ImportError, AttributeError, OSError):  # only Linux has this
                import fcntl

                fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, BLOCK_BYTES // 2)
        while data := read(BLOCK_BYTES):
            yield data


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark declares. Its codec keeps the mark as a character."""
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)


def decode(
    data: Iterable[bytes],
    name: str,
    encoding: str,
    advice: str,
    errors: str = "strict",
    line: int = 1,
) -> Iterator[str]:
    """The exact text. A byte that does not fit is refused with its line, and with the advice."""
    try:
        codec = codecs.lookup(encoding).name
        if not codec.startswith(("utf-16", "utf-32")):
            data = _refusing_utf16(data, name, advice)
        if not codec.startswith("utf"):
            data = _warning_of_utf8(data, name, encoding)
        for text in codecs.iterdecode(data, encoding, errors):
            yield text
            line += text.count("\n")
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(encoding, "replace").count("\n")
        cause = f"byte 0x{error.object[error.start]:02x} is not {encoding}; {advice}"
        raise InputError.at(name, line, cause) from error
    except UnicodeError as error:
        raise InputError(f"{name}: not {encoding} ({error}); {advice}") from error


def _refusing_utf16(data: Iterable[bytes], name: str, advice: str) -> Iterator[bytes]:
    """Without its mark it would pass for text with a NUL beside each letter."""
    pieces = iter(data)
    start = next(pieces, b"")
    if re.search(rb"(?:[\t -~]\0){4}", start[:256]):
        raise InputError(f"{name} looks like UTF-16 without a byte-order mark; {advice}")
    yield start
    yield from pieces


def _warning_of_utf8(data: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """Most other encodings accept any bytes, so that a wrong one would garble in silence."""
    pieces = iter(data)
    for piece in pieces:
        yield piece
        if not piece.isascii():
            with suppress(UnicodeDecodeError):
                if not codecs.utf_8_decode(piece)[0].isascii():
                    _warn_once(f"{name} looks like UTF-8, and reading it as {encoding} garbles it")
            break
    yield from pieces


@cache
def _warn_once(message: str) -> None:
    log.warning(message)


def read_blocks(
    path: PathLike, encoding: str | None = None, *, at_once: bool = False
) -> Iterator[str]:
    """A file's text in `blocks_of` lines. A byte-order mark counts before `encoding`."""
    return decoded_blocks(read_bytes(path, at_once=at_once), display_name(path), encoding)


def decoded_blocks(data: Iterator[bytes], name: str, encoding: str | None) -> Iterator[str]:
    start = next(data, b"")
    advice = ENCODING_ADVICE if encoding else "save the file as UTF-8"
    chosen = marked_encoding(start) or encoding or "utf-8"
    yield from blocks_of(decode(chain([start], data), name, chosen, advice), name)


def blocks_of(texts: Iterable[str], name: str) -> Iterator[str]:
    """Yield text in blocks of whole lines, each line ended by one "\\n".

    A line ends at LF or CRLF and nowhere else, so U+2028 or a form feed never shifts a line number.
    Only a file without any LF is split at CR. A leading byte-order mark is dropped.
    """
    lines_read = 0
    unfinished: list[str] = []
    for text in texts:
        finished, newline, rest = text.rpartition("\n")
        if newline:
            block = "".join([*unfinished, finished, newline])
            unfinished.clear()
            yield _without_marks(block, first=not lines_read)
            lines_read += block.count("\n")
        unfinished.append(rest)
        check_line_length(sum(map(len, unfinished)), name, lines_read + 1)
    if last := _without_marks("".join(unfinished), first=not lines_read).removesuffix("\r"):
        yield (last if lines_read else last.replace("\r", "\n")) + "\n"


def check_line_length(length: int, name: str, line: int) -> None:
    if length > MAX_LINE_CHARACTERS:
        cause = f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
        raise InputError.at(name, line, cause)


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of `read_blocks`, without their ends."""
    for block in read_blocks(path, encoding):
        yield from block[:-1].split("\n")


def _without_marks(block: str, first: bool) -> str:
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    return block.removeprefix("\ufeff") if first else block


@contextmanager
def open_output(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file that takes its name only once it is complete. "-" is standard output.

    A name that ends in `.gz` or `.xz` is compressed. A file that is replaced keeps its mode, and a
    link stays a link. A writer that also reads files names them to `check_outputs` first.
    """
    if os.fspath(path) == "-":
        yield sys.stdout.buffer
        return
    check_outputs(path)
    suffix = Path(path).suffix.lower()
    try:
        with ExitStack() as stack:
            opened = Path(path).open("ab") if is_stream(path) else _draft_of(real_path(path))  # noqa: SIM115
            stream: IO[bytes] = stack.enter_context(opened)
            if suffix == ".gz":
                packer = gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0)
                stream = cast(IO[bytes], stack.enter_context(packer))
            elif suffix == ".xz":
                stream = stack.enter_context(lzma.LZMAFile(stream, "wb"))
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def _draft_of(target: Path) -> Iterator[IO[bytes]]:
    draft = draft_beside(target)
    try:
        with draft.open("wb") as stream:
            copy_access(target, draft)  # before the content, which may be private
            yield stream
        replace_file(draft, target)
    finally:
        draft.unlink(missing_ok=True)
