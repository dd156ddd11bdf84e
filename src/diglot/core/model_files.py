"""What on a disk is a model, and which files are its own. docs/formats.md gives the layout."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

MANIFEST = "manifest.json"
LOCK = ".lock"
CHECKPOINTS = ".checkpoints"
FORMAT = "diglot model"
ARRAY_FILE = re.compile(r"[\w.-]+\.[0-9a-f]{16}\.bin")
CONFIRMATIONS, DECISIONS = ".journal.jsonl", ".review.jsonl"

_JOURNALS = {CONFIRMATIONS: "the journal", DECISIONS: "the review log"}
_KIND = re.compile(rb'"model": \{\s*"kind": "(\w+)"')
_ENTRY = re.compile(rb'\{"version": \d')


def is_model(folder: Path) -> bool:
    """Judged by the manifest's first bytes, so that a damaged model can be replaced."""
    return f'"format": {json.dumps(FORMAT)}'.encode() in _start_of(folder / MANIFEST)[:64]


def stated_kind(model: Path) -> str | None:
    """None if the manifest is too damaged to tell."""
    found = _KIND.search(_start_of(model / MANIFEST))
    return found[1].decode() if found else None


def own_files(model: Path) -> Iterator[Path]:
    """Of a model at this real path, with its journals."""
    yield from (file for file in model.iterdir() if _is_own_name(file.name))
    yield from (model.parent / (model.name + suffix) for suffix in _JOURNALS)


def belongs_to(model: Path, place: Path) -> bool:
    """Whether a model at this path would take the other path for one of its files."""
    journals = (model.parent / (model.name + suffix) for suffix in _JOURNALS)
    return place in journals or (place.parent == model and _is_own_name(place.name))


def part_of_model(place: Path) -> str | None:
    """What a path is to a model, whether or not the file is there yet: "the journal of ..."."""
    name = place.name.lower()
    if _is_own_name(name) and is_model(place.parent):
        return f"a file of the model {place.parent}"
    for suffix, role in _JOURNALS.items():
        model = place.parent / place.name[: -len(suffix)]
        # A journal outlives its model, and counts again for the next one of that name.
        if name.endswith(suffix) and (is_model(model) or _ENTRY.match(_start_of(place))):
            return f"{role} of the model {model}"
    return None


def _is_own_name(name: str) -> bool:
    return name in (MANIFEST, LOCK) or bool(ARRAY_FILE.fullmatch(name))


def _start_of(file: Path) -> bytes:
    try:
        if not file.is_file():  # opening a pipe would wait
            return b""
        with file.open("rb") as stream:
            return stream.read(256)
    except OSError:
        return b""
