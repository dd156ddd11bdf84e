"""The .resx and .resw files of .NET and Windows."""

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import Dialect, Document, declared_if, flat_keys
from diglot.corpus.keyed.xml_tree import XmlDocument, xml_string


def _parse(file: CorpusFile) -> Document:
    document = XmlDocument(file, "root", {"data", "resheader"})
    for element in document.elements:
        node, name = document.group(element), element.attributes.get("name", "")
        if element.tag == "resheader":
            name, node.is_fixed = f"resheader {name}", True
        elif name.startswith(">>") or element.attributes.keys() & {"type", "mimetype"}:
            node.is_fixed = True  # a form's layout, or a picture
        elif value := element.child("value"):
            node.value, node.text = document.string(value, "").value, value.text
            node.notes = tuple(element.texts_of("comment"))
        document.add(document.root, name, node)
    return document


def _blank(source: Document, _language: str | None) -> str:
    """The schema and the headers stay."""
    headers = [node for name, node in source.root.members.items() if name.startswith("resheader ")]
    return source.frame(headers[-1] if headers else None)


_DIALECT = Dialect(
    _parse,
    flat_keys,
    xml_string,
    declared_if(r"\{[0-9]+[,:}]", "csharp"),
    blank=_blank,
    has_escapes=True,
)
FORMATS = [keyed_format("resx", (".resx", ".resw"), _DIALECT)]
