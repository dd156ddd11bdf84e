"""Gettext catalogs, as source and compiled: one pair for each entry, or for each plural form."""

from diglot.corpus.format import Filling, Format
from diglot.corpus.formats.gettext import mo, po, po_editing, templates

_FILLING = Filling(
    lambda _entry: True,
    po_editing.holds,
    lambda entry, _position: "read-only" in po.flags_of(entry.origin),  # Weblate's
    started=templates.started,
)
FORMATS = [
    Format("po", (".po", ".pot"), po.read, po_editing.editor, fit=po.fit, filling=_FILLING),
    Format("mo", (".mo",), mo.read, mo.MoEditor, compiled_from=".po"),
]
