"""Apple's .stringsdict files: a key has a format string, and a plural for each of its variables."""

from collections.abc import Iterator

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.apple.strings import SYNTAX, undefined_variables
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import Dialect, Document, Key, Node, Slot, plain_key, plural_slot
from diglot.corpus.keyed.xml_tree import XmlDocument, xml_string
from diglot.corpus.xml.stream import Element

_TYPE_KEYS = "NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey"


def _parse(file: CorpusFile) -> Document:
    document = XmlDocument(file, "plist", {"dict"})
    if len(document.elements) != 1:
        raise document.error(document.root.start, "expected one <dict> in the <plist>")
    document.root = _node(document, document.elements[0])
    return document


def _node(document: XmlDocument, element: Element) -> Node:
    if element.tag == "string":
        return document.string(element, element.text)
    node = document.group(element)
    items = [item for item in element.content if isinstance(item, Element)]
    if element.tag != "dict":
        node.is_fixed = True
    elif len(items) % 2 or any(key.tag != "key" for key in items[::2]):
        raise document.error(node.start, "in this <dict>, keys and values do not alternate")
    else:
        for key, value in zip(items[::2], items[1::2], strict=True):
            member = _node(document, value)
            member.start = document.group(key).start
            member.is_fixed |= key.text in _TYPE_KEYS
            document.add(node, key.text, member)
        if own := node.members.get("NSStringLocalizedFormatKey"):
            own.fault = undefined_variables(own.text or "", node.members)
    return node


def _keys(document: Document) -> Iterator[Key]:
    for name, node in document.root.members.items():
        slots: list[Slot] = []
        for variable, member in node.members.items():
            place = name, variable
            slots += (
                [plural_slot(place)]
                if "other" in member.members
                else plain_key(member, place).slots
            )
        yield Key(name, [(name,)], slots)


FORMAT = keyed_format(
    "stringsdict", (".stringsdict",), Dialect(_parse, _keys, xml_string, SYNTAX, has_escapes=True)
)
