"""The encoding that an XML file or a catalog declares for itself."""

import codecs
import re
from collections.abc import Iterator

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, open_input

XML_DECLARATION = re.compile(rb"""\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
PO_DECLARATION = re.compile(rb'(?im)^[ \t]*(?:msgstr\s*)?".*Content-Type:.*?charset=\s*([\w.:-]+)')

_CHUNK_BYTES = 1 << 18
# From appendix F of the XML standard. These codecs keep the mark, so a copy keeps it too.
_OPENINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
# A template's placeholder, a subset of every default, or a claim that readable ASCII disproves.
_EMPTY_CLAIMS = {"charset", "ascii", "us-ascii", "utf-16", "utf-16le", "utf-16be", "unicode"}


def declared_encoding(path: PathLike, declaration: re.Pattern[bytes], default: str) -> str:
    with open_input(path) as stream:
        head = stream.read(_CHUNK_BYTES)
    for opening, encoding in _OPENINGS.items():
        if head.startswith(opening):
            return encoding
    match = declaration.search(head)
    claim = match[1].decode() if match else default
    encoding = default if claim.lower() in _EMPTY_CLAIMS else claim
    try:
        "<".encode(encoding)
    except (LookupError, UnicodeError) as error:
        line = head.count(b"\n", 0, match.end()) + 1 if match else 1
        raise InputError.at(display_name(path), line, f"unknown encoding {encoding!r}") from error
    return encoding


def read_chunks(path: PathLike, encoding: str) -> Iterator[str]:
    """A file's exact text, in pieces of bounded size even if it is all one line."""
    line = 1
    with open_input(path) as stream:
        try:
            for text in codecs.iterdecode(iter(lambda: stream.read(_CHUNK_BYTES), b""), encoding):
                yield text
                line += text.count("\n")
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
            cause = f"byte 0x{error.object[error.start]:02x} is not {encoding}, the file's encoding"
            raise InputError.at(display_name(path), line, cause) from error
