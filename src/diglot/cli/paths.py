"""A command says in its parameters what it reads and writes, and is guarded before it starts.

output: Annotated[str, typer.Option("--output", "-o"), WRITES]
"""

import glob
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from typer.models import OptionInfo

from diglot.cli.pipes import outlive_reader
from diglot.cli.signatures import with_parameters
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.outputs import FolderOutput, ModelOutput, Output, check_outputs

Arguments: TypeAlias = Mapping[str, Any]

# Typer's own expansion for Windows takes every argument for a path, so it would also change the
# text of `complete MODEL "Save %PATH%?"` and the pattern of `--include *.py`.
SHELL_EXPANDS = os.name != "nt"


@dataclass(frozen=True)
class Reads:
    """`files` gives all that is read for one value, as for a folder."""

    files: Callable[[PathLike, Arguments], Iterable[PathLike]] = lambda path, _: [path]


@dataclass(frozen=True)
class Writes:
    """`outputs` gives what is written for one value. `default` names one from other arguments."""

    outputs: Callable[[PathLike, Arguments], Iterable[Output]] = lambda path, _: [Output(path)]
    default: Callable[[Arguments], PathLike] | None = None


def writes_model(kind: str, default: Callable[[Arguments], PathLike] | None = None) -> Writes:
    """The command must also take `force: Force`."""
    return Writes(lambda path, given: [ModelOutput(path, kind, given["force"])], default)


def like_the_corpus(path: PathLike, given: Arguments) -> list[Output]:
    """A file for a corpus of one file, and a folder for any other."""
    corpus = given["corpus"] or []
    is_folder = given["source"] or len(corpus) > 1 or any(Path(one).is_dir() for one in corpus)
    return [FolderOutput(path) if is_folder else Output(path)]


def _corpus_files(path: PathLike, _: Arguments) -> Iterable[PathLike]:
    if not Path(path).is_dir():
        return [path]
    from diglot.corpus.outputs import with_files_inside

    return with_files_inside([path])


READS = Reads()  # a file or a model
READS_CORPUS = Reads(_corpus_files)
WRITES = Writes()  # a file


def role_of(parameter: inspect.Parameter) -> Reads | Writes | None:
    notes = getattr(parameter.annotation, "__metadata__", ())
    return next((note for note in notes if isinstance(note, Reads | Writes)), None)


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Check the command's outputs first, and refuse a second value where it takes one path."""
    own = inspect.signature(command).parameters
    roles = {name: role for name, one in own.items() if (role := role_of(one))}
    singles = {name: flag for name in roles if (flag := _single_flag(own[name]))}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, flag in singles.items():
            values = list(dict.fromkeys(given[name] or [None]))
            if len(values) > 1:
                named = " and ".join(map(str, values))
                raise InputError(f"{flag} is given more than once ({named}), and takes one path")
            given[name] = values[0]
        for name, role in roles.items():
            if isinstance(role, Reads) and given[name] and not SHELL_EXPANDS:
                given[name] = _expanded(given[name])
        _check(roles, given)
        command(**given)

    return with_parameters(run, [_for_typer(one, name in singles) for name, one in own.items()])


def _check(roles: Mapping[str, Reads | Writes], given: dict[str, Any]) -> None:
    def paths(name: str) -> list[PathLike]:
        value = given[name]
        return value if isinstance(value, list) else [] if value is None else [value]

    outputs: list[Output] = []
    for name, role in roles.items():
        if isinstance(role, Writes):
            if given[name] is None and role.default:
                given[name] = role.default(given)
            outputs += (output for path in paths(name) for output in role.outputs(path, given))
    outlive_reader(any(str(output.path) not in ("-", os.devnull) for output in outputs))
    if not any(str(output.path) == "-" for output in outputs):
        outputs.append(Output("-"))  # any command may print, and the shell may send that anywhere
    inputs = (
        file
        for name, role in roles.items()
        if isinstance(role, Reads)
        for path in paths(name)
        for file in role.files(path, given)
    )
    check_outputs(*outputs, inputs=inputs)


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return [path for pattern in value for path in _matches(pattern)]
    first, *others = _matches(value)
    if others:
        raise InputError(f"{value} matches {len(others) + 1:,} files, and one is wanted")
    return first


def _matches(pattern: Any) -> list[Any]:
    """No name on Windows has * or ?, but one may have [. What matches nothing is kept."""
    if "*" not in (text := os.fspath(pattern)) and "?" not in text:
        return [pattern]
    found = glob.glob(text.replace("[", "[[]"), recursive=True)  # noqa: PTH207 (may be absolute)
    return [type(pattern)(path) for path in sorted(found)] or [pattern]


def _single_flag(parameter: inspect.Parameter) -> str | None:
    """The flag of an option that takes one value, of which Typer would keep the last."""
    kind, option, *_ = get_args(parameter.annotation)
    is_list = any(get_origin(one) is list for one in (kind, *get_args(kind)))
    if is_list or not isinstance(option, OptionInfo):
        return None
    # In `Annotated`, an option's first flag arrives as its default.
    return option.default if option.default is not ... else f"--{parameter.name.replace('_', '-')}"


def _for_typer(parameter: inspect.Parameter, is_single: bool) -> inspect.Parameter:
    """Without its role, and as a list if a second value is to be noticed."""
    if not (role := role_of(parameter)):
        return parameter
    kind, *notes = (note for note in get_args(parameter.annotation) if note is not role)
    default = parameter.default
    if is_single:
        kind = list[Path if Path in (kind, *get_args(kind)) else str] | None  # type: ignore[misc]
        default = default if default in (None, parameter.empty) else [default]
    return parameter.replace(annotation=Annotated[kind, *notes], default=default)
