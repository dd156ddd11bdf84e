"""Users' text on its way out, to JSON Lines, a terminal or a page."""

import json
import re

_encode = json.JSONEncoder(ensure_ascii=False).encode
_UNESCAPED_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_STEERING = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")


def json_text(value: object) -> str:
    """JSON that every reader takes for one line, `str.splitlines` included."""
    text = _encode(value)
    return _UNESCAPED_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def printable(text: str) -> str:
    """Control characters as their escapes, so that they can neither steer nor hide anything."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def for_terminal(data: bytes) -> bytes:
    """`printable` for UTF-8 that has tabs and line ends of its own."""
    return _STEERING.sub(lambda found: printable(found[0].decode()).encode(), data)
