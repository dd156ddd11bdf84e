"""What begins with "$": shell and template variables, numbered ones, and i18next's nesting."""

import re

from diglot.text.messages.scan import Scan
from diglot.text.scripts import UNSPACED_LETTERS

# In Korean too, a particle may follow a name with no space.
_NAMED = re.compile(
    rf"""\$ (?: (t\([\w.:-]{{1,200}}) (?:,[^()]{{0,200}})? \)
              | \{{ ([\w.\[\]-]{{1,80}}) (?::[^{{}}\s]{{1,40}})? \}}
              | \( (\w{{1,80}}) \)
              | ([A-Za-z_][^\W{UNSPACED_LETTERS}\uac00-\ud7af]{{0,80}}+)
                (?:\$(?![A-Za-z]{{2}}))? )""",
    re.VERBOSE,
)
_NUMBERED = re.compile(r"\$([1-9])(?![0-9]|[.,][0-9]|\s?(?:[mb]illion|[mb]n\b|[kKMB]\b))")
_SIGN_OF_NUMBERS = re.compile(rf"(?=\$1){_NUMBERED.pattern}")  # "$5" alone is a price


def read_dollar(scan: Scan, at: int) -> bool:
    if found := scan.match(_NAMED, at):
        is_off = "dollar" in scan.syntax.ruled_out
        return not is_off and scan.add_placeholder(
            "dollar", found[found.lastindex or 0], found.span()
        )
    if (found := scan.match(_NUMBERED, at)) and scan.uses("dollar number", _SIGN_OF_NUMBERS):
        return scan.add_placeholder("dollar number", found[1], found.span())
    return False
