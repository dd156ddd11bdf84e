"""What the two forms of a gettext catalog, PO and MO, have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from diglot.text.languages import language_named

Form = TypeVar("Form")


def translations(msgid: str, plural: str | None, forms: Sequence[Form]) -> list[tuple[str, Form]]:
    """Each source with its form. Japanese has one form for both, and Polish a third, left out."""
    if plural is None:
        return [(msgid, forms[0])]
    if len(forms) == 6:  # Arabic and Welsh begin with the forms for none, one and two
        return [(msgid, forms[1]), (plural, forms[3])]
    return [(msgid, forms[0]), (plural, forms[min(1, len(forms) - 1)])]


def catalog_language(declared: str | None, name: str) -> str | None:
    """Older catalogs tell their language only by their place: de.po, or de/LC_MESSAGES/app.mo."""
    if declared and declared.upper() != "LANGUAGE":
        return declared
    path = Path(name)
    in_locale = path.parent.name == "LC_MESSAGES"
    return language_named(path.parent.parent.name if in_locale else path.name.partition(".")[0])
