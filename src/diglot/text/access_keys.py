"""The mark before a menu's access key: "_Open", "E&xit", "Op~en" or "開く(_O)"."""

import re

MARKS = "_&~"

ACCESS_KEY = re.compile(rf"[{MARKS}](?=[^\W\d_])")
# "R&D" and "AT&T" have none.
INNER_ACCESS_KEY = re.compile(
    rf"(?<=[^\W\d_]|[\u0300-\u036f])(?!(?<=[A-Z]).[A-Z]){ACCESS_KEY.pattern}"
)
ADDED_KEY = re.compile(rf"\s?\([{MARKS}]\w\)")
_APPENDED = re.compile(f"{ADDED_KEY.pattern}|{ACCESS_KEY.pattern}")


def has_access_key(token: str) -> bool:
    """The tokeniser parts a leading "~" from its word."""
    return token == "~" or len(ACCESS_KEY.findall(token)) == 1


def without_access_keys(text: str) -> str:
    """Without the marks, and without a key that is added in brackets as in Japanese."""
    return _APPENDED.sub("", text)
