"""Plural and select branches: ICU MessageFormat's, Java's `choice`, and Fluent's variants."""

import re

from diglot.text.messages.message import Argument, Branch, Fault, Part, Selector, Span
from diglot.text.messages.scan import OpenChoice, Scan

MAX_DEPTH = 20

_IDENTIFIER = r"[^\W\d](?:[\w.]|-(?!>)){0,80}+"
FLUENT_EXPRESSION = (
    rf"(?P<name>\${_IDENTIFIER}|-{_IDENTIFIER}(?<=..\w))(?:\([^(){{}}]{{0,200}}+\))?"
    rf"|(?P<function>[A-Z][A-Z_-]{{1,40}})\(\s{{0,20}}(?P<inner>\${_IDENTIFIER})?[^(){{}}]{{0,200}}+\)"
)

_KINDS = ("plural", "select", "selectordinal")
_KEY = r"(?:offset:\s{0,9}[0-9]{1,9}\s{1,200})?(?P<key>=?[\w.-]{1,80})\s{0,200}\{"
_ICU_HEAD = re.compile(
    r"\{\s{0,200}(?P<name>\w[\w.-]{0,80}+)\s{0,20},\s{0,200}(?P<kind>\w{1,40})\s{0,20},"
)
_ICU_KEY = re.compile(rf"\s*+(?P<part>{_KEY})")
_ICU_END = re.compile(r"\s*+(?P<part>\})")
_JAVA_KEY = re.compile(r"(?P<part>\|?\s{0,9}(?P<key>-?[0-9.∞]{1,20}\s{0,9}[#<≤]))")
_FLUENT_HEAD = re.compile(rf"\{{\s{{0,20}}(?:{FLUENT_EXPRESSION})\s{{0,20}}->")
_FLUENT_KEY = re.compile(
    r"\n[ \t]*+(?P<part>(?P<default>\*)?\[ {0,9}(?P<key>[\w.-]{1,80}) {0,9}\])"
)


def name_in(expression: re.Match[str]) -> str:
    """A function of a variable counts as the variable."""
    names = expression.groupdict()
    return names["name"] or names["inner"] or names["function"]


def read_head(scan: Scan, at: int) -> bool:
    if len(scan.choices) == MAX_DEPTH or scan.is_in_tag:
        return False
    if found := scan.match(_FLUENT_HEAD, at):
        return _open(scan, found, "fluent")
    if not (found := scan.match(_ICU_HEAD, at)):
        return False
    kind = found["kind"]
    key = scan.match(_JAVA_KEY if kind == "choice" else _ICU_KEY, found.end())
    if not key and kind not in _KINDS:
        return False
    if kind not in (*_KINDS, "choice"):
        cause = (
            f'"{kind}" is no kind of choice; plural, select and selectordinal are not translated'
        )
        scan.faults.append(Fault("braces", cause, found.span("kind")))
    _open(scan, found, kind)
    return _begin_branch(scan, key) if key else _break_off(scan)


def read_end_of_branch(scan: Scan, at: int) -> bool:
    if scan.choices[-1].kind in ("choice", "fluent"):
        return _close(scan, (at, at + 1))
    _add(scan, Part("choice", at, at + 1, "braces"))
    if key := scan.match(_ICU_KEY, at + 1):
        return _begin_branch(scan, key)
    end = scan.match(_ICU_END, at + 1)
    return _close(scan, end.span("part")) if end else _break_off(scan)


def read_separator(scan: Scan, at: int) -> bool:
    """The "|" of Java, or the line break of Fluent."""
    kind, pattern = ("choice", _JAVA_KEY) if scan.text[at] == "|" else ("fluent", _FLUENT_KEY)
    key = scan.match(pattern, at) if scan.choices[-1].kind == kind else None
    return key is not None and _begin_branch(scan, key)


def read_count(scan: Scan, at: int) -> bool:
    """In a plural's branch, "#" shows its number."""
    choice = scan.choices[-1]
    is_count = choice.kind not in ("select", "choice", "fluent")
    return is_count and scan.add_placeholder("braces", choice.argument, (at, at + 1))


def finish(scan: Scan) -> None:
    while scan.choices:
        scan.faults.append(_unclosed(scan.choices.pop()))
    if scan.branches and scan.branch_start:
        scan.branches.append(Branch(*scan.branch_start, len(scan.text)))


def _open(scan: Scan, head: re.Match[str], kind: str) -> bool:
    name, span = name_in(head), head.span()
    scan.choices.append(OpenChoice(name, kind, span, len(scan.open_braces)))
    argument = Argument("braces", name, "", span, selects=True)
    return _add(scan, Part("choice", *span, "braces", "", (argument,)))


def _begin_branch(scan: Scan, key: re.Match[str]) -> bool:
    choice = scan.choices[-1]
    choice.keys.append(key["key"])
    is_default = key["default"] if choice.kind == "fluent" else key["key"] == "other"
    choice.has_default |= bool(is_default) or choice.kind == "choice"
    _add(scan, Part("choice", *key.span("part"), "braces"))
    return _resume(scan)


def _close(scan: Scan, span: Span) -> bool:
    _add(scan, Part("choice", *span, "braces"))
    if not (choice := scan.choices.pop()).has_default:
        default = 'a branch marked "*"' if choice.kind == "fluent" else 'the branch "other"'
        scan.faults.append(Fault("braces", f"the choice lacks {default}", choice.head))
    return _resume(scan)


def _break_off(scan: Scan) -> bool:
    scan.faults.append(_unclosed(scan.choices.pop()))
    return _resume(scan)


def _unclosed(choice: OpenChoice) -> Fault:
    return Fault("braces", 'the choice lacks a "}", or has text between its branches', choice.head)


def _add(scan: Scan, part: Part) -> bool:
    if scan.branch_start:
        scan.branches.append(Branch(*scan.branch_start, part.start))
        scan.branch_start = None
    return scan.add(part)


def _resume(scan: Scan) -> bool:
    """Text goes on, within the branches that are open."""
    path = (Selector(c.argument, c.kind, c.keys[-1] if c.keys else "") for c in scan.choices)
    scan.branch_start = tuple(path), scan.position
    return True
