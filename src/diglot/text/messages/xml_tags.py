"""What begins with "<" or "&": HTML and XML tags, words in angle brackets, and entities."""

import re

from diglot.text.messages.message import Part, PartKind
from diglot.text.messages.scan import Scan

VOID_ELEMENTS = frozenset("area base br col embed hr img input link meta source track wbr".split())
# These are tags even if bare and never closed. "<input>" and "<table>" are words in usage lines.
_SURE_ELEMENTS = frozenset(
    "a b big br code div em font h1 h2 h3 h4 h5 h6 hr i img kbd li ol p s small span strong sub "
    "sup td th tr tt u ul wbr".split()
)

_NAME = r"[^\W\d_][\w:.-]*+"
# Every repeat stops at the next "<", so matching takes linear time.
_TAG = re.compile(
    rf"""<(?P<closing>/)? (?P<name>{_NAME}|[0-9]{{1,4}})
         (?P<rest>\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+|/)? >""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(
    r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|((?:[^\s"'/]|/(?!$))++))"""
)
_SWITCHES = re.compile(
    r"""(?:[\s/] | [%{$]\S*+ | \b(?:allowfullscreen|async|autofocus|autoplay|checked|controls|defer
         |disabled|download|hidden|multiple|noshade|nowrap|readonly|required|selected)\b)*+""",
    re.VERBOSE,
)
_CLOSINGS = re.compile(rf"</({_NAME})")
_COMMENT = re.compile(r"<!--[^<>]*+>")
_PHRASE_CLOSING = re.compile(r"<([0-9]{1,3}|[biu_^]{1,4})\}")
ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")


def read_angle(scan: Scan, at: int) -> bool:
    if not (found := scan.match(_TAG, at)):
        if found := scan.match(_PHRASE_CLOSING, at):
            return scan.add(Part("close", *found.span(), "phrase", found[1]))
        found = scan.match(_COMMENT, at)
        return found is not None and scan.add(Part("alone", *found.span(), "xml", "!--"))
    name, rest = found["name"].lower(), found["rest"] or ""
    attributes = tuple((key.lower(), "".join(value)) for key, *value in _ATTRIBUTE.findall(rest))
    is_closed = found["name"] in scan.found(_CLOSINGS) or name in scan.syntax.source_tags
    is_bare = not attributes and not is_closed
    is_element = name in _SURE_ELEMENTS or not re.search("[%{$]", rest)
    if is_bare and not (is_element and _SWITCHES.fullmatch(rest)):
        return False  # as in "<no file given>" and "<unnamed %s>"
    kind: PartKind = "open"
    if found["closing"]:
        kind = "close"
    elif is_bare and not rest and not name.isdigit() and name not in _SURE_ELEMENTS:
        kind = "variable"
    elif rest.endswith("/") or (name in VOID_ELEMENTS and name not in scan.found(_CLOSINGS)):
        kind = "alone"
    return scan.add(Part(kind, *found.span(), "xml", name, (), attributes))


def read_entity(scan: Scan, at: int) -> bool:
    found = scan.match(ENTITY, at)
    return found is not None and scan.add(Part("escape", *found.span(), "xml"))
