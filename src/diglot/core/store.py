"""The model store: a folder with a JSON manifest and arrays that are memory-mapped.

Kernels index without checks, so every byte is verified at load. docs/formats.md gives the layout.
"""

import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xxhash

from diglot.core.arrays import Array
from diglot.core.drafts import copy_access, draft_folder, patiently
from diglot.core.errors import ModelError
from diglot.core.files import PathLike
from diglot.core.model_files import ARRAY_FILE, FORMAT, LOCK, MANIFEST
from diglot.core.outputs import ModelOutput, check_outputs, real_path
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import release_pages

_PIECE_BYTES = 1 << 24


@dataclass(frozen=True)
class Bundle:
    """A model as plain data. A model that is made of other models holds them as `parts`."""

    kind: str
    version: int
    settings: Mapping[str, Any]
    arrays: Mapping[str, Array]
    parts: tuple["Bundle", ...] = field(default=())

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Read-only, as a loaded model's arrays are, so that a worker compiles no kernel again."""
        vars(self).update(state)
        for array in self.arrays.values():
            array.flags.writeable = False


class Model(Protocol):
    def save(self, path: PathLike, *, force: bool = False) -> None: ...


def save_bundle(bundle: Bundle, path: PathLike, *, force: bool = False) -> None:
    """Write a model. Whenever this stops, `path` holds all of the old model or all of the new.

    Of several saves at once, the last to finish stays. Only `force` replaces another kind of model.
    """
    check_outputs(output := ModelOutput(path, bundle.kind, force))
    try:
        with draft_folder(output.place) as draft:
            model = _write_arrays(bundle, draft)
            manifest = {"format": FORMAT, "checksum": _json_checksum(model), "model": model}
            _write_file(draft / MANIFEST, [json.dumps(manifest, indent=1).encode()])
            _move_into_place(draft, output)
    except OSError as error:
        raise ModelError(f"{path}: cannot be written: {error.strerror or error}") from error


def save_or_rescue(model: Model, path: PathLike, *, force: bool) -> None:
    """For a model that would be lost with the error: if `path` fails, save it somewhere else."""
    try:
        model.save(path, force=force)
    except ModelError as error:
        for folder in (Path(), Path(tempfile.gettempdir())):
            name = f"{real_path(path).name[:50]}.rescued-{secrets.token_hex(4)}"
            with suppress(ModelError, OSError):
                model.save(spare := folder.absolute() / name)
                break
        else:
            raise ModelError(f"{error}; no other place could take the new model either") from error
        raise ModelError(f"{error}; the new model is saved as {spare} instead") from error


def load_bundle(path: PathLike, kind: str, version: int) -> Bundle:
    """Open the model of this kind at `path`, or the first part of this kind inside it.

    `version` is the newest format that the caller can read. Arrays are read-only maps of the files.
    During a save, this gives the old model or the new one, and needs no right to write.
    """
    folder = Path(path)
    with _reading(folder), ExitStack() as stack:
        while (opened := _open_model(folder, kind, version, stack)) is None:
            stack.close()
        model, files = opened
        contents = map_shards(partial(_map_file, folder=folder), files.values())
        return _bundle_of(model, dict(zip(files, contents, strict=True)), folder)


def model_kind(path: PathLike) -> str:
    with _reading(Path(path)), _open_manifest(Path(path)) as manifest:
        return str(_read_manifest(manifest, Path(path))["kind"])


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


def _move_into_place(draft: Path, output: ModelOutput) -> None:
    target = output.place
    if not target.exists():
        try:
            patiently(lambda: draft.rename(target))
        except OSError:
            if not target.exists():  # or else another save was quicker
                raise
        else:
            return
    from filelock import FileLock  # slow to import, and a new model needs none

    # No portable call swaps two folders. Array files are named by their content, so old and new can
    # lie side by side, and replacing the manifest switches from one model to the other at once.
    # The lock keeps one save from clearing away the arrays that another has just moved in.
    with FileLock(target / LOCK, mode=target.stat().st_mode & 0o666):
        output.check_place()
        new_arrays = {file.name for file in draft.iterdir()} - {MANIFEST}
        for name in [*new_arrays, MANIFEST]:
            # Windows cannot replace a file that is mapped, and an equal one need not be replaced.
            if name == MANIFEST or not _is_equal(draft / name, target / name):
                copy_access(target / MANIFEST, draft / name)
                patiently(partial((draft / name).replace, target / name))
        for file in target.iterdir():
            if ARRAY_FILE.fullmatch(file.name) and file.name not in new_arrays:
                with suppress(OSError):  # nor delete one; a later save does
                    file.unlink()


def _is_equal(new: Path, old: Path) -> bool:
    if not old.is_file():
        return False
    with old.open("rb") as stream:
        return new.name.endswith(f".{_checksum(stream)}.bin")


def _checksum(stream: BufferedReader) -> str:
    """Read, not mapped: pages that are only verified should not count as the process's memory."""
    return hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"{folder}: cannot be read: {error.strerror or error}") from error


def _open_model(
    folder: Path, kind: str, version: int, stack: ExitStack
) -> tuple[dict[str, Any], dict[str, BufferedReader]] | None:
    """The model and its open files, which no save can take away. None if a save came between."""
    with _open_manifest(folder) as manifest:
        model = _read_manifest(manifest, folder)
        found = next((part for part in _walk(model) if part["kind"] == kind), None)
        if found is None:
            raise ModelError(f"{folder} holds a model of kind {model['kind']!r}, not {kind!r}")
        if found["version"] > version:
            raise ModelError(
                f"{folder} is in {kind} format {found['version']}, and this diglot reads up to "
                f"format {version}; upgrade diglot"
            )
        files = {}
        entries = (entry for part in _walk(found) for entry in part["arrays"].values())
        for name in sorted({entry["file"] for entry in entries}):
            if stream := _open_array(folder, name):
                files[name] = stack.enter_context(stream)
            elif os.path.samestat(os.fstat(manifest.fileno()), (folder / MANIFEST).stat()):
                raise _damaged(folder, f"{name} is missing")
            else:
                return None
    return found, files


def _open_array(folder: Path, name: str) -> BufferedReader | None:
    with suppress(FileNotFoundError):
        if ARRAY_FILE.fullmatch(name) and (folder / name).is_file():
            return _open(folder / name)
    return None


def _open(file: Path) -> BufferedReader:
    return patiently(lambda: file.open("rb"))


def _damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(
        f"{folder}: the model is damaged ({cause}); restore it, or delete it and train again"
    )


def _open_manifest(folder: Path) -> BufferedReader:
    if not folder.exists():
        raise ModelError(f"{folder}: no such model")
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a diglot model: it is not a folder with a {MANIFEST}")
    return _open(folder / MANIFEST)


def _read_manifest(stream: BufferedReader, folder: Path) -> dict[str, Any]:
    try:
        manifest = json.load(stream)
    except ValueError as error:
        raise _damaged(folder, f"{MANIFEST} is not valid JSON") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ModelError(f"{folder} is not a diglot model: its {MANIFEST} is another program's")
    model = manifest.get("model")
    if not isinstance(model, dict) or manifest.get("checksum") != _json_checksum(model):
        raise _damaged(folder, f"{MANIFEST} does not match its checksum")
    return model


def _walk(model: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield model
    for part in model["parts"]:
        yield from _walk(part)


def _map_file(stream: BufferedReader, folder: Path) -> Array:
    with stream:
        if not (name := Path(stream.name).name).endswith(f".{_checksum(stream)}.bin"):
            raise _damaged(folder, f"{name} does not match its checksum")
        if not stream.tell():  # an empty file cannot be mapped
            return np.frombuffer(b"", np.uint8)
        return np.asarray(np.memmap(stream, np.uint8, "r"))


def _bundle_of(model: dict[str, Any], contents: Mapping[str, Array], folder: Path) -> Bundle:
    def array_of(entry: dict[str, Any]) -> Array:
        content, dtype, shape = contents[entry["file"]], np.dtype(entry["dtype"]), entry["shape"]
        if len(content) != dtype.itemsize * np.prod(shape) or dtype.hasobject:
            raise _damaged(folder, f"{entry['file']} does not match its checksum")
        return np.reshape(content.view(dtype), shape)

    return Bundle(
        model["kind"],
        model["version"],
        model["settings"],
        {name: array_of(entry) for name, entry in model["arrays"].items()},
        tuple(_bundle_of(part, contents, folder) for part in model["parts"]),
    )
