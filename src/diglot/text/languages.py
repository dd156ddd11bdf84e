"""Language tags as files write them: in any case, with "-" or "_", a region, or gettext's "@"."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from babel import Locale

EXACT, SAME_SCRIPT, MAYBE_SAME_SCRIPT, OTHER = 3, 2, 1, 0  # how close two tags are

_SUBTAGS = re.compile(
    r"([a-z]*)(?:-([a-z]{4})\b)?(?:-([a-z]{2}|[0-9]{3})\b)?([^.@]*)(?:\.[^@]*)?(?:@(.*))?",
    re.DOTALL,
)
_WHOLE_TAG = re.compile(r"[a-z]{2,3}(?:-(?:[a-z]{2}|[a-z]{4}|[0-9]{3})){0,2}(?:@[a-z]+)?")


class _Subtags(NamedTuple):
    language: str
    script: str
    region: str
    rest: str


def normal_tag(tag: str) -> str:
    """For comparing: "sr_RS@latin" is "sr-latn-rs"."""
    return standard_tag(tag).lower()


@lru_cache(maxsize=4096)
def standard_tag(tag: str) -> str:
    """As BCP 47 writes it: "sr_RS@latin" is "sr-Latn-RS"."""
    language, script, region, rest = _subtags(tag)
    return "-".join(filter(None, (language, script, region))) + rest


@lru_cache(maxsize=4096)
def primary_language(tag: str) -> str:
    """ "pt" for "PT_br", and "he" for "iw" and "heb"."""
    language = _subtags(tag).language
    return str(_table("language_aliases").get(language, language)).partition("_")[0]


@lru_cache(maxsize=4096)
def written_language(tag: str) -> str:
    """The language with its script, which is the likeliest one if the tag names none."""
    language, (_, script, region, _) = primary_language(tag), _subtags(tag)
    if not script:
        likely = _table("likely_subtags")
        script = _subtags(likely.get(f"{language}_{region}") or likely.get(language, "")).script
    return f"{language}-{script}"


def closeness(wanted: str, tag: str) -> int:
    """ "zh-Hant" has the script of "zh-TW". A bare "zh" may be meant for it, and "zh-CN" is not."""
    if normal_tag(wanted) == normal_tag(tag):
        return EXACT
    if primary_language(wanted) != primary_language(tag):
        return OTHER
    if written_language(wanted) == written_language(tag):
        return SAME_SCRIPT
    return OTHER if "-" in normal_tag(wanted) and "-" in normal_tag(tag) else MAYBE_SAME_SCRIPT


def best_matches(wanted: str, tags: Iterable[str]) -> list[str]:
    """The tags that are closest to the wanted one, if any is close at all."""
    ranked = [(closeness(wanted, tag), tag) for tag in tags]
    best = max((rank for rank, _ in ranked), default=OTHER)
    return [tag for rank, tag in ranked if rank == best != OTHER]


def regions_differ(one: str, other: str) -> bool:
    regions = {_subtags(one).region, _subtags(other).region}
    return len(regions) == 2 and all(regions)


def is_undetermined(tag: str | None) -> bool:
    return _subtags(tag or "").language in ("", "und")


def locale_of(tag: str | None) -> "Locale | None":
    """CLDR's facts on a language, if it has any."""
    from babel import Locale, localedata

    if not tag or is_undetermined(tag):
        return None
    language, (_, script, region, _) = primary_language(tag), _subtags(tag)
    names = f"{language}_{region}", f"{language}_{script}", language
    return next((Locale.parse(name) for name in names if localedata.exists(name)), None)


def tag_in(name: str) -> str | None:
    """The tag that a name such as "de_DE", "fil" or "deu_Latn" is, if it is one."""
    lower = name.strip().lower().replace("_", "-")
    if not _WHOLE_TAG.fullmatch(lower):
        return None
    from babel import Locale, localedata

    language, script, region, _ = _subtags(lower)
    if len(language) == 2:
        return normal_tag(lower) if language in Locale("en").languages else None
    if script and not region and len(primary := primary_language(lower)) == 2:  # as in FLORES
        is_usual = written_language(primary) == written_language(lower) and primary != "zh"
        return primary if is_usual else f"{primary}-{script.lower()}"
    return normal_tag(lower) if localedata.exists(language) else None  # "cat" and "run" are words


@lru_cache(maxsize=4096)
def _subtags(tag: str) -> _Subtags:
    found = _SUBTAGS.fullmatch(tag.strip().lower().replace("_", "-"))
    assert found
    language, script, region, rest, modifier = found.groups("")
    if modifier and modifier != "euro":
        if named := scripts_by_name().get(modifier):
            script = named
        else:
            rest += f"-{modifier}" if 5 <= len(modifier) <= 8 else f"-x-{modifier[:8]}"
    return _Subtags(language, script.title(), region.upper(), rest)


def _table(name: Any) -> Any:
    from babel.core import get_global

    return get_global(name)


@cache
def scripts_by_name() -> dict[str, str]:
    """By their English names, in lower case."""
    from babel import Locale

    return {name.lower(): code for code, name in Locale("en").scripts.items()}
