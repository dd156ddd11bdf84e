"""The plural categories of a language, from CLDR."""

from functools import cache

from diglot.text.languages import locale_of

CATEGORIES = "zero", "one", "two", "few", "many", "other"

_COUNTED = 1000  # French has a category for millions, which few programs give


@cache
def numbers_by_category(language: str | None, *, ordinal: bool = False) -> dict[str, list[int]]:
    """The whole numbers that choose each, in CLDR's order. Empty for an unknown language."""
    if not (locale := locale_of(language)):
        return {}
    rule = locale.ordinal_form if ordinal else locale.plural_form
    numbers: dict[str, list[int]] = {one: [] for one in CATEGORIES if one in {*rule.tags, "other"}}
    for number in range(_COUNTED):
        numbers[rule(number)].append(number)
    return numbers
