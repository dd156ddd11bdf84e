"""The inline markup of Markdown and reST. An opening counts only if its closing is found too."""

import re

from diglot.text.messages.message import Family, Part
from diglot.text.messages.scan import Scan

# Each inner repeat stops at the next sign of its kind, so matching takes linear time.
_STRONG = re.compile(
    r"(?<![A-Za-z0-9*/])(?P<open>\*{2,3})(?=[^\s*/])(?:[^*]|\*(?!\*))*+(?<=\S)(?P<close>(?P=open))"
)
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*])(?P<open>\*)(?=[^\s*])[^*]++(?<=\S)(?P<close>\*)")
_CODE_SPAN = re.compile(r"(?<!`)(?P<open>`)[^`\n]++(?P<close>`)")
_LINK = re.compile(  # "a[i](x)" has no address in it
    r"""(?P<open>!?\[) [^\[\]]*+ (?P<close>\]\( (?=[^()\s]*?[/.:\#{%$])
        (?P<address>(?:[^()\s]|\([^()\s]*+\))++) (?:\s"[^"]{0,200}")? \))""",
    re.VERBOSE,
)
_SIGN_OF_MARKDOWN = re.compile(
    r"(?<![A-Za-z0-9*/])\*{2,3}[^\s*/](?:[^*]|\*(?!\*))*+(?<=\S)\*\*|\]\((?:https?:|/)"
)

ROLE = r"(?<![A-Za-z0-9:]:)[A-Za-z][\w:+-]{0,40}:`"  # after its first colon
_TITLE_AND_ADDRESS = r"[^`<]*+(?P<close>(?:<(?P<address>[^`<>]++)>)?`"
_ROLE = re.compile(rf"(?P<open>:{ROLE}){_TITLE_AND_ADDRESS})")
_REFERENCE = re.compile(
    rf"(?<![A-Za-z0-9`])(?P<open>`)(?=\S){_TITLE_AND_ADDRESS}__?)(?!'(?![a-z]))"
)
_LITERAL = re.compile(r"(?<!`)(?P<open>``)(?=[^\s`])[^`]++(?<=\S)(?P<close>``)")


def read_star(scan: Scan, at: int) -> bool:
    return _is_marked_up(scan) and (
        _read(scan, at, _STRONG, "markdown", "**") or _read(scan, at, _EMPHASIS, "markdown", "*")
    )


def read_link(scan: Scan, at: int) -> bool:
    return _read(scan, at, _LINK, "markdown", "[")


def read_role(scan: Scan, at: int) -> bool:
    return _read(scan, at, _ROLE, "rst", scan.text[at : scan.text.index("`", at)])


def read_backtick(scan: Scan, at: int) -> bool:
    return (
        _read(scan, at, _LITERAL, "rst", "``")
        or _read(scan, at, _REFERENCE, "rst", "`_")
        or (_is_marked_up(scan) and _read(scan, at, _CODE_SPAN, "markdown", "`"))
    )


def _is_marked_up(scan: Scan) -> bool:
    """Plain text has stars and backticks too, which a translator may turn into quotation marks."""
    return "rst" in scan.syntax.used or scan.uses("markdown", _SIGN_OF_MARKDOWN)


def _read(scan: Scan, at: int, pattern: re.Pattern[str], family: Family, name: str) -> bool:
    if not (found := scan.match(pattern, at)):
        return False
    address = found.groupdict().get("address")
    attributes = (("href", address),) if address else ()
    closing = Part("close", *found.span("close"), family, name, (), attributes)
    scan.closings[closing.start] = closing
    return scan.add(Part("open", *found.span("open"), family, name))
