"""Text that is typed or followed, and so stays as it is: addresses and command-line options."""

import re
from collections.abc import Iterator

from diglot.audit.reasons import Reason
from diglot.audit.rules.rule import Literal, ParsedPair, difference_reason
from diglot.text.messages.message import Message

_CHANGED, _LOST, _DOUBTFUL = 0.7, 0.55, 0.2

_MAY_HAVE_ADDRESS = re.compile(
    r"[:@.](?:(?<=:)//|(?<=\w@)\w|(?<=\.)(?:com|org|net|edu|gov|io)\b|(?<=www\.))", re.ASCII
)
_ADDRESS = re.compile(
    r"""(?<![\w.+@/%-]) (?: (?:(?:https?|ftp)://|www\.) \w[\w.~:/?#@&=+-]*
        | [\w.+-]++ @ [\w-]++ (?:\.[\w-]++)+
        | (?:[\w-]++\.)+ (?:com|org|net|edu|gov|io) (?![\w-]|\.\w) )""",
    re.ASCII | re.VERBOSE,
)
_SAYS_SAMPLE = re.compile(
    r"\be\.?g\b|\b(?:example|such as|like|instance)(?![.@/]\w)\b|^\S+@\S+$"
    r"|\b(?:your?|user|name|e?mail|john|jane|someone|foo)[\w.]{0,12}@",
    re.IGNORECASE,
)
_OPTION = re.compile(r"(?<![A-Za-z0-9-])--[a-z][a-z0-9]++(?:-[a-z0-9]+)*+(?!--)")


def check_addresses(parsed: ParsedPair) -> Reason | None:
    """Translators often add their own address, so a new one alone is only noted."""
    pair = parsed.pair
    if not _MAY_HAVE_ADDRESS.search(f"{pair.source} {pair.target}"):
        return None
    ours, theirs = list(_addresses(parsed.source)), list(_addresses(parsed.target))
    # A domain may be the second half of a compound.
    lost = [a for a in ours if not _is_in(a, theirs) and f"-{a.key}" not in pair.target.lower()]
    new = [one for one in theirs if not any(_is_in(other, [one]) for other in ours)]
    if not (lost or new):
        return None
    if not lost or _SAYS_SAMPLE.search(pair.source) or _is_localised(new, pair.target_lang):
        return difference_reason("links", _DOUBTFUL, lost, new)
    return difference_reason("links", _CHANGED if new else _LOST, lost, new)


def _addresses(message: Message) -> Iterator[Literal]:
    """Those inside tags are for the rule on tags."""
    text = list(message.text)
    for part in message.parts:
        if part.attributes:
            text[part.start : part.end] = " " * (part.end - part.start)
    for found in _ADDRESS.finditer("".join(text)):
        address = found[0].rstrip(".:?-")
        host, _, path = re.sub(r"^\w+://", "", address).partition("/")
        key = f"{host.lower().removeprefix('www.')}/{path}".rstrip("/")
        yield Literal(key, address, (found.start(), found.start() + len(address)))


def _is_in(address: Literal, others: list[Literal]) -> bool:
    """An ending may be joined to it with a hyphen or a colon, as in Hungarian and Finnish."""
    starts = f"{address.key}-", f"{address.key}/-", f"{address.key}:"
    return any(one.key == address.key or str(one.key).startswith(starts) for one in others)


def _is_localised(addresses: list[Literal], language: str | None) -> bool:
    """As in de.wikipedia.org, /docs/de/ and ?hl=de."""
    code = (language or "").lower().split("-")[0]
    return bool(code) and any(code in re.split(r"[\W_]", one.text.lower()) for one in addresses)


def check_options(parsed: ParsedPair) -> Reason | None:
    source, target = parsed.pair.source, parsed.pair.target
    if "--" not in source:
        return None
    ours, theirs = _options(source), _options(target)
    # "--force-valitsin" is a compound, and "--colour" is no "--color".
    starts = {
        one.text.rsplit("-", cuts)[0] for one in theirs for cuts in range(one.text.count("-") - 1)
    }
    if not (lost := [one for one in ours if one.text not in starts]):
        return None
    known = {one.text for one in ours}
    new = [one for one in theirs if one.text not in known]
    return difference_reason("options", _CHANGED if new else _LOST, lost, new)


def _options(text: str) -> list[Literal]:
    return [Literal(found[0], found[0], found.span()) for found in _OPTION.finditer(text)]
