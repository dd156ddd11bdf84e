"""Numbers in the text, whatever their separators and their script."""

import re
import unicodedata

from diglot.audit.reasons import Reason
from diglot.audit.rules.rule import Literal, ParsedPair, difference_reason, differences
from diglot.text.messages.message import Message

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_THOUSANDS = re.compile(r"\D(?=\d{3}(?!\d))")
_MYRIADS = re.compile(r"\d\s?[千万萬億亿兆천만억]")
_SPELT_OUT = {"", *map(str, range(1, 13))}  # often written as words


def check_numbers(parsed: ParsedPair) -> Reason | None:
    pair = parsed.pair
    if not (_DIGIT.search(pair.source) or _DIGIT.search(pair.target)):
        return None
    ours, theirs = _numbers(parsed.source), _numbers(parsed.target)
    lost, new = differences(ours, theirs) if ours or theirs else ([], [])
    if not (lost or new):
        return None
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
        return difference_reason("numbers", 0.7, lost, new)
    if any(number.key not in _SPELT_OUT for number in lost + new):
        return difference_reason("numbers", 0.55 if lost else 0.15, lost, new)
    return None


def _significant(number: Literal) -> str:
    return str(number.key).replace(".", "").strip("0")


def _digit_runs(text: str) -> list[str]:
    """In ASCII, without leading zeros."""
    runs = re.findall(r"\d+", text)
    return ["".join(str(unicodedata.decimal(c)) for c in run).lstrip("0") for run in runs]


def _numbers(message: Message) -> list[Literal]:
    return [
        Literal(".".join(_digit_runs(_THOUSANDS.sub("", number[0]))), number[0], number.span())
        for span in message.prose
        for number in _NUMBER.finditer(message.text, *span)
    ]
