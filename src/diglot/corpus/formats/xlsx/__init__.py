"""XLSX workbooks: each visible sheet is a table."""

from diglot.corpus.format import Format
from diglot.corpus.formats.xlsx.editing import WorkbookEditor
from diglot.corpus.formats.xlsx.reading import read

FORMATS = [Format("xlsx", (".xlsx", ".xlsm"), read, WorkbookEditor)]
