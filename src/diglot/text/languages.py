"""Language tags as files write them: in any case, with "-" or "_", with or without a region."""

import re
from collections.abc import Iterable
from functools import cache

_TAG = re.compile(r"[a-z]{2}(?:-(?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}")
_LONG_CODE = re.compile(r"([a-z]{3})-([a-z]{4})")  # as in FLORES; "cat" or "run" alone is a word
_OWN_NAMES = {
    "ar": "العربية", "cs": "čeština", "da": "dansk", "de": "deutsch", "el": "ελληνικά",
    "es": "español", "fi": "suomi", "fr": "français", "he": "עברית", "hu": "magyar",
    "it": "italiano", "ja": "日本語", "ko": "한국어", "nb": "norsk", "nl": "nederlands",
    "pl": "polski", "pt": "português", "ro": "română", "ru": "русский", "sv": "svenska",
    "th": "ไทย", "tr": "türkçe", "uk": "українська", "vi": "tiếng việt", "zh": "中文",
    "zh-hans": "简体中文", "zh-hant": "繁體中文",
}  # fmt: skip


def normal_tag(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def primary_language(tag: str) -> str:
    return re.split("[-@.]", normal_tag(tag))[0]


def written_language(tag: str) -> str:
    """The primary language, but for Chinese, whose two scripts are no mere regions."""
    language, *parts = normal_tag(tag).split("-")
    is_traditional = "hans" not in parts and {"hant", "tw", "hk", "mo"} & set(parts)
    return "zh-hant" if language == "zh" and is_traditional else primary_language(tag)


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
    if long := _LONG_CODE.fullmatch(tag):
        from babel.core import get_global

        code = get_global("language_aliases").get(long[1], "")
        return (f"zh-{long[2]}" if code == "zh" else code) if len(code) == 2 else None
    return _codes_by_name().get(re.sub(r"\s*\(.*\)$", "", tag))


@cache
def _codes_by_name() -> dict[str, str]:
    from babel import Locale

    english = {normal_tag(code): name for code, name in Locale("en").languages.items()}
    named = (*english.items(), *_OWN_NAMES.items())
    return {name.lower(): code for code, name in named if _TAG.fullmatch(code)}
