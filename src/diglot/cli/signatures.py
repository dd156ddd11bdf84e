"""Typer reads a command's options from its signature, so a wrapper can change them there."""

from collections.abc import Callable
from inspect import Parameter, Signature


def with_parameters(run: Callable[..., None], parameters: list[Parameter]) -> Callable[..., None]:
    """Make Typer take these for the parameters of `run`, which gets them by keyword."""
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
