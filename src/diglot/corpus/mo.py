"""Compiled gettext catalogs."""

import struct
from collections.abc import Iterator, Mapping

import polib

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, open_input
from diglot.corpus.catalogs import catalog_language, translations
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.units import Corrections, Unit, sift

_MO_BYTE_ORDER = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def read_mo(path: PathLike) -> Iterator[Unit]:
    """An entry's unit is its number in the catalog."""
    name, (catalog, unreadable) = display_name(path), _load(path)
    languages = Languages(target=catalog_language(catalog.metadata.get("Language"), name))
    for index, entry in enumerate(catalog):
        _, pairs, skipped = sift(_pairs(entry, name, index))
        yield Unit(range(index, index + 1), pairs, languages, skipped)
    if unreadable:
        yield Unit(range(0), (), skipped=["system-dependent format"] * unreadable)


def mo_part(path: PathLike, entries: Mapping[int, Corrections]) -> bytes:
    """A catalog with the header of `path` and the given ones of its entries."""
    whole, _ = _load(path)
    part = polib.MOFile(encoding=whole.encoding)
    part.metadata = whole.metadata
    for index, corrections in entries.items():
        part.append(entry := whole[index])
        positions, _, _ = sift(_pairs(entry, "", index))
        for position, target in corrections.items():
            if entry.msgid_plural:
                entry.msgstr_plural[min(positions[position], len(entry.msgstr_plural) - 1)] = target
            else:
                entry.msgstr = target
    try:
        return bytes(part.to_binary())
    except UnicodeEncodeError as error:
        cause = f"the file's encoding has no {error.object[error.start]!r} for the correction"
        raise InputError(f"{display_name(path)}: {cause}") from error


def _pairs(entry: polib.MOEntry, name: str, index: int) -> list[Pair]:
    forms = list(entry.msgstr_plural.values()) or [entry.msgstr]
    sides = translations(entry.msgid, entry.msgid_plural or None, forms)
    return [Pair(*side, name, None, str(index + 1), entry.msgctxt) for side in sides]


def _load(path: PathLike) -> tuple[polib.MOFile, int]:
    """The catalog, and how many entries with formats such as %<PRIu64> polib does not see."""
    with open_input(path) as stream:
        content = stream.read()
    if content[:4] not in _MO_BYTE_ORDER:
        raise InputError(f"{display_name(path)}: not a gettext MO file")
    try:
        _check_complete(content)
        order = _MO_BYTE_ORDER[content[:4]]
        minor_revision = struct.unpack_from(f"{order}I", content, 4)[0] & 0xFFFF
        unreadable = struct.unpack_from(f"{order}I", content, 36)[0] if minor_revision else 0
        if unreadable > len(content):
            raise ValueError("it counts more entries than it can hold")
        return polib.mofile(content), unreadable
    except (OSError, struct.error, ValueError, IndexError) as error:
        raise InputError(f"{display_name(path)}: a damaged MO file: {error}") from error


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
