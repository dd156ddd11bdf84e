"""Compiled gettext catalogs."""

import struct
from collections.abc import Iterator, Sequence
from copy import copy
from typing import IO, TYPE_CHECKING

from diglot.core.errors import InputError
from diglot.core.progress import counted, log
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import NO_STATES
from diglot.corpus.formats.gettext.catalog import Header
from diglot.corpus.pairs import Pair
from diglot.corpus.plurals import new_targets, state_of
from diglot.corpus.splicing import unencodable
from diglot.corpus.units import Edit, Entry, skip_reason

if TYPE_CHECKING:
    import polib

_MO_BYTE_ORDER = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def read(file: CorpusFile) -> Iterator[Entry]:
    """An entry's unit is its number in the catalog."""
    catalog, unreadable = _load(file)
    header = Header(catalog.metadata, file)
    for number, message in enumerate(catalog):
        pair = Pair(
            message.msgid,
            message.msgstr,
            file.name,
            unit=str(number + 1),
            context=message.msgctxt,
            source_lang=header.languages.source,
            target_lang=header.languages.target,
            state=state_of(message.msgstr, is_fuzzy=False),
            changed=header.changed,
        )
        pairs = [pair]
        if message.msgid_plural:
            targets = list(message.msgstr_plural.values()) or [message.msgstr]
            pairs = header.plural_pairs(pair, message.msgid_plural, targets)
        reasons = [skip_reason(pair) for pair in pairs]
        yield Entry(range(number, number + 1), pairs, reasons, header.declared, message)
    if unreadable:
        yield Entry(range(0), (), ["system-dependent format"] * unreadable)


class MoEditor:
    """An output that gets every entry unchanged is a copy. Any other is compiled anew."""

    def __init__(self, file: CorpusFile, outputs: Sequence[IO[bytes]]) -> None:
        self._file, self._outputs = file, outputs
        self._messages: list[list[polib.MOEntry]] = [[] for _ in outputs]
        self._is_edited = False

    def put(self, entry: Entry, edit: Edit) -> None:
        if edit.output is None or not entry.span:
            return
        self._messages[edit.output].append(message := copy(entry.origin))
        self._file.changes[NO_STATES] += any(new.state == "fuzzy" for new in edit.pairs.values())
        for position, target in new_targets(entry, edit).items():
            self._is_edited = True
            if message.msgid_plural:
                message.msgstr_plural = dict.fromkeys(range(position), "") | message.msgstr_plural
                message.msgstr_plural[position] = target
            else:
                message.msgstr = target

    def finish(self) -> None:
        catalog, unreadable = _load(self._file)
        count, is_whole = len(catalog), False
        for output, messages in zip(self._outputs, self._messages, strict=True):
            if len(messages) == count and not self._is_edited and not is_whole:
                output.writelines(self._file.data())
                is_whole = True
                continue
            catalog[:] = messages
            try:
                output.write(catalog.to_binary())
            except UnicodeEncodeError as error:
                raise unencodable(self._file.name, error) from error
        if unreadable and not is_whole:
            lost = counted(unreadable, "message")
            log.warning(f"{self._file.name}: left out its {lost} with formats such as %<PRIu64>")


def _load(file: CorpusFile) -> tuple["polib.MOFile", int]:
    """The catalog, and how many entries with formats such as %<PRIu64> polib does not see."""
    import polib

    content = b"".join(file.data())
    if content[:4] not in _MO_BYTE_ORDER:
        raise InputError(f"{file.name}: not a gettext MO file")
    try:
        _check_complete(content)
        order = _MO_BYTE_ORDER[content[:4]]
        minor_revision = struct.unpack_from(f"{order}I", content, 4)[0] & 0xFFFF
        unreadable = struct.unpack_from(f"{order}I", content, 36)[0] if minor_revision else 0
        if unreadable > len(content):
            raise ValueError("it counts more entries than it can hold")
        return polib.mofile(content), unreadable
    except (OSError, struct.error, ValueError, IndexError) as error:
        raise InputError(f"{file.name}: a damaged MO file: {error}") from error


def _check_complete(content: bytes) -> None:
    """polib reads the missing end of a file as shorter translations, without a word."""
    order = _MO_BYTE_ORDER[content[:4]]
    entries, *tables = struct.unpack_from(f"{order}3I", content, 8)
    for table in tables:
        spans = list(struct.iter_unpack(f"{order}2I", content[table : table + 8 * entries]))
        if any(offset + length > len(content) for length, offset in spans):
            raise ValueError("its end is cut off")
        if sum(length for length, _ in spans) > len(content):
            raise ValueError("its strings overlap")
