"""One pass from left to right. Each sign that may begin a part has a reader."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from diglot.text.codes import Code, Codes
from diglot.text.messages import braces, choices, light_markup, xml_tags
from diglot.text.messages.dollar import read_dollar
from diglot.text.messages.message import Argument, Fault, Message, Part
from diglot.text.messages.percent import read_percent
from diglot.text.messages.scan import Scan
from diglot.text.messages.syntaxes import Syntax, declared_syntax

_READERS: dict[str, Callable[[Scan, int], bool]] = {
    "%": read_percent,
    "$": read_dollar,
    "{": braces.read_opening_brace,
    "}": braces.read_closing_brace,
    "'": braces.read_apostrophe,
    "<": xml_tags.read_angle,
    "&": xml_tags.read_entity,
    "*": light_markup.read_star,
    "[": light_markup.read_link,
    "!": light_markup.read_link,
    ":": light_markup.read_role,
    "`": light_markup.read_backtick,
    "#": choices.read_count,
    "|": choices.read_separator,
    "\n": choices.read_separator,
}
_MAY_HAVE_PARTS = re.compile(r"[%${}<&*`\]]")
# One class of characters comes first, which lets `search` run through plain text quickly.
_SIGNS = rf"[%${{}}<&*`\[\]!':](?:(?<![!':])|(?<=!)\[|(?<=')(?=[{{}}])|(?<=:){light_markup.ROLE})"
_SIGN = re.compile(_SIGNS)
_SIGN_IF_QUOTING = re.compile(f"{_SIGNS}|'")
_SIGN_IN_CHOICE = re.compile(rf"{_SIGNS}|['#|\n]")
_SIGN_OF_VALUE = re.compile("[%${]")
_PER_CENT = re.compile(r"[0-9]\s?(?:[%％]|per ?cent)")


def parse_message(text: str, codes: Codes = (), syntax: Sequence[str] = ()) -> Message:
    """A message on its own. What `syntax` does not declare is inferred from the text.

    >>> message = parse_message("<b>%s</b> is 50%-ra {n, plural, other {# more}}")
    >>> [message.markup(part) for part in message.parts]
    ['<b>', '%s', '</b>', '{n, plural,', 'other {', '#', '}', '}']
    """
    return _parse(text, codes, declared_syntax(tuple(syntax)))


def parse_translation(
    text: str, source: Message, codes: Codes = (), syntax: Sequence[str] = ()
) -> Message:
    """A translation is read in the syntax that its source turned out to have."""
    if not codes and not _MAY_HAVE_PARTS.search(text):
        return Message(text)
    known = declared_syntax(tuple(syntax))
    used, tags = set(known.used), set()
    for part in source.parts:
        if part.kind != "escape":
            used.update([part.family], [argument.family for argument in part.arguments])
        if part.family == "xml" and part.kind != "variable":
            tags.add(part.name)
    has_share = bool(_PER_CENT.search(source.text))
    inferred = Syntax(
        known.printf,
        known.braces,
        frozenset(used),
        known.ruled_out,
        frozenset(tags),
        has_share,
        is_translation=True,
    )
    return _parse(text, codes, inferred)


def _parse(text: str, codes: Codes, syntax: Syntax) -> Message:
    if not codes and not _MAY_HAVE_PARTS.search(text):
        return Message(text)
    scan = Scan(text, syntax)
    borders = [*sorted(min(max(code.offset, 0), len(text)) for code in codes), len(text)]
    usual = _SIGN_IF_QUOTING if syntax.braces in ("java", "icu") else _SIGN
    while sign := (_SIGN_IN_CHOICE if scan.choices else usual).search(text, scan.position):
        at = sign.start()
        if codes:
            scan.limit = borders[bisect_right(borders, at)]
        if at in scan.closings:
            scan.add(scan.closings.pop(at))
        elif text[at] == "]" or not _READERS[text[at]](scan, at):
            scan.position = at + 1
            continue
        if scan.parts[-1].kind in ("open", "close", "alone"):
            _read_inner_arguments(scan)
    if scan.open_braces or scan.branches:
        braces.finish(scan)
        choices.finish(scan)
    faults = tuple(_faults(scan))
    if codes:
        ordered = zip(sorted(codes, key=lambda code: code.offset), borders, strict=False)
        scan.parts += (_code_part(code, at) for code, at in ordered)
        scan.parts.sort(key=lambda part: (part.start, part.end))
    return Message(text, tuple(scan.parts), tuple(scan.branches), faults)


def _code_part(code: Code, at: int) -> Part:
    """Angular and others hold each half of `<b>...</b>` as a code that stands alone."""
    kind, name = code.kind, f"#{code.id}"
    if kind == "alone" and (tag := tag_in_code(code)) and tag.kind in ("open", "close"):
        kind, name = tag.kind, f"#{tag.name}"
    return Part(kind, at, at, "code", name, code=code)


def tag_in_code(code: Code) -> Part | None:
    """The tag that is all of a code's native markup."""
    parts = parse_message(code.native).parts if code.native.startswith("<") else ()
    return parts[0] if parts and parts[0].end == len(code.native) else None


def _read_inner_arguments(scan: Scan) -> None:
    """Those of the last tag, as in `<a href="%(url)s">`. The program fills them like any other."""
    tag = scan.parts[-1]
    if tag.family == "phrase" or not _SIGN_OF_VALUE.search(scan.text, tag.start, tag.end):
        return
    count, limit, unclosed = len(scan.parts), scan.limit, len(scan.open_braces)
    scan.position, scan.limit, scan.is_in_tag = tag.start, tag.end, True
    while sign := _SIGN_OF_VALUE.search(scan.text, scan.position, tag.end):
        if not _READERS[sign[0]](scan, sign.start()):
            scan.position = sign.end()
    arguments = tuple(argument for part in scan.parts[count:] for argument in part.arguments)
    scan.parts[count - 1 :] = [tag._replace(arguments=arguments)]
    del scan.open_braces[unclosed:]
    scan.position, scan.limit, scan.is_in_tag = tag.end, limit, False


def _faults(scan: Scan) -> Iterator[Fault]:
    yield from scan.faults
    arguments = [argument for part in scan.parts for argument in part.arguments]
    if scan.doubts:
        used = scan.syntax.used.union(argument.family for argument in arguments)
        yield from (doubt for doubt in scan.doubts if doubt.family in used)
    if len(arguments) > 1 and scan.syntax.printf not in ("java-printf", "php", "perl"):
        yield from _mixtures(arguments, scan.syntax)


def _mixtures(arguments: list[Argument], syntax: Syntax) -> Iterator[Fault]:
    """Most formatters take their values either by order or else by number or name."""
    by_order = {argument.family for argument in arguments if argument.is_by_order}
    for argument in arguments:
        is_mapped = syntax.printf == "python" and argument.family == "printf"
        is_explicit = not argument.is_by_order and (argument.name.isdigit() or is_mapped)
        if is_explicit and argument.family in by_order:
            cause = "some placeholders have a number or a name, and others have none"
            yield Fault(argument.family, cause, argument.span)
            return
