"""XLSX workbooks: each visible sheet is a table."""

from diglot.corpus.format import Filling, Format, holds_anything
from diglot.corpus.formats.xlsx.editing import WorkbookEditor
from diglot.corpus.formats.xlsx.reading import read

_FILLING = Filling(lambda entry: "state" in entry.origin.layout.details, holds_anything)
FORMATS = [Format("xlsx", (".xlsx", ".xlsm"), read, WorkbookEditor, filling=_FILLING)]
