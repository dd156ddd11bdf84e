"""Fluent's .ftl files. A broken message is read as it stands, for the audit to name its fault."""

import re
from textwrap import dedent

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import Dialect, Document, Node, Writing, flat_keys

_ENTRY = re.compile(
    r"""(?P<comment> (?:\#(?:\ [^\n]*+|\r)?\n)*+ )
        (?P<head> (?P<key>-?[A-Za-z][\w-]*+) \ *+ = )
        (?P<body> [^\n]*+ (?: \n\s*? (?:(?<=\ )\S|[{}\[*]) [^\n]*+ )*+ )
      | (?:\#[^\n]*+\n?)  | \s++ | (?P<junk>.)""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"\n +(?P<head>\.(?P<name>[A-Za-z][\w-]*+) *=)")
_NO_TEXT = re.compile(r"style|(?:access|command)?key(?:code)?|\w*accesskey", re.IGNORECASE)
_INDENT = " " * 8


def _parse(file: CorpusFile) -> Document:
    document = Document(file)
    text = document.text
    for entry in _ENTRY.finditer(text, document.first):
        if entry["junk"]:
            raise document.error(entry.start(), 'expected "key = text", or a comment')
        if not (key := entry["key"]):
            continue
        inside = entry.end("head")
        end = inside + len(entry["body"].rstrip())
        node = Node(entry.start("head"), end, (inside, inside))
        note = " ".join(line[1:].strip() for line in entry["comment"].splitlines())
        node.notes = (note,) if note else ()
        attributes = list(_ATTRIBUTE.finditer(text, inside, end))
        ends = [*(one.start() for one in attributes), end]
        node.members[""] = own = _pattern(text, inside, inside, ends[0])
        own.is_fixed = not own.text
        for one, stop in zip(attributes, ends[1:], strict=True):
            member = _pattern(text, one.start("head"), one.end(), stop)
            # A term's attributes are its language's own, such as its gender.
            member.is_fixed = key.startswith("-") or bool(_NO_TEXT.fullmatch(one["name"]))
            document.add(node, one["name"], member)
        document.add(document.root, key, node)
    document.end_flat()
    return document


def _pattern(text: str, start: int, inside: int, stop: int) -> Node:
    raw = text[inside:stop].rstrip(" \r\n")
    first, _, rest = raw.replace("\r\n", "\n").partition("\n")
    end = inside + len(raw)
    return Node(start, end, (inside, end), f"{first.lstrip(' ')}\n{dedent(rest)}".strip("\n"))


def _written(text: str, _at: Writing) -> str:
    """Spaces at the edges, and a line's first dot, need a string literal."""
    text = re.sub(r"\A +| +\Z|(?<=\n)\.", r'{"\g<0>"}', text.strip("\n")) or '{""}'
    return f" {text}" if "\n" not in text else re.sub("(?m)^(?=.)", _INDENT, f"\n{text}")


FORMATS = [
    keyed_format("fluent", (".ftl",), Dialect(_parse, flat_keys, _written, lambda _: ("fluent",)))
]
