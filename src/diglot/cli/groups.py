"""Options in groups. A command takes a group as one parameter, and Typer sees its fields."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

from diglot.cli.options import (
    Encoding,
    Memory,
    Scheduler,
    SourceFile,
    SourceLang,
    TargetFile,
    TargetLang,
    TempDir,
    Threads,
)
from diglot.cli.signatures import with_parameters
from diglot.core.errors import InputError

if TYPE_CHECKING:
    from diglot.corpus.reading import Corpus


class ReadingOptions(NamedTuple):
    source: SourceFile = None
    target: TargetFile = None
    source_lang: SourceLang = None
    target_lang: TargetLang = None
    encoding: Encoding = "utf-8"
    columns: Annotated[
        str | None, typer.Option(metavar="I,J", help="A table's source and target columns, from 1.")
    ] = None
    on_error: Annotated[
        Literal["stop", "skip"],
        typer.Option(case_sensitive=False, help="For a line or a unit that cannot be read."),
    ] = "stop"

    def open(self, paths: list[str] | None) -> "Corpus":
        from diglot.corpus.reading import read_corpus

        corpus = read_corpus(
            *paths or (),
            source=self.source,
            target=self.target,
            source_lang=self.source_lang,
            target_lang=self.target_lang,
            encoding=self.encoding,
        )
        return corpus.with_options(on_error=self.on_error, columns=self._columns())

    def _columns(self) -> tuple[int, int] | None:
        if self.columns is None:
            return None
        numbers = self.columns.replace(",", " ").split()
        if len(numbers) != 2 or not all(one.isdecimal() and len(one) < 9 for one in numbers):
            raise InputError(f"--columns takes two numbers from 1, as in 3,4, not {self.columns!r}")
        return int(numbers[0]), int(numbers[1])


class Resources(NamedTuple):
    threads: Threads = None
    memory: Memory = None
    temp_dir: TempDir = None
    scheduler: Scheduler = None


def taking_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter whose type is a named tuple gives way to that tuple's fields."""
    own = inspect.signature(command).parameters
    groups = {
        name: one.annotation for name, one in own.items() if hasattr(one.annotation, "_fields")
    }

    @wraps(command)
    def run(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group(*map(arguments.pop, group._fields))
        command(**arguments)

    parameters = [
        one.replace(kind=one.KEYWORD_ONLY)
        for name, parameter in own.items()
        for one in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]
    return with_parameters(run, parameters)
