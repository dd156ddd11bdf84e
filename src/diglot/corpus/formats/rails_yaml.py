"""YAML files of keys, as Rails has them: under the language's tag, with plurals as groups."""

import re
from collections.abc import Iterator
from typing import Any

from diglot.core.errors import InputError
from diglot.core.printing import json_text
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.escapes import in_code_units
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import (
    Dialect,
    Document,
    Key,
    Node,
    Place,
    Writing,
    nested_keys,
    plural_slot,
)
from diglot.text.languages import tag_in
from diglot.text.plural_categories import CATEGORIES

_NO_TEXT = re.compile(r"|~|null|true|false|:\w+|[-+]?[0-9][0-9_.]*", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_COLON = re.compile(r"[ \t]*:(?:[ \t]+&\S+)?")


def _parse(file: CorpusFile) -> Document:
    import yaml

    document = Document(file)
    # Events, unlike values, leave aliases unexpanded. A byte-order mark would not be counted.
    text = "\n" * document.first + document.text[document.first :]
    try:
        events = list(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise document.error(mark.index if mark else 0, f"malformed YAML: {cause}") from error
    if len(events) < 6:
        document.end_flat()
        return document
    if not isinstance(events[2], yaml.MappingStartEvent):
        raise document.error(_span(events[2])[0], "expected keys and their strings")
    rest = iter(events[3:])
    root = _node(document, events[2], rest, document.first, document.first, 0)
    if len(later := list(rest)) > 2:
        raise document.error(_span(later[1])[0], "a second YAML document begins here")
    name, inner = next(iter(root.members.items()), ("", root))
    if len(root.members) == 1 and tag_in(name) and inner.text is None:
        root, document.language = inner, name
        root.start, root.is_fixed = root.value[0], False
    document.root = root
    return document


def _node(
    document: Document, event: Any, rest: Iterator[Any], start: int, inside: int, depth: int
) -> Node:
    """`inside` is just past the key's colon."""
    import yaml

    text, at = document.text, _span(event)[0]
    if not isinstance(event, yaml.CollectionStartEvent):
        end = at + len(text[at : _span(event)[1]].rstrip())
        if isinstance(event, yaml.AliasEvent) or (
            not event.style and _NO_TEXT.fullmatch(event.value)
        ):
            return Node(start, max(end, inside), (inside, inside), is_fixed=True)
        anchor = len(f"&{event.anchor} ") if event.anchor else 0
        return Node(start, end, (at + anchor, end), event.value)
    document.check_depth(depth, at)
    is_list, is_flow = isinstance(event, yaml.SequenceStartEvent), bool(event.flow_style)
    node = Node(start, inside, (inside, inside), separator="," * is_flow, is_list=is_list)
    while not isinstance(first := next(rest), yaml.CollectionEndEvent):
        at = _span(first)[0]
        if is_list:
            name, begin = str(len(node.members)), at if is_flow else text.rindex("-", node.end, at)
            member = _node(document, first, rest, begin, begin + (not is_flow), depth + 1)
        elif isinstance(first, yaml.ScalarEvent) and (colon := _COLON.match(text, _span(first)[1])):
            name, member = (
                first.value,
                _node(document, next(rest), rest, at, colon.end(), depth + 1),
            )
        else:
            raise document.error(at, "expected a plain key and a colon")
        document.add(node, name, member)
        node.end = member.end
    if is_flow:
        node.end = _span(first)[1]
        node.value = (_span(event)[1],) * 2 if node.members else node.value
    return node


def _span(event: Any) -> tuple[int, int]:
    return event.start_mark.index, event.end_mark.index


def _plurals(group: Node, place: Place) -> Iterator[Key]:
    for name, node in group.members.items():
        other = node.members.get("other")
        if other and other.text is not None and node.members.keys() <= set(CATEGORIES):
            slot = plural_slot((*place, name))
            yield Key(slot.name, [(*place, name)], [slot])


def _written(text: str, _at: Writing) -> str:
    return _UNPRINTABLE.sub(in_code_units, json_text(text))


def _keys(document: Document) -> Iterator[Key]:
    return nested_keys(document.root, (), _plurals)


def _blank(source: Document, language: str | None) -> str:
    if source.language and not language:
        raise InputError(f"{source.file.name}: name its translation's language with --target-lang")
    key = '"no"' if language == "no" else language  # or Norwegian would be false
    return f"{key}:\n" if source.language else ""


FORMATS = [keyed_format("yaml", (".yml", ".yaml"), Dialect(_parse, _keys, _written, blank=_blank))]
