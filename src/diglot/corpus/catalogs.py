"""Gettext catalogs."""

import struct
from collections.abc import Iterator

import polib

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, open_input
from diglot.corpus.pairs import Batch, Languages, Pair, batches_of

_MO_BYTE_ORDER = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def read_mo(path: PathLike) -> Iterator[Batch]:
    """An entry's unit is its number in the catalog, and a plural gives two pairs."""
    name = display_name(path)
    with open_input(path) as stream:
        content = stream.read()
    if content[:4] not in _MO_BYTE_ORDER:
        raise InputError(f"{name}: not a gettext MO file")
    try:
        _check_complete(content)
        catalog = polib.mofile(content)
    except (OSError, struct.error, ValueError, IndexError) as error:
        raise InputError(f"{name}: a damaged MO file: {error}") from error
    pairs = (
        Pair(source, target, name, unit=str(number))
        for number, entry in enumerate(catalog, 1)
        for source, target in _translations(entry)
    )
    return batches_of(pairs, Languages(target=catalog.metadata.get("Language") or None))


def _check_complete(content: bytes) -> None:
    """polib reads the missing end of a file as shorter translations, without a word."""
    order = _MO_BYTE_ORDER[content[:4]]
    entries, _, table = struct.unpack_from(f"{order}3I", content, 8)
    spans = struct.iter_unpack(f"{order}2I", content[table : table + 8 * entries])
    if any(offset + length > len(content) for length, offset in spans):
        raise ValueError("its end is cut off")


def _translations(entry: polib.MOEntry) -> list[tuple[str, str]]:
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    forms = entry.msgstr_plural  # Japanese has one form, Polish three
    return [(entry.msgid, forms[0]), (entry.msgid_plural, forms.get(1, forms[0]))]
