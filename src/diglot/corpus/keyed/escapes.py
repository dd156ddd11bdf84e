"""Backslash escapes, as Java, Apple and Android share them."""

import re

from diglot.corpus.keyed.tree import Document

_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f"}
_AS_LETTERS = {ord(character): f"\\{letter}" for letter, character in _LETTERS.items()}
_ESCAPE = re.compile(r"\\(?:[uU]([0-9A-Fa-f]{4})|(.))", re.DOTALL)


def unescaped(text: str, document: Document, offset: int) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(
        lambda one: chr(int(one[1], 16)) if one[1] else _LETTERS.get(one[2], one[2]), text
    )
    return document.whole_characters(text, offset)


def with_escapes(text: str, marks: str = "") -> str:
    """`marks` get a backslash too."""
    return text.translate(_AS_LETTERS | {ord(mark): f"\\{mark}" for mark in f"\\{marks}"})


def in_code_units(found: re.Match[str]) -> str:
    units = found[0].encode("utf-16-be").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
