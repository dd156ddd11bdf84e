"""What begins with "%": printf in its dialects, Qt's numbers, names, dates, and plain per cent."""

import re
from string import ascii_letters
from typing import NamedTuple

from diglot.text.messages.message import Argument, Fault, Part
from diglot.text.messages.scan import Scan


def _conversion(name: str, flags: str, size: str) -> re.Pattern[str]:
    return re.compile(
        rf"""% (?: (?P<number>[1-9][0-9]{{0,2}})\$ | \((?P<name>{name})\)
                 | <(?P<ruby>(?!PRI)\w{{1,80}})> )?
        (?P<flags>{flags}) (?P<width>\*(?:[0-9]{{1,3}}\$)?|[0-9]{{1,4}})?
        (?:\.(?P<precision>\*(?:[0-9]{{1,3}}\$)?|[0-9]{{0,4}}))?
        (?: \#@(?P<apple>\w{{1,80}})@ | <(?P<macro>PRI[diouxX]\w{{1,8}})>
          | (?P<size>{size})? (?P<letter>[A-Za-z@]) )""",
        re.VERBOSE,
    )


class _Dialect(NamedTuple):
    pattern: re.Pattern[str]
    letters: str = ascii_letters + "@"
    has_names: bool = True
    has_numbers: bool = True


# With no declaration, a space is no flag: "50% off" would be an octal number.
_LOOSE = _conversion(
    r"[\w.-]{1,80}",
    r"(?:q(?=[-+\#A-Za-z])|[-+0]|\#(?!@)|(?:I|(?<![a-z]%)')(?=[0-9.]{0,6}[lhz]{0,2}[diuf])|,(?=[0-9]{0,3}[d.]|f)){0,5}",
    r"(?:hh|ll|[hlLjztw])(?=[diouxXfegs])|t(?=[A-Z])",
)
_C = _conversion("[^()]{1,200}", r"(?:[-+0\ 'I]|\#(?!@)){0,9}", "hh|ll|[hlLqjzZt]")
_PYTHON = _conversion("[^()]{1,200}", r"[-+0\ \#]{0,9}", "[hlL]")
_C_LETTERS = "diouxXeEfFgGaAcCsSpnm"
_DIALECTS = {
    "c": _Dialect(_C, _C_LETTERS, has_names=False),
    "objc": _Dialect(_C, _C_LETTERS + "@DU", has_names=False),
    "python": _Dialect(_PYTHON, "diouxXeEfFgGcrsa", has_numbers=False),
    "javascript": _Dialect(_C, "bdoxXfcsj"),
    "php": _Dialect(_C, "bcdeEfFgGosuxX", has_names=False),
}
_ANY_DIALECT = _Dialect(_LOOSE)
_C_TYPES = {
    **dict.fromkeys("di", "d"),
    **dict.fromkeys("ouxX", "u"),
    **dict.fromkeys("eEfFgGaA", "f"),
}
_PYTHON_TYPES = {**_C_TYPES, **dict.fromkeys("ouxX", "d"), **dict.fromkeys("ra", "s")}

# With GCC's quotation marks
_NO_VALUE = re.compile(r"%(?:[%<>]|(?<=[a-z]%)'|'(?![0-9.]{0,6}[lhz]{0,2}[diuf]))")
_IN_ADDRESS = re.compile(r"(?<=[A-Za-z0-9/])%(?:[2-9][0-9A-F]|[A-F][0-9]|[A-F]{2}(?![A-Z]))")
_SUFFIX = re.compile(r"(?<=\d)%(?:-[^\W\d]|[A-Za-z][a-z])|%-[A-Za-z][^\W\d_]")  # 5%ige, %-encoding

_DATE_PART = re.compile(r"%[-_0^]?[EO]?[A-Za-z]")
_SIGN_OF_DATE = re.compile(
    r"""% (?: [-_0]?[Yy](?![A-Za-z]) | [-_0]?[HIlkM][:.]%[MS] | [aAbB],?\ %[-_0]?[debB]\b
            | [-_0]?[de]\.?\ %[bB]\b | -?m[/.-]%-?d | -?d[/.-]%-?m\b | (?<=\A%)[ABbHIM]\Z )""",
    re.VERBOSE,
)

_QT = re.compile(r"%L?(?:(?P<number>[0-9]{1,2})(?![0-9$]|\.[0-9]+f)|n(?![a-z]))")
_SIGN_OF_QT = re.compile(r"%L?1(?![0-9$]|\.[0-9]+f)")  # printf has no use for a width of 1
_TENTH = re.compile(r"%L?9(?![0-9])")
_PRINTF_WIDTH = re.compile(r"%[0-9]+(?:[lhz]{0,2}[diouxX]|[sfcp])(?![a-z]{2})")

_ENCLOSED_NAME = re.compile(
    r"%(?!(?:[lhzqw]{1,2}[A-Za-z])%)([A-Za-z_][A-Za-z0-9_.-]{0,78}[A-Za-z0-9_])%"
)
_GOES_ON = re.compile(r"[A-Za-z0-9(]|[-+#]?\.?[0-9*]|%(?![A-Za-z_]{2})")  # as in "%dx%d"
_OPEN_NAME = re.compile(
    r"%(?:\{([\w.-]{1,80})\}|([A-Z][A-Z0-9_]{2,80}+)"
    r"|(?![sd]|[lhzq]{1,2}[dux]|q|l[sf])([a-z][a-z_]{3,80}+))"  # "%sfile" and "%ldms" are printf
)


# Nine in ten conversions are as plain as this, and need none of the other tests.
_PLAIN = re.compile(r"(?<![0-9])%(?:[sdiu]|q[+#]?[A-Za-z](?<![hlLjztwI]))(?![\w%-]|\.\w)")


def read_percent(scan: Scan, at: int) -> bool:
    syntax = scan.syntax
    is_inferred = not (syntax.printf or syntax.ruled_out or scan.uses("strftime", _SIGN_OF_DATE))
    if is_inferred and (plain := scan.match(_PLAIN, at)):
        letter, span = plain[0][-1], plain.span()
        argument = _argument(scan, None, _C_TYPES.get(letter, letter), span)
        return scan.add(Part("placeholder", *span, "printf", "", (argument,)))
    if syntax.printf:
        is_read = _read_declared(scan, at)
    else:
        is_read = _read_other(scan, at) or _read_inferred(scan, at)
    if not is_read:
        cause = 'a "%" begins no placeholder; write "%%" for the sign itself'
        scan.doubts.append(Fault("printf", cause, (at, at + 1)))
    return is_read


def _read_declared(scan: Scan, at: int) -> bool:
    dialect = _DIALECTS.get(scan.syntax.printf, _ANY_DIALECT)
    found = scan.match(dialect.pattern, at)
    if (
        found
        and (found["letter"] or "d") in dialect.letters
        and (dialect.has_names or not (found["name"] or found["ruby"]))
        and (dialect.has_numbers or not found["number"])
    ):
        return _add_conversion(scan, found)
    if scan.text.startswith("%%", at, scan.limit) or (
        dialect is _ANY_DIALECT and scan.match(_NO_VALUE, at)
    ):
        return scan.add(Part("escape", at, at + 2, "printf"))
    if dialect is _ANY_DIALECT and (found := scan.match(_OPEN_NAME, at)) and found[1]:
        return scan.add_placeholder("percent name", found[1], found.span())
    return "qt" in scan.syntax.used and _read_qt(scan, at)


def _read_other(scan: Scan, at: int) -> bool:
    """The families that look like printf."""
    if scan.uses("strftime", _SIGN_OF_DATE) and (found := scan.match(_DATE_PART, at)):
        return scan.add(Part("placeholder", *found.span(), "strftime"))
    if (found := scan.match(_ENCLOSED_NAME, at)) and (
        found[1].isupper()
        or "percent name" in scan.syntax.used
        or not scan.match(_GOES_ON, found.end())
    ):
        # In "%PRODUCTNAME%VERSION", the second sign begins the next name.
        is_run = found[1].isupper() and scan.text[found.end() : found.end() + 3].isupper()
        end = found.end() - (is_run and bool(scan.match(_OPEN_NAME, found.end() - 1)))
        return not scan.match(_IN_ADDRESS, at) and scan.add_placeholder(
            "percent name", found[1], (at, end)
        )
    if scan.match(_IN_ADDRESS, at) and not scan.uses("qt", _SIGN_OF_QT):
        return False
    is_printf = scan.syntax.is_translation and "printf" in scan.syntax.used
    if (found := scan.match(_OPEN_NAME, at)) and not scan.match(_SUFFIX, at):
        is_word_after_printf = found[3] and is_printf and "percent name" not in scan.syntax.used
        if not is_word_after_printf:
            return scan.add_placeholder("percent name", found[found.lastindex or 0], found.span())
    return _read_qt(scan, at)


def _read_qt(scan: Scan, at: int) -> bool:
    if not (found := scan.match(_QT, at)) or "qt" in scan.syntax.ruled_out:
        return False
    number, end = found["number"] or "n", found.end()
    if len(number) == 2:  # "%50" is Turkish for 50%, and "%02d" is printf
        if number[0] == "0" or not (scan.found(_TENTH) and scan.uses("qt", _SIGN_OF_QT)):
            return False
    elif number != "n" and not scan.uses("qt", _SIGN_OF_QT) and _is_other(scan, at):
        return False
    return scan.add_placeholder("qt", number, (at, end))


def _is_other(scan: Scan, at: int) -> bool:
    """Than Qt's: Turkish for a percentage of the source, or printf with a width."""
    return scan.syntax.has_share or bool(scan.match(_PRINTF_WIDTH, at))


def _read_inferred(scan: Scan, at: int) -> bool:
    if "printf" in scan.syntax.ruled_out or scan.match(_IN_ADDRESS, at) or scan.match(_SUFFIX, at):
        return False
    if (found := scan.match(_LOOSE, at)) and (found["precision"] != "" or "$" in found[0]):
        return _add_conversion(scan, found)
    return bool(scan.match(_NO_VALUE, at)) and scan.add(Part("escape", at, at + 2, "printf"))


def _add_conversion(scan: Scan, found: re.Match[str]) -> bool:
    span, arguments = found.span(), []
    for measure in (found["width"], found["precision"]):
        if measure and measure[0] == "*":
            arguments.append(_argument(scan, measure[1:-1], "d", span))
    name = found["number"] or found["name"] or found["ruby"] or found["apple"]
    # %m is the text of errno, and Java's %n a line break. Neither takes an argument's place.
    is_constant = found[0] == "%n" and scan.syntax.printf != "c"
    if is_constant or (found["letter"] == "m" and not found["size"] and not found["name"]):
        name = found["letter"]
    arguments.append(_argument(scan, name, _type(scan, found), span))
    return scan.add(Part("placeholder", *span, "printf", "", tuple(arguments)))


def _argument(scan: Scan, name: str | None, type: str, span: tuple[int, int]) -> Argument:
    if name:
        return Argument("printf", name, type, span)
    return Argument("printf", scan.next_by_order("printf", first=1), type, span, is_by_order=True)


def _type(scan: Scan, found: re.Match[str]) -> str:
    if found["apple"]:
        return f"@{found['apple']}@"
    if macro := found["macro"]:
        return _C_TYPES[macro[3]] + macro[4:]
    letter, size = found["letter"], found["size"] or ""
    if found["name"] or found["ruby"] or scan.syntax.printf in ("python", "javascript"):
        return _PYTHON_TYPES.get(letter, letter)
    type = _C_TYPES.get(letter, letter)
    return type if (size, type) == ("l", "f") else size + type
