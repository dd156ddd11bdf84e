"""Reading source trees. Text is kept exactly as it is, line ends and byte-order mark included."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import NamedTuple, TypeAlias

import numpy as np
import xxhash

from diglot.core.arrays import Bools
from diglot.core.errors import InputError
from diglot.core.files import BLOCK_BYTES, PathLike, display_name, open_input
from diglot.core.progress import counted, log

MAX_LINE_BYTES = 1 << 26


class Document(NamedTuple):
    """A file or, if that is longer than BLOCK_BYTES, one block of it."""

    name: str
    project: str
    text: str


# A path; paths, as `Path` objects, or texts; or texts by file name.
Source: TypeAlias = PathLike | Iterable[PathLike | Document] | Mapping[str, str]


def read_exactly(path: PathLike, longest_line: int = MAX_LINE_BYTES) -> Iterator[str]:
    """Yield a UTF-8 file in blocks of whole lines. Unlike `read_blocks`, this changes nothing."""
    line = 1
    with open_input(path) as stream:
        while data := stream.read(BLOCK_BYTES):
            if len(data) == BLOCK_BYTES and not data.endswith(b"\n"):
                data += stream.readline(longest_line + 1)
            if len(data) > longest_line:  # else no line can be
                for number, one in enumerate(data.split(b"\n"), line):
                    if len(one) > longest_line:
                        cause = f"longer than the limit of {longest_line:,} bytes"
                        raise InputError.at(display_name(path), number, cause)
            try:
                text = data.decode()
            except UnicodeDecodeError as error:
                line += data.count(b"\n", 0, error.start)
                cause = f"byte 0x{data[error.start]:02x} is not UTF-8; save the file as UTF-8"
                raise InputError.at(display_name(path), line, cause) from error
            yield text
            line += data.count(b"\n")


def check_text(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"expected text, and got {type(text).__name__}")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            cause = f"character {error.start:,} of the text is half of a surrogate pair"
            raise InputError(cause) from error
    return text


class Tree:
    """The documents of a source, to be read once. What is passed over is logged, and `skipped`.

    Each folder directly inside a given folder is a project; other files belong to their folder.
    """

    def __init__(self, source: Source, include: Sequence[str] = ()) -> None:
        self._source = source
        self._patterns = [include] if isinstance(include, str) else include
        self._seen: set[tuple[int, int]] = set()
        self._hidden: list[str] = []
        self.files = 0
        self.skipped: list[str] = []

    def __iter__(self) -> Iterator[Document]:
        any_text = False
        for document in self._documents():
            any_text |= bool(document.text)
            yield document
        summary = f"{counted(self.files, 'file')} read, {len(self.skipped):,} skipped"
        if self._hidden:
            names = ", ".join(sorted(set(self._hidden)))
            summary += f"; {counted(len(self._hidden), 'folder')} not entered: {names}"
        if not any_text:
            raise InputError(f"found no text: {summary}")
        if self._seen:
            log.info(f"{summary}.")

    def text_files(self) -> Iterator[PathLike]:
        """Of a source that is one path: that path, and the files in it that would be read."""
        assert isinstance(self._source, str | os.PathLike)
        yield self._source
        for folder, folders, names in os.walk(self._source):
            folders[:] = [name for name in folders if not _is_hidden(name)]
            paths = filter(self._is_included, (Path(folder, name) for name in names))
            yield from (path for path in paths if path.is_file() and _is_text(path))

    def _documents(self) -> Iterator[Document]:
        source = self._source
        if isinstance(source, Mapping):
            for name, text in source.items():
                if self._is_included(folders := PurePath(name)):
                    self.files += 1
                    project = folders.parts[0] if len(folders.parts) > 1 else "."
                    yield Document(str(name), project, check_text(text))
            return
        if isinstance(source, str) and source != "-" and not os.path.lexists(source):
            raise InputError(f"{source!r:.200}: no such file or folder; give texts in a list")
        for item in [Path(source)] if isinstance(source, str | os.PathLike) else source:
            if isinstance(item, os.PathLike):
                yield from self._read_path(Path(item))
            else:
                self.files += 1
                yield item if isinstance(item, Document) else self._document_of(check_text(item))

    def _document_of(self, text: str) -> Document:
        if self.files == 1 and os.path.lexists(text):
            log.warning(f"{text!r} is taken as text; to read that path, pass a pathlib.Path")
        return Document(f"text {self.files}", ".", text)

    def _read_path(self, root: Path) -> Iterator[Document]:
        if not root.is_dir():
            if str(root) != "-" and not root.exists():
                raise InputError(f"{root}: no such file or folder")
            yield from self._read_file(root, root.parent)
            return
        for folder, folders, names in os.walk(root, onerror=self._skip_unlisted):
            here = Path(folder)
            project = root.joinpath(*here.relative_to(root).parts[:1])
            folders[:] = [name for name in sorted(folders) if self._may_enter(here / name)]
            for path in filter(self._is_included, (here / name for name in sorted(names))):
                if path.is_file():
                    yield from self._read_file(path, project)
                else:
                    self._skip(path, f"{path}: a broken link, or not a plain file")

    def _is_included(self, path: PurePath) -> bool:
        return not self._patterns or any(fnmatch(path.name, glob) for glob in self._patterns)

    def _may_enter(self, folder: Path) -> bool:
        if folder.is_symlink():
            self._skip(folder, f"{folder}: a link to a folder")
        elif _is_hidden(folder.name):
            self._hidden.append(folder.name)
        else:
            return True
        return False

    def _read_file(self, path: Path, project: Path) -> Iterator[Document]:
        if path.is_file():
            status = path.stat()
            if (status.st_dev, status.st_ino) in self._seen:
                self._skip(path, f"{path}: already read")
                return
            self._seen.add((status.st_dev, status.st_ino))
        blocks = read_exactly(path)
        try:
            first = list(islice(blocks, 2))
            if first and "\0" in first[0]:
                raise InputError(f"{display_name(path)}: binary")
            if len(first) > 1 and path.is_file():  # a file is taken whole or not at all
                for _ in read_exactly(path):
                    pass
        except InputError as error:
            self._skip(path, str(error))
            return
        self.files += 1
        for text in chain(first, blocks):
            yield Document(display_name(path), str(project), text)

    def _skip_unlisted(self, error: OSError) -> None:
        self._skip(error.filename, f"{error.filename}: cannot be read: {error.strerror}")

    def _skip(self, path: PathLike, message: str) -> None:
        self.skipped.append(os.fspath(path))
        log.warning(f"skipped {message}")


def _is_hidden(folder: str) -> bool:
    return folder.startswith(".") or folder == "__pycache__"


def _is_text(path: Path) -> bool:
    try:
        return "\0" not in next(read_exactly(path), "")
    except InputError:
        return False


def in_shards(documents: Iterable[Document]) -> Iterator[list[Document]]:
    shard: list[Document] = []
    size = 0
    for document in documents:
        shard.append(document)
        size += len(document.text)
        if size >= BLOCK_BYTES:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def fingerprint(document: Document) -> int:
    return xxhash.xxh3_64_intdigest(document.text.encode()) >> 1


def choose_held_out(fingerprints: Sequence[int], share: float) -> Bools:
    """Choose by content, so that copies of a file fall on one side. One document gives none."""
    distinct, ranks = np.unique(np.array(fingerprints, np.int64), return_inverse=True)
    return ranks < min(max(1, round(share * len(distinct))), len(distinct) - 1)


def check_held_out(share: float) -> None:
    if not 0 < share < 1:
        raise InputError(f"the held-out share must lie between 0 and 1, not {share}")
