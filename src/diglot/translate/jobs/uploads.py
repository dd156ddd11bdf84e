"""The copy of a file that is open for translation, in a folder of its own."""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from diglot.core.errors import InputError
from diglot.core.printing import json_text
from diglot.core.progress import log
from diglot.corpus.formats import keyed_format_of
from diglot.corpus.keyed.naming import is_named_as_source, language_of_path
from diglot.corpus.pairs import Languages
from diglot.corpus.reading import Corpus, read_corpus
from diglot.translate.awaited import corpus_in

MAX_FILE_BYTES = 50 << 20
TOO_LARGE = f"a file may have up to {MAX_FILE_BYTES >> 20} MiB"

_ABOUT = "about.json"
_VERSION = 1
_LONGEST_NAME = 200  # bytes
_ID = re.compile(r"[0-9a-f]{16}")


class File(NamedTuple):
    name: str
    content: bytes


class Upload(NamedTuple):
    """`target` is the translation so far of a `source` file of keys.

    `known` are the model's languages at the time, so that the file is always read alike.
    """

    folder: Path
    source: str
    target: str | None
    known: Languages
    target_lang: str | None
    encoding: str
    opened: str

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str:
        """That of the download: a template or a source file is named for its language."""
        if self.target:
            return self.target
        own, wanted = language_of_path(self.source), self.target_lang or self.known.target
        name = re.sub(r"(?i)\.pot$", ".po", self.source)
        if own and wanted and keyed_format_of(self.path("source")):
            return re.sub(rf"(?i)(?<![a-z]){own.replace('-', '[-_]')}(?![a-z])", wanted, name)
        return name

    def path(self, role: str) -> Path:
        return self.folder / role / str(getattr(self, role))

    def corpus(self) -> Corpus:
        read, source = partial(read_corpus, encoding=self.encoding), self.path("source")
        if self.target:
            wanted = self.target_lang or language_of_path(self.target) or self.known.target
            corpus = read(source=source, target=self.path("target"), target_lang=wanted)
        else:
            corpus = read(source, target_lang=self.target_lang)
        return corpus_in(self.known, corpus)


def uploads_in(folder: Path) -> list[Upload]:
    """The newest first."""
    found = (upload_at(folder, about.parent.name) for about in folder.glob(f"*/{_ABOUT}"))
    return sorted(filter(None, found), key=lambda upload: upload.opened, reverse=True)


def upload_at(folder: Path, id: str) -> Upload | None:
    if not (_ID.fullmatch(id) and (about := folder / id / _ABOUT).is_file()):
        return None
    try:
        fields = json.loads(about.read_bytes())
        if fields.pop("version") > _VERSION:
            raise ValueError("a later diglot wrote it")
        return Upload(folder / id, **fields | {"known": Languages(*fields["known"])})
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        log.warning(f"{about}: skipped, since it cannot be read: {error}")
        return None


def new_upload(
    folder: Path,
    source: File,
    target: File | None,
    known: Languages,
    target_lang: str | None,
    encoding: str,
) -> Upload:
    """It has no files yet."""
    files = [source, target] if target else [source]
    if sum(len(file.content) for file in files) > MAX_FILE_BYTES:
        raise InputError(f"{source.name[:100]}: {TOO_LARGE}")
    for name, _ in files:
        if not name.isprintable() or name in ("", ".", "..") or re.search(r"[/\\]", name):
            raise InputError(f"{name[:100]!r} is not the bare name of a file, such as de.po")
        if len(name.encode()) > _LONGEST_NAME:
            raise InputError(f"{name[:100]}: the limit for a name is {_LONGEST_NAME} bytes")
    names, opened = (source.name, target.name if target else None), datetime.now(UTC).isoformat()
    return Upload(folder / secrets.token_hex(8), *names, known, target_lang, encoding, opened)


def store(upload: Upload, source: File, target: File | None) -> None:
    for role, file in {"source": source, "target": target}.items():
        if file:
            _write(upload.path(role), file.content)
    is_keyed = keyed_format_of(upload.path("source"))
    if target and not is_keyed:
        raise InputError(f"{source.name}: a second file only goes with a source file of keys")
    if is_keyed and not target and not is_named_as_source(upload.path("source"), upload.known[0]):
        cause = "it holds one language; open its source file, with this as the translation so far"
        raise InputError(f"{source.name}: {cause}")


def publish(upload: Upload) -> None:
    """Only now is it among the open files."""
    fields = {name: value for name, value in upload._asdict().items() if name != "folder"}
    _write(upload.folder / _ABOUT, json_text({"version": _VERSION, **fields}).encode())


@contextmanager
def without_folder(upload: Upload) -> Iterator[None]:
    """In messages, the files have the names that their user knows."""
    try:
        yield
    except InputError as error:
        folder = re.escape(str(upload.folder))
        raise InputError(re.sub(rf"{folder}[/\\](source|target)[/\\]", "", str(error))) from error


def _write(path: Path, content: bytes) -> None:
    """Not by `open_output`, which would compress what is compressed already."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise InputError(f"{path.parent}: cannot be written: {error.strerror}") from error
