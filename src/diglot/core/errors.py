"""The errors that a user can cause. The command line prints each as one line, with status 2."""

from collections.abc import Collection
from importlib import import_module
from types import ModuleType
from typing import Self


class DiglotError(Exception):
    """Base class of every error that diglot raises on purpose."""


class InputError(DiglotError, ValueError):
    """A file, a value or a setting cannot be used."""

    _line: int | None = None

    @classmethod
    def at(cls, file: object, line: int, cause: str) -> Self:
        """An error whose message names the file, the line and the cause."""
        error = cls(f"{file}, line {line}: {cause}")
        error._line = line
        return error


class ModelError(DiglotError):
    """A model folder is missing, damaged, of another kind, or cannot be replaced."""


class ClusterError(DiglotError):
    """A Dask cluster cannot be reached or used, or was lost."""


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise InputError(f"unknown {name} {value!r}; choose from {', '.join(map(str, choices))}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise DiglotError(
            f'this needs the "{extra}" extra ({error.name} is missing); '
            f'in diglot\'s source folder, run: pip install ".[{extra}]"'
        ) from error
