"""What a translation must carry over as it is: placeholders, tags and numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from diglot.audit.reasons import Doubts, Reason, Span, quoted
from diglot.corpus.codes import unmatched_codes
from diglot.corpus.pairs import Code, Pair
from diglot.text.tokenizer import find_placeholders

_MAY_HAVE_LITERALS = re.compile(r"[\d%${<]")
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_THOUSANDS = re.compile(r"\D(?=\d{3}(?!\d))")
_TAG_NAME = re.compile(r"</?([\w:.-]+)")
_LONE_TAGS = {"br", "hr", "img", "li", "p"}
# The order of arguments, their widths and GCC's "q" for quoting are the translator's choice.
_FORMATTING = re.compile(r"^%(?:\d+\$)?q?[-+#0]*\d*(?:\.\d+)?q?(?=[A-Za-z@])")
_SHELL_BRACES = re.compile(r"^\$\{([A-Z_]+)\}$")  # ${HOME} is $HOME
_DATE_PART = re.compile(r"%[-_0]?[YyBbHIM]")
_PRINTF = re.compile(r"%q?[-+#0]*\d*(?:\.\d+)?[hlz]*[dfisux]")
_SINGULAR = re.compile(r"^an? |\bon(?:c?e)\b|\bthe last\b", re.IGNORECASE)
_COUNT_OF_ONE = re.compile(r"%[diu](?: [a-z]*[a-rt-z]){2,3}")  # "%d file found", with no plural
_WORD_IN_BRACES = re.compile(r"\W*\{[^\W\d_]+\}\W*")
_MYRIADS = re.compile(r"\d\s?[千万萬億亿兆천만억]")
_SPELT_OUT = {"", *map(str, range(1, 13))}  # often written as words


class _Literal(NamedTuple):
    key: str  # equal in a faithful translation
    text: str
    span: Span


def literal_doubts(pairs: Sequence[Pair]) -> Doubts:
    for index, pair in enumerate(pairs):
        if not (pair.source.strip() and pair.target.strip()):
            continue
        if pair.source_codes or pair.target_codes:
            lost, new = (list(map(_code_literal, codes)) for codes in unmatched_codes(pair))
            if lost or new:
                yield index, _reason("tags", 0.7, lost, new)
        if _MAY_HAVE_LITERALS.search(pair.source) or _MAY_HAVE_LITERALS.search(pair.target):
            source, target = _literals(pair.source, pair), _literals(pair.target, pair)
            for kind, ours in source.items():
                lost, new = _without(ours, target[kind]), _without(target[kind], ours)
                if lost or new:
                    reason = _JUDGES[kind](pair, lost, new)
                else:
                    reason = _disorder(kind, ours, target[kind])
                if reason:
                    yield index, reason


def _disorder(kind: str, source: list[_Literal], target: list[_Literal]) -> Reason | None:
    """Both sides have the same literals, and their order may still break the program."""
    if len(source) < 2 or kind == "numbers":
        return None
    if kind == "tags":
        message = "the target's tags are not nested"
        is_broken = _is_nested(source) and not _is_nested(target)
    else:
        message = "placeholders of different types change places, and are not numbered"
        ours, theirs = (
            [one.key for one in side if _PRINTF.fullmatch(one.text)] for side in (source, target)
        )
        is_broken = ours != theirs and sorted(ours) == sorted(theirs)
    if not is_broken:
        return None
    return Reason(
        kind, message, 0.7, *(tuple(one.span for one in side) for side in (source, target))
    )


def _is_nested(tags: list[_Literal]) -> bool:
    closed, open_ = {tag.key[2:] for tag in tags if tag.key[1] == "/"}, []
    for tag in tags:
        if tag.key[1:] in closed:
            open_.append(tag.key[1:])
        elif tag.key[1] == "/" and (not open_ or open_.pop() != tag.key[2:]):
            return False
    return True


def _literals(text: str, pair: Pair) -> dict[str, list[_Literal]]:
    found: dict[str, list[_Literal]] = {kind: [] for kind in _JUDGES}
    end = 0
    for match in [*find_placeholders(text), None]:
        for number in _NUMBER.finditer(text, end, match.start() if match else len(text)):
            key = ".".join(_digit_runs(_THOUSANDS.sub("", number[0])))
            found["numbers"].append(_Literal(key, number[0], number.span()))
        if match is None:
            break
        end, literal = match.end(), match[0]
        if tag := _TAG_NAME.match(literal):
            if _is_markup(literal, tag[1], pair):
                found["tags"].append(_Literal(tag[0].lower(), literal, match.span()))
        elif literal != "%%" and literal[0] != "&":
            key = _FORMATTING.sub("%", literal).replace(" ", "").replace("%i", "%d")
            key = _SHELL_BRACES.sub(r"$\1", key)
            found["placeholders"].append(_Literal(key, literal, match.span()))
    return found


def _is_markup(tag: str, name: str, pair: Pair) -> bool:
    """As against "<file>" in a usage line, which may be translated."""
    is_closed = any(f"</{name}>" in text for text in (pair.source, pair.target))
    return tag != f"<{name}>" or name.lower() in _LONE_TAGS or is_closed


def _without(literals: list[_Literal], others: list[_Literal]) -> list[_Literal]:
    spare = Counter(other.key for other in others)
    left = []
    for literal in literals:
        spare[literal.key] -= 1
        if spare[literal.key] < 0:
            left.append(literal)
    return left


def _code_literal(code: Code) -> _Literal:
    name = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}[code.kind].format(code.id)
    return _Literal(name, code.native or name, (code.offset, code.offset))


def _judge_tags(pair: Pair, lost: list[_Literal], new: list[_Literal]) -> Reason | None:
    return _reason("tags", 0.7 if lost else 0.55, lost, new)


def _judge_placeholders(pair: Pair, lost: list[_Literal], new: list[_Literal]) -> Reason | None:
    if len(_DATE_PART.findall(pair.source)) > 1 or _DATE_PART.fullmatch(pair.source[:2]):
        return None  # a date format, whose parts differ by locale
    if not lost and len(new) == 1 and _SINGULAR.search(pair.source):
        return None  # a language with one plural form needs the count where English says "one"
    if not new and _COUNT_OF_ONE.fullmatch(pair.source):
        return None  # the singular of a plural message, which may say "one"
    if all(map(_WORD_IN_BRACES.fullmatch, (pair.source, pair.target))):
        return None  # a placeholder alone would not be sent for translation
    if not lost:  # no program names its placeholders in the target's script
        new = [one for one in new if one.text.isascii()]
    lost, new = (
        [one for one in literals if not _is_said(one, own, other)]
        for literals, own, other in (
            (lost, pair.source, pair.target),
            (new, pair.target, pair.source),
        )
    )
    return _reason("placeholders", 0.8, lost, new) if lost or new else None


def _is_said(placeholder: _Literal, own: str, other: str) -> bool:
    """One with a name or a position may stand more often on one side than on the other."""
    if "$" in placeholder.text[1:-1]:
        return own.count(placeholder.text) > 1 and placeholder.key[-1] in other
    return len(placeholder.key) > 4 and placeholder.text in other


def _judge_numbers(pair: Pair, lost: list[_Literal], new: list[_Literal]) -> Reason | None:
    # "1,2" may be a list in one text and "1; 2" in the other, and a number may be said twice.
    source, target = (set(_digit_runs(text)) for text in (pair.source, pair.target))
    lost, new = (
        [number for number in numbers if not runs.issuperset(_digit_runs(number.text))]
        for numbers, runs in ((lost, target), (new, source))
    )
    if _MYRIADS.search(pair.source) or _MYRIADS.search(pair.target):  # 2 billion is 20億
        lost, new = (
            [one for one in numbers if _significant(one) not in map(_significant, others)]
            for numbers, others in ((lost, new), (new, lost))
        )
    if lost and len(lost) == len(new):
        return _reason("numbers", 0.7, lost, new)
    if any(number.key not in _SPELT_OUT for number in lost + new):
        return _reason("numbers", 0.55 if lost else 0.15, lost, new)
    return None


def _significant(number: _Literal) -> str:
    return number.key.replace(".", "").strip("0")


def _digit_runs(text: str) -> list[str]:
    """In ASCII, without leading zeros."""
    runs = re.findall(r"\d+", text)
    return ["".join(str(unicodedata.decimal(c)) for c in run).lstrip("0") for run in runs]


def _reason(kind: str, risk: float, lost: list[_Literal], new: list[_Literal]) -> Reason:
    notes = [
        f"only the {side} has {quoted(literal.text for literal in literals)}"
        for side, literals in (("source", lost), ("target", new))
        if literals
    ]
    source, target = (tuple(literal.span for literal in side) for side in (lost, new))
    return Reason(kind, "; ".join(notes), risk, source, target)


_JUDGES = {"placeholders": _judge_placeholders, "tags": _judge_tags, "numbers": _judge_numbers}
