"""Apple's .strings files."""

import re
from collections.abc import Collection

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.escapes import unescaped, with_escapes
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import Dialect, Document, Node, Writing, declared_if, flat_keys

SYNTAX = declared_if(r"%(?:[0-9]+\$)?(?:#?@|[0-9.]*l{0,2}[diuf])", "objc")

_WORD = r'"(?:[^"\\]++|\\.)*+"|[\w.$:-]++'
_SPACE = r"(?:\s++|/\*.*?\*/|//[^\n]*+)*+"
_BETWEEN = re.compile(_SPACE, re.DOTALL)
_ENTRY = re.compile(
    rf"(?P<key>{_WORD}){_SPACE}(?:={_SPACE}(?P<value>{_WORD}){_SPACE})?;", re.DOTALL
)
_NO_COMMENT = "No comment provided by engineer."


def _parse(file: CorpusFile) -> Document:
    document = Document(file)
    text, at = document.text, document.first
    if text.startswith(("bplist", "<?xml"), at):
        raise document.error(0, "this is a compiled file; give the one that it was built from")
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        if not (entry := _ENTRY.match(text, at)):
            raise document.error(
                at, 'expected "key" = "text"; with a backslash before inner quotes'
            )
        key, value = (
            word and unescaped(word[1:-1] if word[0] == '"' else word, document, at)
            for word in entry.group("key", "value")
        )
        node = Node(at, at := entry.end(), entry.span("value"), value)
        note = gap[0].rpartition("/*")[2].partition("*/")[0].strip() if "/*" in gap[0] else ""
        node.notes = (note,) if note not in ("", _NO_COMMENT) else ()
        document.add(document.root, key, node)
    document.end_flat()
    return document


def undefined_variables(text: str, defined: Collection[str]) -> str:
    """For `Node.fault`."""
    names = [name for name in re.findall(r"#@(\w+)@", text) if name not in defined]
    return f"the variable {names[0]} is not defined for this key" if names else ""


def _written(text: str, _at: Writing) -> str:
    return '"' + with_escapes(text, '"') + '"'


FORMAT = keyed_format("strings", (".strings",), Dialect(_parse, flat_keys, _written, SYNTAX))
