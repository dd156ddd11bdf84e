"""The three kinds of file in which Apple's platforms keep their strings."""

from diglot.corpus.formats.apple import catalog, strings, stringsdict

FORMATS = [strings.FORMAT, stringsdict.FORMAT, catalog.FORMAT]
