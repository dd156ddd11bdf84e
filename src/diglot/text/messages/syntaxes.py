"""The syntaxes that a file can declare, under the names of gettext's flags less "-format"."""

from functools import lru_cache
from typing import NamedTuple

from diglot.text.messages.message import Family

_PRINTF = (
    "c objc python java-printf javascript php perl ruby go awk lua tcl elisp librep d "
    "gcc-internal gfc-internal"
)
_BRACES = "python-brace csharp rust c++ java icu arb fluent"
_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(_PRINTF.split(), "printf"),
    **dict.fromkeys(_BRACES.split(), "braces"),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit"), "qt"),
    "percent-placeholders": "percent name",
    "i18next": "mustache",
    "sh": "dollar",
    "markdown": "markdown",
    "rst": "rst",
}


class Syntax(NamedTuple):
    """What is known of a message before it is read."""

    printf: str = ""  # the declared dialect, which is then held to strictly
    braces: str = ""
    used: frozenset[Family] = frozenset()  # as declared, or as found in the source
    ruled_out: frozenset[Family] = frozenset()
    source_tags: frozenset[str] = frozenset()
    has_share: bool = False  # the source gives a percentage
    is_translation: bool = False


@lru_cache(maxsize=256)
def declared_syntax(names: tuple[str, ...]) -> Syntax:
    """ "no-c" rules printf out, unless another dialect of it is named. Unknown names do nothing."""
    used = {_FAMILIES[name]: name for name in reversed(names) if name in _FAMILIES}
    denied = {_FAMILIES.get(name.removeprefix("no-")) for name in names}
    ruled_out = frozenset(family for family in denied if family and family not in used)
    return Syntax(used.get("printf", ""), used.get("braces", ""), frozenset(used), ruled_out)
