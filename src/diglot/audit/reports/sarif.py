"""An audit as SARIF 2.1.0, which code scanning reads."""

import json
import os
from pathlib import Path
from urllib.parse import quote

import diglot
from diglot.audit.reports.notices import TITLES, Notice, notices
from diglot.audit.reports.view import Audited

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"})


def sarif(audit: Audited) -> str:
    found = list(notices(audit))
    kinds = sorted({notice.kind for notice in found})
    rules = [{"id": kind, "shortDescription": {"text": TITLES[kind]}} for kind in kinds]
    results = [_result(notice, kinds, audit._accepted is not None) for notice in found]
    run = {
        "tool": {"driver": {"name": "diglot", "version": diglot.__version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not audit.errors}],
        "results": results,
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1) + "\n"


def _result(notice: Notice, kinds: list[str], has_baseline: bool) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": notice.kind,
        "ruleIndex": kinds.index(notice.kind),
        "level": "note" if notice.is_accepted else "error",
        "message": {"text": _as_text(notice.message)},
        "partialFingerprints": {"diglot/v1": notice.identity},
    }
    if notice.file:
        place = {
            "artifactLocation": {"uri": _uri(notice.file)},
            "region": {"startLine": notice.line},
        }
        result["locations"] = [{"physicalLocation": place}]
    if has_baseline:
        result["baselineState"] = "unchanged" if notice.is_accepted else "new"
    return result


def _uri(file: str) -> str:
    return Path(file).as_uri() if Path(file).is_absolute() else quote(os.fsencode(file))


def _as_text(message: str) -> str:
    """SARIF reads `{0}` as an argument and `[a](b)` as a link."""
    return message.translate(_ESCAPES)
