"""Android's string resources. Styling elements become tags in the text."""

import re
from collections.abc import Iterator
from contextlib import suppress

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.escapes import in_code_units, unescaped, with_escapes
from diglot.corpus.keyed.pairing import keyed_format
from diglot.corpus.keyed.tree import (
    Dialect,
    Document,
    Key,
    Node,
    Writing,
    declared_if,
    plain_key,
    plural_slot,
)
from diglot.corpus.keyed.xml_tree import XmlDocument, with_content
from diglot.corpus.xml.stream import Element, read_elements, root_fit
from diglot.corpus.xml.writing import NOT_IN_XML, encodable, escaped

_FIT = root_fit("resources")
_KINDS = {"string": "", "plurals": "plurals/", "string-array": "array/"}  # each has its own names
_PIECE = re.compile(r"""\\.|["']|[ \t\r\n]+|[^\\"' \t\r\n]+""", re.DOTALL)
_REFERENCE = re.compile(r"\s*[@?][\w.:*+]*/?[\w.]+\s*")
_TAG = re.compile(r"(</?[A-Za-z][^<>]*>)")
_TOOLING = re.compile(r"""\s+tools:\w+=(?:"[^"]*"|'[^']*')|</?xliff:g\b[^>]*>""")


def _parse(file: CorpusFile) -> Document:
    document = XmlDocument(file, "resources", _KINDS)
    since = document.root.value[0]
    for element in document.elements:
        attributes = element.attributes
        if element.tag == "string":
            node = _string(document, element)
        else:
            node = document.group(element)
            node.is_list = element.tag != "plurals"
            for number, item in enumerate(element.children("item")):
                name = str(number) if node.is_list else item.attributes.get("quantity", "")
                document.add(node, name, _string(document, item))
        node.is_fixed |= attributes.get("translatable") == "false"
        node.notes, since = document.comment_before(node, since), node.end
        product = f"@{attributes['product']}" if "product" in attributes else ""
        document.add(
            document.root, _KINDS[element.tag] + attributes.get("name", "") + product, node
        )
    return document


def _string(document: XmlDocument, element: Element) -> Node:
    """Outside quotation marks, white space is one space, and none at the edges."""
    node = document.string(element, "")
    pieces: list[str] = []
    is_quoted = has_space = False
    for content, is_tag in _contents(document, element):
        for piece in [content] if is_tag else _PIECE.findall(content):
            if piece == '"':
                is_quoted = not is_quoted
            elif piece[0] in " \t\r\n" and not is_quoted:
                has_space = bool(pieces)
            else:
                pieces += " " * has_space, piece.replace("\\", "\\\\") if is_tag else piece
                has_space = False
                if piece == "'" and not is_quoted:
                    node.fault = "Android needs a backslash before an apostrophe"
    node.text = unescaped("".join(pieces), document, node.start)
    node.is_fixed = bool(_REFERENCE.fullmatch(element.text))
    return node


def _contents(document: XmlDocument, element: Element) -> Iterator[tuple[str, bool]]:
    """Android leaves out the <xliff:g> around a placeholder."""
    for item in element.content:
        if isinstance(item, str):
            yield item, False
        elif item.name.endswith(":g"):
            yield from _contents(document, item)
        else:
            yield (tag := document.start_tag(item)), True
            if not tag.endswith("/>"):
                yield from _contents(document, item)
                yield f"</{item.name}>", True


def _keys(document: Document) -> Iterator[Key]:
    for name, node in document.root.members.items():
        key = plain_key(node, (name,))
        is_plural = key.slots and "other" in node.members
        yield key._replace(slots=[plural_slot((name,))]) if is_plural else key


def _written(text: str, at: Writing) -> str:
    """Tags are elements if the source has them so, and they are nested. Else they are text."""
    markup, pieces = _quoted(text), _TAG.split(text)
    if len(pieces) > 1 and "&lt;" not in at.source and "<![CDATA[" not in at.source:
        styled = "".join(one if n % 2 else _quoted(one) for n, one in enumerate(pieces))
        with suppress(InputError):
            list(read_elements([f"<a>{styled}</a>"], "", "a", ()))
            markup = styled
    return with_content(at.old, encodable(_kept_edges(markup), at.document.file.encoding))


def _quoted(text: str) -> str:
    text = NOT_IN_XML.sub(in_code_units, with_escapes(text, "'\"").replace("\\r", "\\u000d"))
    return escaped(re.sub("(?<= ) ", in_code_units, text))


def _kept_edges(markup: str) -> str:
    return re.sub(r"\A | \Z", in_code_units, re.sub(r"\A[@?]", r"\\\g<0>", markup))


_DIALECT = Dialect(
    _parse,
    _keys,
    _written,
    declared_if(r"%(?:[0-9]+\$)?[0-9.,]*[sdf]", "java-printf"),
    lambda piece: _TOOLING.sub("", piece),
    has_escapes=True,
)
_FORMAT = keyed_format("android", (), _DIALECT)
FORMATS = [_FORMAT._replace(fit=lambda start: _FIT(start) == 1, own_path="values-*/*.xml")]
