"""Write docs/api.md from the docstrings of the public interface.

cd tests && python -m api_reference
"""

import inspect
import re
from functools import cached_property
from pathlib import Path

from released.interface import public_objects

import diglot

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
# By package: a title, and the page that explains it.
SECTIONS = {
    "corpus": ("Corpora", "corpora"),
    "text": ("Text", "messages"),
    "memory": ("Translation models", "completion"),
    "translate": ("Translating files", "translating"),
    "audit": ("Audit", "audit"),
    "tags": ("Tags and labels", "tags"),
    "align": ("Word alignment", "alignment"),
    "lm": ("Language models", "language-models"),
    "vocab": ("Vocabulary", "vocabulary"),
    "analysis": ("Entropy of code", "vocabulary"),
    "quality": ("Quality", "quality"),
    "core": ("Errors and start-up", "safety"),
}
OPENING = """# Python API

This is all of the public interface, and it keeps working in later releases. Names with `diglot.` can be
imported; the other classes are what they return. Submodules are internal.

Wherever pairs are taken, give a `Corpus` from `read_corpus`, or any iterable of `Pair`s or of
(source, target) strings. `threads` is all cores by default, and never changes a result. `memory`,
`temp_dir` and `scheduler` are for [large corpora](large-corpora.md). Bad input raises a `DiglotError`.
"""


def prose(one, indent=""):
    """A docstring without its examples. Its notes on parameters become a list."""
    text = inspect.cleandoc(one.__doc__ or "").partition(">>>")[0]
    if text.startswith(f"{getattr(one, '__name__', '')}("):  # a named tuple's own
        return ""
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)
    parts = []
    for item in filter(None, re.split(r"\n\n|\n(?=\w+(?:, \w+)*: )", text.strip())):
        line, is_note = re.subn(r"^(\w+(?:, \w+)*): ", r"- `\1`: ", " ".join(item.split()))
        parts.append(f"\n{indent}{line}" if is_note else f"\n\n{indent}{line}")
    return "".join(parts).strip()


def described(one, lines):
    prefix = "diglot." * (getattr(diglot, one.__name__, None) is one)
    yield f"### `{prefix}{one.__name__}`"
    if not inspect.isclass(one):
        yield f"`{lines[0]}`"
    if told := prose(one):
        yield told
    fields, members = [], []
    for line in lines * inspect.isclass(one):
        call = line.partition(".")[2]
        member = getattr(one, call.partition("(")[0], None)
        if "(" in call or isinstance(member, property | cached_property):
            members.append(f"- `{call}`: {prose(member, '  ')}")
        else:
            fields.append(f"`{call}`")
    if fields:
        yield f"Fields: {', '.join(fields)}."
    if members:
        yield "\n".join(members)


def page():
    found, parts = public_objects(), [OPENING.strip()]
    order = sorted(
        found, key=lambda one: (one.__name__ not in diglot.__all__, one.__name__.lower())
    )
    assert {one.__module__.split(".")[1] for one in found} == set(SECTIONS)
    for package, (title, guide) in SECTIONS.items():
        parts += [f"## {title}", f"[{guide}.md]({guide}.md) has the examples."]
        for one in order:
            if one.__module__.split(".")[1] == package:
                parts += described(one, found[one])
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
