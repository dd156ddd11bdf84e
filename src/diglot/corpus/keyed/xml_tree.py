"""The elements of an XML file of keys as nodes."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Collection

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.keyed.tree import Document, Node, Writing
from diglot.corpus.xml.stream import Element, declare_encoding, read_elements, tag_length, utf8
from diglot.corpus.xml.writing import encodable, escaped

_START_TAG = re.compile(r"""<([^\s/>]+)(?:[^>"'/]|"[^"]*"|'[^']*')*+""")


class XmlDocument(Document):
    """`elements` are the outermost ones with the given tags. They are yet to be added to `root`."""

    def __init__(self, file: CorpusFile, root: str, tags: Collection[str]) -> None:
        declare_encoding(file)
        super().__init__(file)
        self._data = utf8(self.text)
        self._followers = array("q", (m.start() for m in re.finditer(b"[\x80-\xbf]", self._data)))
        self.elements = list(read_elements([self.text], file.name, root, tags))
        if self.elements:
            top = self.elements[0]
            while top.parent:
                top = top.parent
        else:
            [top] = read_elements([self.text], file.name, root, {root})
        self.root = self.group(top)

    def group(self, element: Element) -> Node:
        inside = element.start + tag_length(self._data, element.start)
        is_empty = self._data.endswith(b"/>", 0, inside)
        end = inside if is_empty else element.close + tag_length(self._data, element.close)
        first, inside, end = (
            at - bisect_left(self._followers, at) for at in (element.start, inside, end)
        )
        return Node(first, end, (inside, inside))

    def string(self, element: Element, text: str) -> Node:
        """Its value is the whole element, since an empty one has no room for a text."""
        node = self.group(element)
        node.value, node.text = (node.start, node.end), text
        return node

    def start_tag(self, element: Element) -> str:
        node = self.group(element)
        return self.text[node.start : node.value[0]]

    def comment_before(self, node: Node, since: int) -> tuple[str, ...]:
        """Only one on the lines right above."""
        gap = self.text[since : node.start]
        before, _, comment = gap.rpartition("<!--")
        note, _, after = comment.partition("-->")
        return (note.strip(),) if "\n" in before and after.count("\n") == 1 else ()


def with_content(element: str, content: str) -> str:
    tag = _START_TAG.match(element)
    assert tag
    return f"{tag[0].rstrip()}>{content}</{tag[1]}>"


def xml_string(text: str, at: Writing) -> str:
    return with_content(at.old, encodable(escaped(text), at.document.file.encoding))
