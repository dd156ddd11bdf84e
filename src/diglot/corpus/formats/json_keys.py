"""JSON files of keys: flat or nested, with i18next's plurals, and ARB's and WebExtensions'."""

from collections.abc import Iterator
from functools import partial

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.json_tree import json_string, parse_json
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import (
    Dialect,
    Document,
    Key,
    Node,
    Place,
    Slot,
    nested_keys,
    plain_key,
)
from diglot.text.plural_categories import CATEGORIES

_MESSAGE_FIELDS = "message", "defaultMessage"  # of WebExtensions, and of FormatJS


def _parse(file: CorpusFile) -> Document:
    document = parse_json(file)
    if field := _message_field(document):
        for node in document.root.members.values():
            for name, member in node.members.items():
                member.is_fixed = name != field
            node.notes = _description(node)
    return document


def _message_field(document: Document) -> str | None:
    names = document.root.members
    fields = (
        f for f in _MESSAGE_FIELDS if all(document.text_at((n, f)) is not None for n in names)
    )
    return next(fields, None)


def _description(node: Node | None) -> tuple[str, ...]:
    member = node and node.members.get("description")
    return (member.text,) if member and member.text else ()


def _keys(document: Document) -> Iterator[Key]:
    if not (field := _message_field(document)):
        return nested_keys(document.root, (), _plurals)
    return (
        Key(name, [(name,)], [Slot(name, (name, field))], node.notes)
        for name, node in document.root.members.items()
    )


def _plurals(group: Node, place: Place) -> Iterator[Key]:
    """A key such as "topic_other" beside "topic_news" is no plural, unless it shows the count."""
    texts = {name: member.text for name, member in group.members.items() if member.text}
    parts = (name.rpartition("_") for name in texts)
    lists = {stem for stem, _, ending in parts if ending not in CATEGORIES}
    for name in texts:
        stem, _, ending = name.rpartition("_")
        if ending == "other":
            forms, numbered = {one: (*place, f"{stem}_{one}") for one in CATEGORIES}, None
            is_counted = "count" in texts[name] or (f"{stem}_one" in texts and stem not in lists)
            if stem.endswith("_ordinal") or not is_counted:
                continue
        elif ending == "plural" and stem in texts:  # as before i18next 21
            forms = {"one": (*place, stem), "other": (*place, name)}
            numbered = partial(_numbered, place, stem)
        else:
            continue
        key = ".".join((*place, stem))
        yield Key(key, list(forms.values()), [Slot(key, (*place, stem), forms, numbered)])


def _numbered(place: Place, stem: str, number: int) -> Place:
    return *place, f"{stem}_{number}"


def _parse_arb(file: CorpusFile) -> Document:
    document = parse_json(file)
    document.language = document.text_at(("@@locale",))
    return document


def _arb_keys(document: Document) -> Iterator[Key]:
    members = document.root.members
    for name, node in members.items():
        if not name.startswith("@"):
            notes = _description(members.get(f"@{name}"))
            yield plain_key(node, (name,))._replace(wholes=[(name,), (f"@{name}",)], notes=notes)


def _blank_arb(_source: Document, language: str | None) -> str:
    return f'{{\n  "@@locale": "{language.replace("-", "_")}"\n}}\n' if language else "{}\n"


_ARB = Dialect(
    _parse_arb, _arb_keys, json_string, lambda _: ("arb",), blank=_blank_arb, has_escapes=True
)
FORMATS = [
    keyed_format("json", (".json",), Dialect(_parse, _keys, json_string, has_escapes=True)),
    keyed_format("arb", (".arb",), _ARB),
]
