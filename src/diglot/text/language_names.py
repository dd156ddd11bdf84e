"""Languages by the names that people give them in a table's header. All come from Babel."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from diglot.text.folding import composed
from diglot.text.languages import normal_tag, scripts_by_name, tag_in

_MOST_WORDS = 3
_NAMES_WITHIN = 1 << 16  # bytes of a locale's file; a test finds every language's own name


def language_named(heading: str, beside: Iterable[str] = ()) -> str | None:
    """The tag for "de_DE", "German", "Deutsch" or "Serbian (Latin)".

    A name may be in any language if another is named in it `beside`: "Anglais" and "Allemand".
    """
    if tag := tag_in(heading):
        return tag
    name, note = _name_and_note(heading)
    english = _names_in("en")
    tag = english.get(f"{note} {name}") or english.get(name) or _by_own_name(name)
    if not tag and name:
        others = (_name_and_note(other)[0] for other in beside)
        tag = next(filter(None, (_named_together(name, other) for other in others)), None)
    script = scripts_by_name().get(note) if tag and note and "-" not in tag else None
    return f"{tag}-{script.lower()}" if script else tag


def _name_and_note(heading: str) -> tuple[str, str]:
    name, _, note = composed(heading[:100]).lower().strip().removesuffix(")").partition("(")
    words = name.split()
    could_be = 0 < len(words) <= _MOST_WORDS and words[0][0].isalpha()
    return " ".join(words) if could_be else "", note.strip()


@cache
def _names_in(locale: str) -> dict[str, str]:
    """Only of languages that are written: "Ga", "Fang" and "Mono" are more often words."""
    from babel import localedata

    names = localedata.load(locale)["languages"]
    written = (
        code for code in names if len(code.partition("_")[0]) == 2 or localedata.exists(code)
    )
    return {names[code].lower(): normal_tag(code) for code in written}


@lru_cache(maxsize=4096)
def _by_own_name(name: str) -> str | None:
    from babel import localedata
    from babel.core import get_global

    parents = get_global("parent_exceptions")  # Nynorsk has its name from Norwegian
    for locale in _locales_with(name):
        names, language = localedata.load(locale)["languages"], locale.partition("_")[0]
        own = (code for code in names if language in (code.partition("_")[0], parents.get(code)))
        if code := next((code for code in own if names[code].lower() == name), None):
            return normal_tag(code)
    return None


def _named_together(name: str, other: str) -> str | None:
    """The language called `name` by people who call another one `other`."""
    for locale in _locales_with(name):
        if locale in _locales_with(other):
            names = _names_in(locale)
            if name in names and names.get(other, names[name]) != names[name]:
                return names[name]
    return None


@lru_cache(maxsize=4096)
def _locales_with(name: str) -> tuple[str, ...]:
    """Loading every locale takes half a second, so only those whose file has the name are."""
    if len(name) < (4 if name.isascii() else 2):
        return ()
    spellings = {spelling.encode().lower() for spelling in (name, name.capitalize(), name.title())}
    files = _locale_files().items()
    return tuple(locale for locale, start in files if any(one in start for one in spellings))


@cache
def _locale_files() -> dict[str, bytes]:
    """The start of the file of each language, and of each of its scripts."""
    from babel import localedata

    starts = {}
    for locale in sorted(localedata.locale_identifiers(), key=lambda name: (len(name), name)):
        if len(locale.partition("_")[2]) in (0, 4):
            with Path(localedata.resolve_locale_filename(locale)).open("rb") as stream:
                starts[locale] = stream.read(_NAMES_WITHIN).lower()
    return starts
