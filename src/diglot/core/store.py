"""The model store: a folder with a JSON manifest and arrays that are memory-mapped.

Kernels index without checks, so every byte is verified at load. docs/formats.md gives the layout.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from diglot.core.arrays import Array
from diglot.core.errors import ModelError
from diglot.core.files import PathLike, draft_beside
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import release_pages

MANIFEST = "manifest.json"
_FORMAT = "diglot model"
_PIECE_BYTES = 1 << 24
_ARRAY_FILE = re.compile(r"[\w.-]+\.(?P<checksum>[0-9a-f]{16})\.bin")


@dataclass(frozen=True)
class Bundle:
    """A model as plain data. A model that is made of other models holds them as `parts`."""

    kind: str
    version: int
    settings: Mapping[str, Any]
    arrays: Mapping[str, Array]
    parts: tuple["Bundle", ...] = field(default=())


def check_target(path: PathLike) -> None:
    """Refuse a path that `save_bundle` would refuse. Call it before a long training run."""
    target = Path(path)
    if not target.exists():
        if not target.resolve().parent.is_dir():
            raise ModelError(f"{target}: the folder {target.parent} does not exist")
    elif not target.is_dir() or (any(target.iterdir()) and not _is_model(target)):
        raise ModelError(f"{target} exists and is not a diglot model; choose another name")


def save_bundle(bundle: Bundle, path: PathLike) -> None:
    """Write a model. Whenever this stops, `path` holds all of the old model or all of the new."""
    check_target(path)
    target = Path(path).resolve()
    draft = draft_beside(target)
    try:
        draft.mkdir()
        model = _write_arrays(bundle, draft)
        manifest = {"format": _FORMAT, "checksum": _json_checksum(model), "model": model}
        _write_file(draft / MANIFEST, [json.dumps(manifest, indent=1).encode()])
        _move_into_place(draft, target)
    except OSError as error:
        raise ModelError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def load_bundle(path: PathLike, kind: str, version: int) -> Bundle:
    """Open the model of this kind at `path`, or the first part of this kind inside it.

    `version` is the newest format that the caller can read. Arrays are read-only maps of the files.
    """
    folder = Path(path)
    model = _read_manifest(folder)
    found = next((part for part in _walk(model) if part["kind"] == kind), None)
    if found is None:
        raise ModelError(f"{folder} holds a model of kind {model['kind']!r}, not {kind!r}")
    if found["version"] > version:
        raise ModelError(
            f"{folder} is in {kind} format {found['version']}, and this diglot reads up to "
            f"format {version}; upgrade diglot"
        )
    return _map_arrays(found, folder)


def model_kind(path: PathLike) -> str:
    return str(_read_manifest(Path(path))["kind"])


def _is_model(folder: Path) -> bool:
    """Judged by the manifest's first bytes, so that a damaged model can be replaced."""
    try:
        with (folder / MANIFEST).open("rb") as stream:
            return f'"format": "{_FORMAT}"'.encode() in stream.read(64)
    except OSError:
        return False


def _json_checksum(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


def _write_file(path: Path, pieces: Iterable[bytes | memoryview]) -> str:
    """Returns the checksum."""
    checksum = xxhash.xxh3_64()
    with path.open("wb") as stream:
        for piece in pieces:
            checksum.update(piece)
            stream.write(piece)
        stream.flush()
        os.fsync(stream.fileno())
    return checksum.hexdigest()


def _pieces(array: Array) -> Iterator[memoryview]:
    """An array that is mapped from disk may be larger than memory."""
    content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    for start in range(0, len(content), _PIECE_BYTES):
        yield content[start : start + _PIECE_BYTES].data
        if len(content) > _PIECE_BYTES:
            release_pages(array)


def _write_arrays(bundle: Bundle, folder: Path) -> dict[str, Any]:
    def write(name: str) -> dict[str, Any]:
        array, unnamed = bundle.arrays[name], folder / f"{bundle.kind}.{name}"
        file = f"{unnamed.name}.{_write_file(unnamed, _pieces(array))}.bin"
        unnamed.replace(folder / file)
        return {"file": file, "dtype": array.dtype.str, "shape": array.shape}

    return {
        "kind": bundle.kind,
        "version": bundle.version,
        "settings": dict(bundle.settings),
        "arrays": dict(zip(bundle.arrays, map_shards(write, bundle.arrays), strict=True)),
        "parts": [_write_arrays(part, folder) for part in bundle.parts],
    }


def _move_into_place(draft: Path, target: Path) -> None:
    if not _is_model(target):
        draft.replace(target)
        return
    # No portable call swaps two folders. Array files are named by their content, so old and new can
    # lie side by side, and replacing the manifest switches from one model to the other at once.
    new_arrays = {file.name for file in draft.iterdir()} - {MANIFEST}
    for name in [*new_arrays, MANIFEST]:
        (draft / name).replace(target / name)
    for file in target.iterdir():
        if _ARRAY_FILE.fullmatch(file.name) and file.name not in new_arrays:
            file.unlink()


def _damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(
        f"{folder}: the model is damaged ({cause}); restore it, or delete it and train again"
    )


def _read_manifest(folder: Path) -> dict[str, Any]:
    if not folder.exists():
        raise ModelError(f"{folder}: no such model")
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a diglot model: it is not a folder with a {MANIFEST}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except ValueError as error:
        raise _damaged(folder, f"{MANIFEST} is not valid JSON") from error
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise ModelError(f"{folder} is not a diglot model: its {MANIFEST} is another program's")
    model = manifest.get("model")
    if not isinstance(model, dict) or manifest.get("checksum") != _json_checksum(model):
        raise _damaged(folder, f"{MANIFEST} does not match its checksum")
    return model


def _walk(model: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield model
    for part in model["parts"]:
        yield from _walk(part)


def _map_arrays(model: dict[str, Any], folder: Path) -> Bundle:
    arrays = map_shards(lambda entry: _map_array(entry, folder), model["arrays"].values())
    return Bundle(
        model["kind"],
        model["version"],
        model["settings"],
        dict(zip(model["arrays"], arrays, strict=True)),
        tuple(_map_arrays(part, folder) for part in model["parts"]),
    )


def _map_array(entry: dict[str, Any], folder: Path) -> Array:
    name, dtype, shape = entry["file"], np.dtype(entry["dtype"]), tuple(entry["shape"])
    named = _ARRAY_FILE.fullmatch(name)
    if not named or not (folder / name).is_file():
        raise _damaged(folder, f"{name} is missing")
    with (folder / name).open("rb") as stream:
        # Read, not mapped: pages that are only verified should not count as the process's memory.
        checksum = hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()
        size = stream.tell()
    if checksum != named["checksum"] or size != dtype.itemsize * np.prod(shape) or dtype.hasobject:
        raise _damaged(folder, f"{name} does not match its checksum")
    if size == 0:  # an empty file cannot be mapped
        return np.frombuffer(b"", dtype).reshape(shape)
    return np.asarray(np.memmap(folder / name, dtype, "r", shape=shape))
