"""XLIFF 1.x and 2.x, and the dialects of Trados, memoQ and Phrase: one pair for each segment."""

from diglot.corpus.format import Format
from diglot.corpus.formats.xliff.filling import FILLING
from diglot.corpus.formats.xliff.reading import read
from diglot.corpus.formats.xliff.writing import change, create
from diglot.corpus.xml.editing import xml_editor
from diglot.corpus.xml.stream import root_fit

_SUFFIXES = ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"

FORMATS = [
    Format(
        "xliff",
        _SUFFIXES,
        read,
        xml_editor(change),
        create,
        root_fit("xliff"),
        has_codes=True,
        filling=FILLING,
    )
]
