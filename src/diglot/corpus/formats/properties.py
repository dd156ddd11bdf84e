"""Java's .properties files."""

import re

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.escapes import in_code_units, unescaped, with_escapes
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import Dialect, Document, Node, Writing, declared_if, flat_keys

_JOIN = r"\\(?:\r\n?|\n)[ \t\f]*+"
_LINE = re.compile(
    rf"""[ \t\f]*+ (?: [\#!] (?P<comment>[^\r\n]*+)
        | (?P<key> (?:[^\\=: \t\f\r\n]|{_JOIN}|\\.)*+ )
          (?P<mark> (?:[ \t\f]|{_JOIN})*+ [=:]? (?:[ \t\f]|{_JOIN})*+ )
          (?P<value> (?:[^\\\r\n]++|{_JOIN}|\\.)*+ ) \\?
        ) (?:\r\n?|\n|\Z)""",
    re.VERBOSE,
)
_JOIN_OR_ESCAPE = re.compile(rf"{_JOIN}|(\\.)")


def _parse(file: CorpusFile) -> Document:
    document = Document(file)
    notes: list[str] = []
    for line in _LINE.finditer(document.text, document.first):
        if line["comment"] is not None:
            notes.append(line["comment"].strip())
            continue
        if line["key"] or line["mark"]:
            start = line.start("key")
            key, text = (
                unescaped(_JOIN_OR_ESCAPE.sub(r"\1", raw) if "\\" in raw else raw, document, start)
                for raw in line.group("key", "value")
            )
            # A bare key has no room for a text, so it is written anew when it gets one.
            node = Node(
                start, line.end("value"), line.span("value"), text if line["mark"] else None
            )
            node.notes = (" ".join(notes),) if notes else ()
            document.add(document.root, key, node)
        notes = []
    document.end_flat()
    return document


def _written(text: str, at: Writing) -> str:
    text = re.sub("^[ =:]", r"\\\g<0>", with_escapes(text))
    return re.sub("[^\0-~]", in_code_units, text) if at.document.is_in_escapes else text


_DIALECT = Dialect(
    _parse, flat_keys, _written, declared_if(r"\{[0-9]+[,}]", "java"), has_escapes=True
)
FORMATS = [keyed_format("properties", (".properties",), _DIALECT)]
