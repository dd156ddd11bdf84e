"""Users' text on its way out, to JSON Lines, a terminal or a page."""

import json
import re

_encode = json.JSONEncoder(ensure_ascii=False).encode
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def json_text(value: object) -> str:
    """JSON that every reader takes for one line, `str.splitlines` included."""
    text = _encode(value)
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def printable(text: str) -> str:
    """Control characters as their escapes, so that they can neither steer nor hide anything."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
