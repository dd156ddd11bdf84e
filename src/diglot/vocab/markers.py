"""The tokens that every codec has, and how any other token is written.

Any other token is all word characters or has none. Markers and escapes mix letters with angle
brackets, so no input can be mistaken for one: the text `<cap>` is the tokens `<`, `cap` and `>`.
"""

import re

NUMBER_LETTERS = "abcdeflux" + "ABCDEFLUX"

# A token's id is its place here. Stored codecs depend on the order.
MARKERS = (
    *("<unk>", "<non-English>", "<non-eng-contents>", "<nl>", "<cap>", "<upper>"),
    *("<us_sep>", "<cc_sep>", "<sc_sep>", "<us>", "<cc>", "</cc>"),
    *(f"<{letter}>" for letter in NUMBER_LETTERS),
    *(f"<0x{byte:02X}>" for byte in range(256)),
)
UNK, NON_ENGLISH, NON_ENGLISH_BLOCK, NL, CAP, ALL_CAPS = range(6)
US_SEP, CC_SEP, SC_SEP, US, CC, CC_END, FIRST_NUMBER_LETTER = range(6, 13)
FIRST_BYTE = FIRST_NUMBER_LETTER + len(NUMBER_LETTERS)
FIRST_ENTRY = len(MARKERS)

# In an array with a token for each character:
CONTINUED = -1  # the token of an earlier character covers this one
UNSEEN = -2  # the character has no token, and is written as bytes

_NAMES = {" ": "▁", "\t": "<tab>", "\r": "<cr>"}
_NAMED = {name: character for character, name in _NAMES.items()}
_INVISIBLE = re.compile(
    "[\x00-\x09\x0b-\x20\x7f-\xa0\xad\u1680\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000"
    "\ufeff▁]"
)
_ESCAPE = re.compile("▁|<tab>|<cr>|<U\\+([0-9A-F]{4})>")


def escape(text: str) -> str:
    r"""Spell out whitespace, controls and `▁`. LF, which is in no entry, is left alone.

    >>> escape(" =\t▁")
    '▁=<tab><U+2581>'
    """
    return _INVISIBLE.sub(lambda m: _NAMES.get(m[0]) or f"<U+{ord(m[0]):04X}>", text)


def unescape(token: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _NAMED[m[0]], token)
