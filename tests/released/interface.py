"""List the public interface. After a deliberate addition:

cd tests && python -m released.interface
"""

import inspect
import re
import tempfile
import typing
from functools import cached_property
from pathlib import Path

import typer
from web.samples import FRENCH, running

import diglot
from diglot.cli.main import application


def _classes_in(hint):
    if inspect.isclass(hint) and hint.__module__.startswith("diglot."):
        yield hint
    for part in typing.get_args(hint):
        yield from _classes_in(part)


def _call(name, function):
    signature = inspect.signature(function)
    parameters = [
        one.replace(annotation=one.empty)
        for one in signature.parameters.values()
        if one.name not in ("self", "cls") and not one.name.startswith("_")
    ]
    return name + str(inspect.Signature(parameters)), signature.return_annotation


def _members(kind):
    """Each as its line, and the type that it gives."""
    fields = {}
    for base in kind.__mro__:
        fields |= inspect.get_annotations(base)
    inherited = {name for base in (tuple, Exception, str) for name in dir(base)} - set(vars(kind))
    for name in sorted({*fields, *dir(kind)} - inherited):
        if name.startswith("_"):
            continue
        member, label = getattr(kind, name, None), f"{kind.__name__}.{name}"
        if isinstance(member, property | cached_property):
            yield label, _call(label, getattr(member, "fget", None) or member.func)[1]
        elif name not in fields and inspect.isroutine(member):
            yield _call(label, member)
        else:
            yield label, fields.get(name)


def public_objects():
    """`diglot.__all__`, and the classes of all that those return, each with its lines."""
    waiting, found = [getattr(diglot, name) for name in diglot.__all__], {}
    while waiting:
        if (one := waiting.pop()) not in found:
            lines = dict(_members(one) if inspect.isclass(one) else [_call(one.__name__, one)])
            found[one] = list(lines)
            waiting += (kind for hint in lines.values() for kind in _classes_in(hint))
    return found


def python_names():
    yield from (f"diglot.{name}" for name in diglot.__all__)
    for lines in public_objects().values():
        yield from lines


def commands(command=None, path="diglot"):
    command = command or typer.main.get_command(application())
    arguments = [one.name.upper() for one in command.params if one.param_type_name == "argument"]
    yield " ".join(["$", path, *arguments])
    for one in command.params:
        if one.param_type_name == "option":
            yield from (f"$ {path} {flag}" for flag in (*one.opts, *one.secondary_opts))
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def routes():
    """Each route, and each field of what the routes take and give."""
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "memory.tsv")
        diglot.write_corpus(FRENCH, corpus)
        diglot.TranslationModel.train(FRENCH).save(Path(folder, "model"))
        with running(Path(folder, "model"), corpus=diglot.read_corpus(corpus)) as client:
            schema = client.get("openapi.json").json()
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            names = [one["name"] for one in route.get("parameters", ())]
            yield " ".join(["HTTP", method.upper(), path, *names])
    for name, kind in schema["components"]["schemas"].items():
        for field in kind.get("properties", ()):
            yield f"JSON {name}.{field}" + " (required)" * (field in kind.get("required", ()))


def interface():
    return sorted({*python_names(), *commands(), *routes()})


def extends(new, old):
    """Whether a signature has only gained keywords with defaults, or a route parameters."""
    if old.startswith("HTTP"):
        return new.startswith(f"{old} ")
    (start, keywords), (old_start, old_keywords) = map(_parted, (new, old))
    added = keywords - old_keywords
    return start == old_start and old_keywords <= keywords and all("=" in one for one in added)


def _parted(signature):
    start, _, keywords = signature.removesuffix(")").partition("*, ")
    return start.removesuffix(", "), set(
        filter(None, re.split(r", (?=\w+(?:=|,|$))(?!\d)", keywords))
    )


if __name__ == "__main__":
    listing = Path(__file__).with_name("interface.txt")
    lines = sorted({*listing.read_text().splitlines(), *interface()})
    listing.write_text("".join(f"{line}\n" for line in lines))
