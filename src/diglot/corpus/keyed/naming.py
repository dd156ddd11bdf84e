"""The language of a file of keys, and its source, by each platform's way to name them."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from diglot.core.files import PathLike
from diglot.text.language_names import language_named
from diglot.text.languages import OTHER, closeness, primary_language, standard_tag, tag_in

_USUAL_SOURCE = "en"
_FOLDERS_UP = 4
_ANDROID = re.compile(r"values-(b\+[\w+]+|[a-z]{2,3}(?:-r[A-Z]{2})?)((?:-\w+)*)")
_BEFORE_TAG = {".properties": "_", ".resx": ".", ".arb": "_"}  # "app-it.properties" is a profile


class _Reading(NamedTuple):
    """A path as `folder`/`before`TAG`after`/`rest`. `bare` is that name with no language."""

    language: str
    folder: Path
    before: str
    after: str
    rest: Path
    bare: str | None


def language_of_path(path: PathLike) -> str | None:
    return next((reading.language for reading in _readings(Path(path))), None)


class Origin(NamedTuple):
    """A translation's source file, and the languages that the two names tell."""

    source: PathLike
    source_lang: str | None
    target_lang: str | None


def origin_of(path: PathLike, source_lang: str | None) -> Origin | None:
    """None unless the name tells a language, and a source lies where the platform keeps it."""
    wanted = source_lang or _USUAL_SOURCE
    for reading in _readings(Path(path)):
        found = list(_named_sources(reading, wanted))
        if reading.bare and (bare := reading.folder / reading.bare / reading.rest).is_file():
            # Beside a file with no language, an English one has only what differs from it.
            found.insert(0 if primary_language(wanted) == _USUAL_SOURCE else 1, (bare, None))
        if found:
            source, tag = found[0]
            is_itself = Path(path).exists() and source.samefile(path)
            return None if is_itself else Origin(source, tag, reading.language)
    return None


def is_named_as_source(path: PathLike, source_lang: str | None) -> bool:
    """Whether its name tells the source language, or none, and it is no translation of another."""
    own, wanted = language_of_path(path), source_lang or _USUAL_SOURCE
    return not (origin_of(path, source_lang) or (own and closeness(wanted, own) == OTHER))


def _named_sources(reading: _Reading, wanted: str) -> Iterator[tuple[Path, str | None]]:
    before, after = reading.before, reading.after
    initial = primary_language(wanted)[:1]
    pattern = f"{glob.escape(before)}[{initial}{initial.upper()}]*{glob.escape(after)}"
    ranked = []
    for entry in reading.folder.glob(pattern):
        tag = _tag(entry.name.removeprefix(before).removesuffix(after), after)
        if tag and (rank := closeness(wanted, tag)) != OTHER and (entry / reading.rest).is_file():
            ranked.append((-rank, tag != "en-US", tag, entry / reading.rest))
    return ((path, tag) for *_, tag, path in sorted(ranked))


def _readings(path: Path) -> Iterator[_Reading]:
    """Folders come first, since "de/user_id.json" is not Indonesian."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100  (a link keeps its own name)
    for depth, folder in enumerate(whole.parents[:_FOLDERS_UP], 1):
        name, rest = folder.name, Path(*whole.parts[-depth:])
        above = Path(os.path.normpath(path.joinpath(*[".."] * (depth + 1))))
        if found := _ANDROID.fullmatch(name):
            if tag := _tag(found[1]):
                yield _Reading(tag, above, "values-", found[2], rest, f"values{found[2]}")
        elif name.endswith(".lproj"):
            if tag := _tag(name.removesuffix(".lproj"), ".lproj"):
                yield _Reading(tag, above, "", ".lproj", rest, "Base.lproj")
        elif tag := _tag(name):
            yield _Reading(tag, above, "", "", rest, None)
    stem, suffix = path.stem, path.suffix
    if tag := _tag(stem):
        yield _Reading(tag, path.parent, "", suffix, Path(), None)
    for at, mark in enumerate(stem):
        if mark in _BEFORE_TAG.get(suffix.lower(), "._-") and (tag := _tag(stem[at + 1 :])):
            yield _Reading(tag, path.parent, stem[: at + 1], suffix, Path(), stem[:at] + suffix)


def _tag(name: str, after: str = "") -> str | None:
    """Android writes "pt-rBR" and "b+sr+Latn", and old Xcode projects have "German.lproj"."""
    written = re.sub(r"-r(?=[A-Z]{2}$)", "-", name.removeprefix("b+").replace("+", "-"))
    tag = tag_in(written) or (language_named(name) if after == ".lproj" else None)
    return tag and standard_tag(tag)
