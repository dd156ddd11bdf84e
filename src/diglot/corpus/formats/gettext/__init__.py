"""Gettext catalogs, as source and compiled: one pair for each entry, or for each plural form."""

from diglot.corpus.format import Format
from diglot.corpus.formats.gettext import mo, po, po_editing

FORMATS = [
    Format("po", (".po", ".pot"), po.read, po_editing.editor, fit=po.fit),
    Format("mo", (".mo",), mo.read, mo.MoEditor, compiled_from=".po"),
]
