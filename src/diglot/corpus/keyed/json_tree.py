"""JSON as a tree of nodes."""

import json
import re

from diglot.core.printing import json_text
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.tree import Document, Node, Writing

_SPACE = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def parse_json(file: CorpusFile) -> Document:
    document = Document(file)
    text = document.text[document.first :]
    try:
        is_object = isinstance(json.loads(text), dict)
    except json.JSONDecodeError as error:
        raise document.error(error.pos + document.first, f"malformed JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise document.error(
            0, "the JSON is nested too deeply, or has too long a number"
        ) from error
    start = _next(document, document.first)
    if not is_object:
        raise document.error(start, "expected an object of keys and their strings")
    document.root = _node(document, start, start, 0)
    return document


def _next(document: Document, at: int) -> int:
    found = _SPACE.match(document.text, at)
    assert found
    return found.end()


def _node(document: Document, start: int, at: int, depth: int) -> Node:
    """The text is known to be valid. `start` is that of the key, and `at` that of the value."""
    text = document.text
    if text[at] not in "{[":
        value, end = _DECODER.raw_decode(text, at)
        if not isinstance(value, str):
            return Node(start, end, (at, end), is_fixed=True)
        has_escapes = text.find("\\u", at, end) > 0
        return Node(
            start, end, (at, end), document.whole_characters(value, at) if has_escapes else value
        )
    document.check_depth(depth, at)
    node = Node(start, at, (at + 1, at + 1), separator=",", is_list=text[at] == "[")
    at = _next(document, at + 1)
    while text[at] not in "}]":
        name, end = (str(len(node.members)), at) if node.is_list else _DECODER.raw_decode(text, at)
        document.add(node, name, member := _node(document, at, _next(document, end), depth + 1))
        at = _next(document, member.end)
    node.end = at + 1
    return node


def json_string(text: str, at: Writing) -> str:
    return json.dumps(text) if at.document.is_in_escapes else json_text(text)
