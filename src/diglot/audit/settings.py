"""A project's settings for the audit, from diglot.toml or pyproject.toml. See docs/gate.md."""

import difflib
import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from diglot.audit.baseline import relative_name
from diglot.audit.reasons import KINDS
from diglot.audit.silencing import checked_kinds
from diglot.core.errors import InputError
from diglot.core.files import PathLike, read_blocks
from diglot.corpus.pairs import Pair
from diglot.text.languages import normal_tag, tag_in

_TEXTS = "a list of texts"
_TYPES: dict[str, tuple[type, ...]] = {
    "a text": (str,),
    _TEXTS: (list,),
    "true or false": (bool,),
    "a number": (int, float),
    "a whole number": (int,),
    "a table": (dict,),
    "a list of tables": (list,),
}
_AUDIT = {
    "paths": _TEXTS,
    "source-lang": "a text",
    "rules-only": "true or false",
    "glossary": "a text",
    "baseline": "a text",
    "threshold": "a number",
    "max-flagged": "a whole number",
    "disable": _TEXTS,
    "languages": "a table",
    "strings": "a list of tables",
}
_SELECTORS = "source", "key", "context", "file", "language"


class _Exemption(NamedTuple):
    """Checks that are off for the pairs that match every selector given."""

    kinds: frozenset[str]
    source: str | None = None
    key: str | None = None
    context: str | None = None
    file: str | None = None
    language: str | None = None


@dataclass(frozen=True)
class Settings:
    """Paths are from the working folder."""

    file: Path | None = None
    paths: list[str] = field(default_factory=list)
    source_lang: str | None = None
    rules_only: bool = False
    glossary: str | None = None
    baseline: str | None = None
    threshold: float | None = None
    max_flagged: int | None = None
    exemptions: list[_Exemption] = field(default_factory=list)

    def disabled(self, pair: Pair) -> set[str]:
        return {kind for one in self.exemptions if self._covers(one, pair) for kind in one.kinds}

    def _covers(self, one: _Exemption, pair: Pair) -> bool:
        sources = (
            (pair.source, pair.form.singular, pair.form.plural) if pair.form else [pair.source]
        )
        return (
            one.source in (None, *sources)
            and one.context in (None, pair.context)
            and (one.key is None or fnmatchcase(pair.unit or "", one.key))
            and (one.language is None or _is_within(pair.target_lang or "", one.language))
            and (one.file is None or self._is_in(pair.file, one.file))
        )

    def _is_in(self, file: str | None, pattern: str) -> bool:
        name = relative_name(file, self.file.parent if self.file else ".")
        pattern = PurePosixPath(pattern).as_posix()
        return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")


def _is_within(tag: str, language: str) -> bool:
    """`pt` covers `pt-BR`, and not the other way round."""
    return f"{normal_tag(tag)}-".startswith(f"{normal_tag(language)}-")


def load_settings(path: PathLike | None = None) -> Settings:
    """Of this file, or else the nearest from the working folder up to the repository's root."""
    if path:
        if (table := _table_in(Path(path))) is None:
            raise InputError(f"{path}: it has no [tool.diglot.audit]")
        return _settings(Path(path), table)
    for folder in _folders():
        files = (folder / name for name in ("diglot.toml", "pyproject.toml"))
        tables = {file: _table_in(file) for file in files if file.is_file()}
        found = [(file, table) for file, table in tables.items() if table is not None]
        if len(found) > 1:
            raise InputError(f"{found[0][0]} and {found[1][0]} both have settings; keep one")
        if found:
            return _settings(*found[0])
    return Settings()


def _folders() -> Iterator[Path]:
    for folder in (Path.cwd(), *Path.cwd().parents):
        yield Path(os.path.relpath(folder))
        if (folder / ".git").exists():
            return


def _table_in(file: Path) -> Any:
    """None for a pyproject.toml that says nothing of diglot, even one that is broken."""
    text, is_shared = "".join(read_blocks(file)), file.name == "pyproject.toml"
    if is_shared and "diglot" not in text.lower():
        return None
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: {error}") from error
    if is_shared or "tool" in document:
        tools = tools if isinstance(tools := document.get("tool"), dict) else {}
        return next((own for name, own in tools.items() if name.lower() == "diglot"), None)
    return document


def _settings(file: Path, document: Any) -> Settings:
    try:
        table = _checked(_checked(document, {"audit": "a table"}).get("audit", {}), _AUDIT)
        exemptions = list(_exemptions(table))
        if table.get("max_flagged", 0) < 0:
            raise InputError("max-flagged must be 0 or more")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    for name in {"glossary", "baseline"} & table.keys():
        table[name] = str(file.parent / table[name])
    table["paths"] = [path for one in table.get("paths", []) for path in _matches(file.parent, one)]
    return Settings(file, exemptions=exemptions, **table)


def _matches(folder: Path, pattern: str) -> list[str]:
    """A pattern that matches nothing is kept, so that reading it fails by name."""
    found = (
        sorted(folder.glob(pattern)) if "*" in pattern and not Path(pattern).is_absolute() else []
    )
    return [str(path) for path in found or [folder / pattern]]


def _exemptions(table: dict[str, Any]) -> Iterator[_Exemption]:
    """They are taken out of the table."""
    yield _Exemption(checked_kinds(table.pop("disable", ())))
    for name, own in table.pop("languages", {}).items():
        kinds = _checked(own, {"disable": _TEXTS}).get("disable", ())
        yield _Exemption(checked_kinds(kinds), language=_language(name))
    for own in table.pop("strings", ()):
        given = _checked(own, dict.fromkeys(_SELECTORS, "a text") | {"disable": _TEXTS})
        kinds = checked_kinds(given.pop("disable", KINDS))
        if not given:
            raise InputError(f"each of the strings needs one of {', '.join(_SELECTORS)}")
        if "language" in given:
            given["language"] = _language(given["language"])
        yield _Exemption(kinds, **given)


def _language(name: str) -> str:
    if not (tag := tag_in(name)):
        raise InputError(f"{name!r} is no language; write a tag, as in de or pt-BR")
    return tag


def _checked(table: Any, expected: Mapping[str, str]) -> dict[str, Any]:
    """With `_` for `-` in its keys, and a list for a lone text where one is expected."""
    if not isinstance(table, dict):
        raise InputError(f"expected a table with {', '.join(expected)}, and found {table!r}")
    checked = {}
    for written, value in table.items():
        if not (kind := expected.get(key := written.lower().replace("_", "-"))):
            raise InputError(f"unknown setting {written!r}; {_advice(key, expected)}")
        if kind == _TEXTS and isinstance(value, str):
            value = [value]
        has_others = kind == _TEXTS and isinstance(value, list) and {*map(type, value)} - {str}
        if type(value) not in _TYPES[kind] or has_others:
            raise InputError(f"{written} must be {kind}, not {value!r}")
        checked[key.replace("-", "_")] = value
    return checked


def _advice(key: str, expected: Collection[str]) -> str:
    if key in _AUDIT and "audit" in expected:
        return "it belongs under [audit], or [tool.diglot.audit] in pyproject.toml"
    close = difflib.get_close_matches(key, expected, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(expected)}"
