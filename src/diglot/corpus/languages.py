"""Language tags as files write them: in any case, with "-" or "_", with or without a region."""

import re
from collections.abc import Iterable
from functools import cache

_TAG = re.compile(r"[a-z]{2}(?:-(?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}")


def normal_tag(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def primary_language(tag: str) -> str:
    return re.split("[-@.]", normal_tag(tag))[0]


def best_matches(wanted: str, tags: Iterable[str]) -> list[str]:
    """The tags that equal the wanted one or, failing that, those of its primary language."""
    related = [tag for tag in tags if primary_language(tag) == primary_language(wanted)]
    return [tag for tag in related if normal_tag(tag) == normal_tag(wanted)] or related


def is_undetermined(tag: str | None) -> bool:
    return primary_language(tag or "") in ("", "und")


def language_named(heading: str) -> str | None:
    """The tag that a column heading such as "de_DE" or "German" stands for, if any."""
    tag = normal_tag(heading)
    if _TAG.fullmatch(tag):
        return tag if primary_language(tag) in _codes_by_name().values() else None
    return _codes_by_name().get(re.sub(r"\s*\(.*\)$", "", tag))


@cache
def _codes_by_name() -> dict[str, str]:
    from babel import Locale

    return {name.lower(): code for code, name in Locale("en").languages.items() if len(code) == 2}
