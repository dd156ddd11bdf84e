"""The one guard on where output may go. Every writer asks it, and every command before its work."""

import os
import re
import stat
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from diglot.core import model_files
from diglot.core.drafts import DRAFT, draft_beside
from diglot.core.errors import DiglotError, InputError, ModelError

if TYPE_CHECKING:
    from diglot.core.files import PathLike

Identity: TypeAlias = tuple[int, int]

# A new volume or a file manager leaves these in a folder that its user calls empty.
_CLUTTER = {"lost+found", ".ds_store", "thumbs.db", "desktop.ini", ".gitkeep", ".keep"}
_NOT_CONTENT = {*_CLUTTER, model_files.LOCK, model_files.CHECKPOINTS}
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")


@dataclass(frozen=True)
class Output:
    """A file, or "-" for standard output. A bare path stands for one."""

    path: "PathLike"

    def __str__(self) -> str:
        return "standard output" if os.fspath(self.path) == "-" else os.fspath(self.path)

    @property
    def place(self) -> Path:
        return real_path(self.path)

    def refusal(self, cause: str) -> DiglotError:
        return InputError(f"{self}: {cause}")

    def check_place(self) -> None:
        """Refuse what is there, unless this kind of output may replace it."""
        if model_files.is_model(self.place):
            raise self.refusal("this is a model, which a file never replaces; choose another name")
        if self.place.is_dir() or os.fspath(self.path).endswith(("/", os.sep)):
            raise self.refusal("cannot be written: it is a folder")


@dataclass(frozen=True)
class FolderOutput(Output):
    """Several files, in a new or empty folder."""

    def check_place(self) -> None:
        if is_stream(self.path) or (self.place.exists() and _contents(self.place) != []):
            raise self.refusal("several files are written; name a new or empty folder")


@dataclass(frozen=True)
class ModelOutput(Output):
    """`force` lets it replace a model of another kind."""

    kind: str
    force: bool = False

    def refusal(self, cause: str) -> DiglotError:
        return ModelError(f"{self}: {cause}")

    def check_place(self) -> None:
        if os.fspath(self.path) == "-":
            raise self.refusal("a model is a folder; name one")
        names = _contents(self.place) if self.place.exists() else []
        if model_files.is_model(self.place):
            kind = model_files.stated_kind(self.place)
            if kind not in (None, self.kind) and not self.force:
                raise self.refusal(
                    f"this is a model of kind {kind!r}, and the new one is of kind {self.kind!r}; "
                    "choose another name, or replace it with --force"
                )
        # Arrays without a manifest are from a save that was stopped, or is under way.
        elif names is None or not all(map(model_files.ARRAY_FILE.fullmatch, names)):
            raise ModelError(f"{self} exists and is not a diglot model; choose another name")


def check_outputs(*outputs: "PathLike | Output", inputs: Iterable["PathLike"] = ()) -> None:
    """Refuse outputs that would destroy something, or that cannot be written.

    `inputs` are files, folders and models under any of their names, or "-". The caller lists the
    files that it reads from a folder. They are only gone through if there is something to replace.
    """
    planned = [one if isinstance(one, Output) else Output(one) for one in outputs]
    _check_not_inputs(planned, inputs)
    for first, second in permutations(planned, 2):
        if _overlaps(first, second):
            raise first.refusal("each output needs a place of its own")
    for output in planned:
        if not os.fspath(output.path):
            raise InputError("the name of an output is empty")
        with _writing(output):
            if type(output) is Output and is_stream(output.path):
                continue
            for name in (Path(output.path), output.place):
                if role := model_files.part_of_model(name):
                    raise output.refusal(f"this is {role}, which is never written over")
            output.check_place()
            _try_writing(output)


def real_path(path: "PathLike") -> Path:
    """Unlike `Path.resolve`, this leaves a circle of links to fail as any other bad path does."""
    return Path(os.path.realpath(path))


def is_stream(path: "PathLike") -> bool:
    """Whether it can only be written into: standard output, a pipe or a device."""
    if os.fspath(path) == "-" or _DESCRIPTOR.fullmatch(os.fspath(path)):
        return True
    status = _status(path, sys.stdout)
    return status is not None and not _is_stored(status)


@contextmanager
def _writing(output: Output) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise output.refusal(f"cannot be written: {error.strerror or error}") from error


def _check_not_inputs(outputs: list[Output], inputs: Iterable["PathLike"]) -> None:
    at_stake: dict[Identity, Output] = {}
    for output in outputs:
        status = _status(output.path, sys.stdout)
        # After ">" the shell has emptied the file, so only ">>" leaves anything to protect.
        if status and _is_stored(status) and (status.st_size or not is_stream(output.path)):
            at_stake[status.st_dev, status.st_ino] = output
    for given in inputs if at_stake else ():
        is_model = os.fspath(given) != "-" and model_files.is_model(real_path(given))
        for file in (given, *(model_files.own_files(real_path(given)) if is_model else ())):
            status = _status(file, sys.stdin)
            if not (status and (found := at_stake.get((status.st_dev, status.st_ino)))):
                continue
            # A model may be updated in place, as by calibrating it.
            if not (is_model and file is given and isinstance(found, ModelOutput)):
                what = "part of the input" if file is given else f"part of the model {given}"
                raise found.refusal(f"this is {what}, which is never written over")


def _overlaps(first: Output, second: Output) -> bool:
    """Whether the first is the second, or would be in its way."""
    one, other = _status(first.path, sys.stdout), _status(second.path, sys.stdout)
    if one and other and _is_stored(one) and os.path.samestat(one, other):
        return True
    if is_stream(first.path) or is_stream(second.path):
        return os.fspath(first.path) == os.fspath(second.path) == "-"
    # Most disks of macOS and Windows ignore case, and files that are still to come cannot be asked.
    outer, inner = (
        Path(unicodedata.normalize("NFC", str(output.place)).lower()) for output in (first, second)
    )
    if isinstance(first, ModelOutput) and inner != outer:
        return model_files.belongs_to(outer, inner)
    return inner.is_relative_to(outer)


def _try_writing(output: Output) -> None:
    place = output.place
    if not place.parent.is_dir():
        folder = place.parent if Path(output.path).is_symlink() else Path(output.path).parent
        raise output.refusal(f"cannot be written: there is no folder {folder}")
    with suppress(FileNotFoundError):
        place.stat()  # a name that is too long, or a circle of links
    probe = draft_beside(place / "new" if place.is_dir() else place)
    try:
        probe.touch()
    finally:
        probe.unlink(missing_ok=True)


def _contents(folder: Path) -> list[str] | None:
    """The names that a user would miss. None if it is no folder."""
    if not folder.is_dir():
        return None
    names = (one.name for one in folder.iterdir() if not DRAFT.fullmatch(one.name))
    return [name for name in names if name.lower() not in _NOT_CONTENT]


def _status(path: "PathLike", standard: IO[Any]) -> os.stat_result | None:
    with suppress(OSError, ValueError, AttributeError):  # a standard stream may be no file at all
        return os.fstat(standard.fileno()) if os.fspath(path) == "-" else Path(path).stat()
    return None


def _is_stored(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
