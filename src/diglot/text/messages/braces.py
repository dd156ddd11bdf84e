"""What begins with "{": the fields of Python, .NET, Java and ICU, i18next, and Fluent."""

import re

from diglot.text.messages import choices
from diglot.text.messages.message import Argument, Fault, Part
from diglot.text.messages.scan import Scan

_DOUBLING = ("python-brace", "csharp", "rust", "c++")  # "{{" is a brace in these
_NEEDING_NAMES = ("csharp", "java", "icu", "arb", "fluent")

_FIELD = re.compile(
    r"""\{ (?P<name>(?:\w[\w.\[\]-]{0,80}+)?) (?:![rsa])? (?:,\s?-?[0-9]{1,4})?
        (?P<format>:(?:[^{}\n]|\{\w{0,80}\}){0,60}+)? \}""",
    re.VERBOSE,
)
_INNER_FIELD = re.compile(r"\{(\w*)\}")
_TYPED_FIELD = re.compile(
    r"""\{ \s{0,20} (?P<name>\w[\w.-]{0,80}+) \s{0,20}
        (?:,\s{0,20} (?:number|date|time|spellout|ordinal|duration|list) \s{0,20}
           (?:,[^{}]{0,80}+)? )? \}""",
    re.VERBOSE,
)
_FLUENT = re.compile(rf"\{{\s{{0,20}}(?:{choices.FLUENT_EXPRESSION})\s{{0,20}}\}}")
_FLUENT_LITERAL = re.compile(r'\{\s{0,20}"(?:[^"\\\n]|\\.){0,20}"\s{0,20}\}')
_MUSTACHE = re.compile(
    r"""\{\{ (?P<raw>\{)? [-&]? \s{0,20} (?P<name>[\w$#/][\w.$-]{0,80}+)
        (?:\s{0,20}[,|(][^{}]{0,200}+)? \s{0,20} \}\} (?(raw)\})
      | \{%\s{1,20} (?P<statement>\w{1,40}) [^{}%]{0,200}+ %\}""",
    re.VERBOSE,
)
_PHRASE_OPENING = re.compile(r"\{([0-9]{1,3}|[biu_^]{1,4})>")
_QUOTED = {
    "java": re.compile(r"''|'[^']*+'?"),
    "icu": re.compile(r"''|'[{}#|](?:[^']|'')*+'?"),
    "": re.compile(r"'[{}]'"),
}


def read_opening_brace(scan: Scan, at: int) -> bool:
    syntax = scan.syntax
    if syntax.braces in _DOUBLING and scan.text.startswith("{{", at, scan.limit):
        return scan.add(Part("escape", at, at + 2, "braces"))
    if (not syntax.braces or "mustache" in syntax.used) and (found := scan.match(_MUSTACHE, at)):
        name = found["name"] or f"%{found['statement']}"
        return scan.add_placeholder("mustache", name, found.span())
    if found := scan.match(_PHRASE_OPENING, at):
        return scan.add(Part("open", *found.span(), "phrase", found[1]))
    if "braces" in syntax.ruled_out:
        return False
    if _read_field(scan, at):
        return True
    if syntax.braces not in _DOUBLING:
        if choices.read_head(scan, at):
            return True
        if found := scan.match(_TYPED_FIELD, at) or scan.match(_FLUENT, at):
            name = choices.name_in(found)
            is_word = found[0] == f"{{ {name} }}" and name.isalpha()  # as in "type { or }"
            is_prose = is_word and syntax.used and "braces" not in syntax.used
            if _may_be_name(scan, name) and not is_prose:
                return scan.add_placeholder("braces", name, found.span())
        if found := scan.match(_FLUENT_LITERAL, at):
            return scan.add(Part("escape", *found.span(), "braces"))
    if syntax.braces:
        scan.faults.append(Fault("braces", 'a "{" begins no placeholder', (at, at + 1)))
    scan.open_braces.append(at)
    return False


def read_closing_brace(scan: Scan, at: int) -> bool:
    if scan.syntax.braces in _DOUBLING and scan.text.startswith("}}", at, scan.limit):
        return scan.add(Part("escape", at, at + 2, "braces"))
    if len(scan.open_braces) > (scan.choices[-1].outer_braces if scan.choices else 0):
        scan.open_braces.pop()
    elif scan.choices:
        return choices.read_end_of_branch(scan, at)
    else:
        scan.doubts.append(Fault("braces", 'a "}" closes nothing', (at, at + 1)))
    return False


def read_apostrophe(scan: Scan, at: int) -> bool:
    """Java and ICU quote with it, which is how "l'{name}" loses its placeholder."""
    found = scan.match(_QUOTED.get(scan.syntax.braces, _QUOTED[""]), at)
    return found is not None and scan.add(Part("escape", *found.span(), "braces"))


def finish(scan: Scan) -> None:
    scan.doubts += (Fault("braces", 'a "{" is not closed', (at, at + 1)) for at in scan.open_braces)


def _read_field(scan: Scan, at: int) -> bool:
    if not (found := scan.match(_FIELD, at)) or not _may_be_name(scan, found["name"]):
        return False
    name, format = found["name"], found["format"] or ""
    if not name and scan.syntax.braces in _NEEDING_NAMES:
        return False
    is_named = bool(name) and not name.isdigit()
    if is_named and " " in format and "%" not in format and not scan.syntax.braces:
        return False  # as in "{color: red}"
    arguments = tuple(
        Argument("braces", own or scan.next_by_order("braces", first=0), "", found.span(), not own)
        for own in (name, *_INNER_FIELD.findall(format))
    )
    return scan.add(Part("placeholder", *found.span(), "braces", "", arguments))


def _may_be_name(scan: Scan, name: str) -> bool:
    """No program names its values in the script of a translation, so "{フォルダー}" is text."""
    return name.isascii() or "braces" in scan.syntax.used or not scan.syntax.is_translation
