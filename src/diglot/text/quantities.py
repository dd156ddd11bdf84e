"""Numbers in prose, whatever their separators and their script, with what stands around them."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from diglot.text.languages import locale_of
from diglot.text.messages.message import Message, Span

_NUMBER = re.compile(r"\d+(?:[.,'’٫٬]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_THOUSANDS = re.compile(r"\D(?=\d{3}(?!\d))")
_NUMERONYM = re.compile("[il]1[08]n|a11y", re.IGNORECASE)
_NEAR = 30  # characters on either side in which a unit or a scale is looked for

# By dimension. The spellings of one unit are joined by "/".
_UNITS = {
    "data": "kb/kib/ko/kio/кб/киб mb/mib/mo/mio/мб/миб gb/gib/go/gio/гб/гиб tb/tib/тб/тиб",
    "length": "mm/мм cm/см m/м km/км mi/miles ft/feet",
    "mass": "µg/μg/mcg/мкг mg/мг g/г kg/кг lb/lbs oz",
    "volume": "ml/мл cl dl l/л",
    "time": "ns/нс µs/μs/мкс ms/мс s/sec min/мин h/hr",
    "temperature": "°c/℃/°с °f/℉",
    "frequency": "hz/гц khz/кгц mhz/мгц ghz/ггц",
    "power": "w/вт kw/квт",
    "voltage": "v mv kv",
    "screen": "px pt",
    "money": "$/usd/dollar/dollars €/eur/euro/euros/евро £/gbp ¥/￥/jpy/cny/円 ₽/руб ₹/inr chf",
}
_UNIT_OF = {
    spelling: (dimension, unit)
    for dimension, units in _UNITS.items()
    for unit in units.split()
    for spelling in unit.split("/")
}
_UNIT_AFTER = re.compile(r"[ \u00a0\u202f-]?([$€£¥￥₽₹℃℉円]|°?[A-Za-zµμА-я]++(?![À-ɏ'’]))")
_CURRENCY_BEFORE = re.compile(r"([$€£¥￥₽₹]|\b[A-Z]{3})[ \u00a0\u202f]?\Z")

_MYRIADS = {"百": 2, "千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "兆": 12}
_MYRIADS |= {"백": 2, "천": 3, "만": 4, "억": 8, "조": 12}
_MYRIAD = re.compile(f" ?([{''.join(_MYRIADS)}]+)")
_ENGLISH_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SHORT_SCALE = re.compile(r"(?:[kKmM]|bn)\b")
SCALED = re.compile(rf"\d\s?(?:[{''.join(_MYRIADS)}]|{'|'.join(_ENGLISH_SCALES)})", re.IGNORECASE)


class Number(NamedTuple):
    text: str
    key: str  # equal for 1,500.5 and 1 500,5
    span: Span
    before: str
    after: str

    @property
    def unit(self) -> tuple[str, str] | None:
        """Its dimension, and what it has in common with the unit's other spellings."""
        found = _CURRENCY_BEFORE.search(self.before), _UNIT_AFTER.match(self.after)
        return next(filter(None, (_UNIT_OF.get(one[1].lower()) for one in found if one)), None)


class Amount(NamedTuple):
    """A value such as "2.5 million" or "1億2000万"."""

    value: Decimal
    is_scaled: bool
    numbers: tuple[Number, ...]
    span: Span


def digit_runs(text: str) -> list[str]:
    """In ASCII, without leading zeros."""
    return [_in_ascii(run).lstrip("0") for run in re.findall(r"\d+", text)]


def _in_ascii(digits: str) -> str:
    return digits if digits.isascii() else "".join(map(str, map(unicodedata.decimal, digits)))


@lru_cache(maxsize=1 << 12)
def _key(number: str) -> str:
    return ".".join(digit_runs(_THOUSANDS.sub("", number)))


def numbers_in(message: Message) -> list[Number]:
    text = message.text
    return [
        Number(
            found[0],
            _key(found[0]),
            (start, end),
            text[max(start - _NEAR, 0) : start],
            text[end : end + _NEAR],
        )
        for span in message.prose
        for found in _NUMBER.finditer(text, *span)
        for start, end in [found.span()]
        if not (start and _NUMERONYM.match(text, start - 1))
    ]


def amounts(numbers: list[Number], language: str | None) -> list[Amount]:
    found: list[Amount] = []
    for amount in _single_amounts(numbers, language):
        last = found[-1] if found else None
        if last and last.is_scaled and last.span[1] == amount.span[0]:
            parts, span = last.numbers + amount.numbers, (last.span[0], amount.span[1])
            found[-1] = Amount(last.value + amount.value, True, parts, span)
        else:
            found.append(amount)
    return found


def _single_amounts(numbers: list[Number], language: str | None) -> Iterator[Amount]:
    for number in numbers:
        runs = re.findall(r"\d+", _THOUSANDS.sub("", number.text))
        if len(runs) <= 2 and len(number.text) < _NEAR:
            power, length = _scale(number.after, language)
            value = Decimal(".".join(map(_in_ascii, runs))).scaleb(power)
            yield Amount(value, power > 0, (number,), (number.span[0], number.span[1] + length))


def _scale(after: str, language: str | None) -> tuple[int, int]:
    """The power of ten that a text starts with, and how many characters say it."""
    if found := _MYRIAD.match(after):
        return sum(_MYRIADS[sign] for sign in found[1]), found.end()
    if found := _SHORT_SCALE.match(after):
        return {"k": 3, "m": 6, "bn": 9}[found[0].lower()], found.end()
    pattern, powers = _scale_words(language)
    found = pattern.match(after)
    return (powers.get(" ".join(found[1].lower().split()), 0), found.end()) if found else (0, 0)


@cache
def _scale_words(language: str | None) -> tuple[re.Pattern[str], dict[str, int]]:
    """From CLDR's compact numbers. A German "Billion" is a thousand English ones."""
    powers = {}
    if locale := locale_of(language):
        for by_plural in (locale.compact_decimal_formats[style] for style in ("short", "long")):
            for size, form in (one for forms in by_plural.values() for one in forms.items()):
                word = " ".join(re.sub("[0'.]", "", form.pattern).lower().split())
                if len(word) > 1 and "0" in form.pattern:
                    powers[word] = len(size) - form.pattern.count("0")
    powers = powers or _ENGLISH_SCALES
    words = (r"\s".join(map(re.escape, word.split())) for word in sorted(powers, key=len)[::-1])
    return re.compile(rf"\s?({'|'.join(words)})(?:(?<=\w{{7}})\w*|\b)", re.IGNORECASE), powers
