"""The new findings, as a CI service or an editor takes them from standard output."""

import json
from collections.abc import Callable
from typing import Literal, TypeAlias

from diglot.audit.reports.notices import TITLES, UNREADABLE, Notice, notices
from diglot.audit.reports.view import Audited
from diglot.core.errors import check_choice
from diglot.core.printing import printable

Style: TypeAlias = Literal["github", "gitlab", "text"]

_IN_MESSAGE = str.maketrans({"%": "%25"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(audit: Audited, style: Style) -> str:
    check_choice("style of annotation", style, _STYLES)
    return _STYLES[style]([notice for notice in notices(audit) if not notice.is_accepted])


def _github(found: list[Notice]) -> str:
    """Workflow commands."""

    def command(notice: Notice) -> str:
        place = {"file": notice.file, "line": str(notice.line)} if notice.file else {}
        properties = ",".join(
            f"{name}={printable(value).translate(_IN_PROPERTY)}"
            for name, value in (place | {"title": TITLES[notice.kind]}).items()
        )
        return f"::error {properties}::{printable(notice.message).translate(_IN_MESSAGE)}\n"

    return "".join(map(command, found))


def _gitlab(found: list[Notice]) -> str:
    """A Code Quality report."""
    issues = [
        {
            "check_name": notice.kind,
            "description": f"{TITLES[notice.kind]}: {printable(notice.message)}",
            "fingerprint": notice.identity,
            "severity": "blocker" if notice.kind == UNREADABLE else "major",
            "location": {"path": notice.file, "lines": {"begin": notice.line}},
        }
        for notice in found
    ]
    return json.dumps(issues, indent=1) + "\n"


def _text(found: list[Notice]) -> str:
    """As a compiler tells its errors. The log has those of unreadable files."""
    return "".join(
        printable(f"{notice.file}:{notice.line}: {notice.kind}: {notice.message}") + "\n"
        for notice in found
        if notice.kind != UNREADABLE
    )


_STYLES: dict[str, Callable[[list[Notice]], str]] = {
    "github": _github,
    "gitlab": _gitlab,
    "text": _text,
}
