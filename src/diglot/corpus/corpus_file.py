"""One file of a corpus, as a format gets it: its text, what is wanted, and where faults go."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Literal, NamedTuple, TypeAlias

from diglot.core import files
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.corpus.pairs import Languages
from diglot.text.languages import best_matches, is_undetermined, standard_tag

OnError: TypeAlias = Literal["stop", "skip"]

_CHUNK_BYTES = 1 << 14  # few XML elements are then alive at once, which spares the collector
_FAULTS_SHOWN = 5
_ISO_TIME = "%04d-%02d-%02dT%02d:%02d:%02dZ"
# A template's placeholder, a subset of every default, or a claim that readable ASCII disproves.
_EMPTY_CLAIMS = {"charset", "ascii", "us-ascii", "utf-16", "utf-16le", "utf-16be", "unicode"}
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class ReadOptions(NamedTuple):
    languages: Languages = Languages()
    encoding: str = "utf-8"
    on_error: OnError = "stop"
    columns: tuple[int, int] | None = None  # from 1
    untranslated: bool = False
    encoding_advice: str = files.ENCODING_ADVICE
    columns_advice: str = "choose two with --columns, as in 1,2"
    several_targets: bool = False  # units that differ in their target language are all taken
    source_file: PathLike | None = None  # for a file of keys, if its name is not to tell
    at_once: bool = False  # a pipe is read as it fills


class SeveralLanguagesError(InputError):
    """`choices` are the ways to read a file whose units each have several target languages."""

    choices: Sequence[Languages] = ()

    @classmethod
    def among(
        cls, file: str, line: int, tags: Iterable[str], source: str | None, wanted: Languages
    ) -> "SeveralLanguagesError":
        tags = list(tags)
        cause = "choose two of them with --source-lang and --target-lang"
        error = cls.at(file, line, f"the languages are {', '.join(tags)}; {cause}")
        if not wanted.target and (own := best_matches(source or "", tags)[:1]):
            error.choices = [Languages(own[0], tag) for tag in tags if tag != own[0]]
        return error


def is_pipe(path: PathLike) -> bool:
    return os.fspath(path) == "-" or not (Path(path).is_file() or Path(path).is_dir())


class CorpusFile:
    """`copy` holds the bytes of a pipe that is to be read more than once."""

    def __init__(
        self,
        path: PathLike,
        options: ReadOptions,
        say: Callable[[str], None],
        copy: IO[bytes] | None = None,
    ) -> None:
        self.path, self.options, self.say = path, options, say
        self.name, self.suffix = files.display_name(path), files.format_suffix(path)
        self.unreadable: Counter[int] = Counter()  # by line
        self.changes: Counter[str] = Counter()  # what its format could not write as it was asked
        self.can_be_reread = copy is not None or not is_pipe(path)
        self._copy = copy
        self._advice = options.encoding_advice
        self._languages: dict[Languages, Languages] = {}

    @cached_property
    def head(self) -> bytes:
        """The first block. A pipe gives the rest to the first reader only."""
        data = self._read()
        self._rest = None if self.can_be_reread else data
        return next(data, b"")

    @property
    def is_blank(self) -> bool:
        return len(self.head) < _CHUNK_BYTES and not self.head.removeprefix(codecs.BOM_UTF8).strip()

    def data(self) -> Iterator[bytes]:
        head = self.head
        return chain([head], self._rest) if self._rest else self._read()

    @cached_property
    def encoding(self) -> str:
        named = self.options.encoding
        try:
            "<".encode(named)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"unknown encoding {named!r}") from error
        is_signed = codecs.lookup(named).name == "utf-8-sig"  # a copy must not gain a mark
        return files.marked_encoding(self.head) or ("utf-8" if is_signed else named)

    def declare(self, encoding: str, line: int = 1) -> None:
        """Take the encoding that the file names for itself, unless it has a byte-order mark."""
        if files.marked_encoding(self.head) or encoding.lower() in _EMPTY_CLAIMS:
            return
        try:
            "<".encode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError.at(self.name, line, f"unknown encoding {encoding!r}") from error
        self.encoding, self._advice = encoding, "the file declares that encoding"

    def chunks(self, *, lenient: bool = False) -> Iterator[str]:
        """The exact text in pieces of bounded size. If lenient, bad bytes become surrogates."""
        pieces = (
            block[start : start + _CHUNK_BYTES]
            for block in self.data()
            for start in range(0, len(block), _CHUNK_BYTES)
        )
        return self._decode(pieces, lenient)

    def blocks(self) -> Iterator[str]:
        """Whole lines, each ended by "\\n". With `skips` or `at_once`, `check_bytes` is due."""
        return files.blocks_of(self._decode(self.data(), lenient=False), self.name)

    def lines(self) -> Iterator[str]:
        return (line for block in self.blocks() for line in block[:-1].split("\n"))

    @property
    def skips(self) -> bool:
        return self.options.on_error == "skip"

    def check_bytes(self, text: str, line: int) -> None:
        if not text.isascii() and (found := _ESCAPED_BYTE.search(text)):
            cause = f"byte 0x{ord(found[0]) & 0xFF:02x} is not {self.encoding}; {self._advice}"
            raise InputError.at(self.name, line, cause)

    def forgive(self, error: InputError, line: int) -> None:
        """Count a unit that cannot be read or, unless those are to be skipped, raise its error."""
        if not self.skips:
            raise error
        if len(self.unreadable) < _FAULTS_SHOWN:
            self.say(f"Skipping {error}")
        self.unreadable[line] += 1

    def languages(self, declared: Languages) -> Languages:
        """For its pairs: standard tags, and those that were asked for where it declares none."""
        if declared not in self._languages:
            tags = (
                next((standard_tag(tag) for tag in both if tag and not is_undetermined(tag)), None)
                for both in zip(declared, self.options.languages, strict=True)
            )
            self._languages[declared] = Languages(*tags)
        return self._languages[declared]

    def time(self, text: str | None) -> str | None:
        """A date in any form of ISO 8601, as pairs have it. One without a zone is taken for UTC."""
        if not text:
            return None
        try:
            time = datetime.fromisoformat(text.strip())
            time = time.astimezone(UTC) if time.tzinfo else time
        except (ValueError, OverflowError):
            self.say(f"{self.name}: dates that are not in ISO 8601, as 2026-01-31, are not read.")
            return None
        return _ISO_TIME % (time.year, time.month, time.day, time.hour, time.minute, time.second)

    def _decode(self, data: Iterator[bytes], lenient: bool) -> Iterator[str]:
        errors = "surrogateescape" if lenient or self.skips or self.options.at_once else "strict"
        return files.decode(data, self.name, self.encoding, self._advice, errors)

    def _read(self) -> Iterator[bytes]:
        if not self._copy:
            yield from files.read_bytes(self.path, at_once=self.options.at_once)
            return
        position = 0
        while self._copy.seek(position) >= 0 and (data := self._copy.read(files.BLOCK_BYTES)):
            position += len(data)
            yield data
