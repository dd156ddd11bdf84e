"""The marks that end a sentence or a label, in every script, under their Latin names."""

import re

from diglot.text.access_keys import MARKS
from diglot.text.messages.message import Span

WIDE_MARKS = "。．：？！，、；（）「」"  # these bring their own space

_MARKS = {
    mark: latin
    for latin, marks in {
        ".": ".。．｡।॥։።۔។။།",
        ":": ":：៖፦",
        "?": "?？؟፧\u037e",
        "!": "!！",
        "…": "…⋯",
        ",": ",，、،",
        ";": ";；؛",
    }.items()
    for mark in marks
}
_CLOSERS = "\"'’”“»«›‹)]）」』*\u200e\u200f \t\r\n\u00a0\u202f\u3000"
_CLOSING_MARKUP = re.compile(rf"(?:</\w+>|\([{MARKS}]\w\))+\Z")
_LONGEST_MARKUP = 60


def end_mark(text: str) -> tuple[str, Span]:
    """The mark that ends a text, or "". Quotation marks, tags or an access key may follow it.

    >>> end_mark("<b>開く...(_O)</b>")
    ('…', (5, 8))
    """
    if text.endswith((">", ")")) and (found := _CLOSING_MARKUP.search(text[-_LONGEST_MARKUP:])):
        text = text.removesuffix(found[0])
    text = text.rstrip(_CLOSERS)
    end = len(text)
    if text.endswith(("...", "。。。")):
        return "…", (end - 3, end)
    mark = _MARKS.get(text[-1:], "")
    return mark, (end - len(mark), end)
