"""TMX 1.1 to 1.4: one pair for each unit, in two of its languages."""

from diglot.corpus.format import Filling, Format
from diglot.corpus.formats.tmx.editing import change
from diglot.corpus.formats.tmx.reading import read
from diglot.corpus.formats.tmx.writing import create
from diglot.corpus.xml.editing import xml_editor
from diglot.corpus.xml.stream import root_fit
from diglot.corpus.xml.writing import fits_xml

FORMATS = [
    Format(
        "tmx",
        (".tmx",),
        read,
        xml_editor(change),
        create,
        root_fit("tmx"),
        has_codes=True,
        has_variants=True,
        filling=Filling(holds=fits_xml),
    )
]
