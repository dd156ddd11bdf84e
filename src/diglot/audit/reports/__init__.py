"""An audit in the format that a file's name asks for."""

import os

from diglot.audit.reports.records import json_lines, write_table
from diglot.audit.reports.sarif import sarif
from diglot.audit.reports.view import Audited
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, format_suffix, open_output

_SUFFIXES = (".html", ".csv", ".xlsx", ".jsonl", ".sarif")


def check_report(path: PathLike, top: int | None) -> None:
    if os.fspath(path) != "-":
        check_choice("report format", format_suffix(path), _SUFFIXES)
    if top is not None and top < 1:
        raise InputError(f"top must be 1 or more, not {top}")


def write_report(audit: Audited, path: PathLike, top: int | None) -> None:
    check_report(path, top)
    suffix = format_suffix(path)
    if suffix in (".csv", ".xlsx"):
        write_table(audit, path, top)
        return
    with open_output(path) as stream:
        if suffix == ".html":
            from diglot.audit.reports.page import page  # Jinja is slow to load

            stream.write(page(audit, top).encode())
        elif suffix == ".sarif":
            stream.write(sarif(audit).encode())
        else:
            stream.writelines(line.encode() for line in json_lines(audit))
