"""From the records of a PO file to entries."""

import re
from collections.abc import Iterator

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.gettext.catalog import Header
from diglot.corpus.formats.gettext.po_grammar import STRING, Record, read_records
from diglot.corpus.pairs import Pair
from diglot.corpus.plurals import state_of
from diglot.corpus.units import FUZZY, OBSOLETE, Entry, skip_reason

CHARACTERS = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))

_OPENING = re.compile(r'(?:\s*+#.*+[\r\n])*+\s*(?:msgid|msgctxt|domain)\s+"')
_HEADER = re.compile(rf'(?<![~|] )msgid\s*""\s*msgstr((?:\s*{STRING})++)'.encode())
_CHARSET = re.compile(rb"charset=\s*([\w.:-]+)", re.IGNORECASE)
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|\\(.)")
_FLAG = re.compile(r"[^\s,]+")
_OTHER_SYNTAX_FLAGS = {  # Weblate's
    "icu-message-format": "icu",
    "i18next-interpolation": "i18next",
    "md-text": "markdown",
    "rst-text": "rst",
    "percent-placeholders": "percent-placeholders",
}
_MAX_LENGTH = re.compile(r"max-length:([0-9]{1,9})")


def fit(start: str) -> float:
    return 0.9 * bool(_OPENING.match(start))


def read(file: CorpusFile) -> Iterator[Entry]:
    """A pair's line is that of its msgid."""
    if found := _HEADER.search(file.head):
        joined = b"".join(re.findall(STRING.encode(), found[1]))
        if charset := _CHARSET.search(joined):
            file.declare(charset[1].decode(), file.head.count(b"\n", 0, found.start()) + 1)
    header: Header | None = None
    for record in read_records(file):
        span = range(record.start, record.end)
        if record.is_broken:
            yield Entry.unreadable(span)
            continue
        if record.is_obsolete:
            yield Entry.skipped(span, OBSOLETE)
            continue
        line = record.fields["msgid"].line
        try:
            texts = _texts(record, line, file)
        except InputError as error:
            file.forgive(error, line)
            yield Entry.unreadable(span)
            continue
        if not texts["msgid"] and "msgctxt" not in texts:
            fields = (one.partition(":") for one in texts[record.last].split("\n"))
            header = Header({name: value for name, _, value in fields}, file)
            continue
        header = header or Header({}, file)
        pairs = _pairs(record, texts, header, file.name)
        reasons = [skip_reason(pair) for pair in pairs]
        if not file.options.untranslated and "fuzzy" in flags_of(record):
            reasons = [FUZZY]  # it is counted once, whatever its forms
        yield Entry(span, pairs, reasons, header.declared, record)


def flags_of(record: Record) -> list[str]:
    return [
        flag
        for one in record.comments
        if one.text.startswith("#,")
        for flag in _FLAG.findall(one.text, 2)
    ]


def _pairs(record: Record, texts: dict[str, str], header: Header, name: str) -> list[Pair]:
    flags = flags_of(record)
    limit = _MAX_LENGTH.search(" ".join(flags)) if flags else None
    notes = (one.text[2:].strip() for one in record.comments if one.text.startswith(("#.", "# ")))
    is_plural = "msgid_plural" in texts
    pair = Pair(
        texts["msgid"],
        texts[record.last],
        name,
        record.fields["msgid"].line,
        context=texts.get("msgctxt"),
        source_lang=header.languages.source,
        target_lang=header.languages.target,
        state=state_of("forms" if is_plural else texts["msgstr"], is_fuzzy="fuzzy" in flags),
        notes=tuple(note.encode(errors="replace").decode() for note in notes if note),
        changed=header.changed,
        syntax=tuple(filter(None, map(_syntax, flags))),
        max_length=int(limit[1]) if limit else None,
    )
    if not is_plural:
        return [pair]
    targets = [text for key, text in texts.items() if key.startswith("msgstr")]
    return header.plural_pairs(pair, texts["msgid_plural"], targets)


def _syntax(flag: str) -> str | None:
    if flag in _OTHER_SYNTAX_FLAGS:
        return _OTHER_SYNTAX_FLAGS[flag]
    return (
        flag.removeprefix("possible-").removesuffix("-format") if flag.endswith("-format") else None
    )


def _texts(record: Record, line: int, file: CorpusFile) -> dict[str, str]:
    """As msgfmt does, it minds a wrong byte in a string, but not in a comment."""

    def unescaped(match: re.Match[str]) -> str:
        if match[1]:
            return (
                match[1].encode().decode("unicode_escape").encode("latin-1").decode(file.encoding)
            )
        return CHARACTERS.get(match[2], match[0])

    texts: dict[str, str] = {}
    for key, field in record.fields.items():
        if not field.strings:
            raise InputError.at(file.name, line, "malformed PO: a keyword has no string")
        text = "".join(field.strings)
        if texts.get("msgid") != "":  # nor, here, in a translator's name in the header
            file.check_bytes(text, field.line)
        try:
            texts[key] = _ESCAPE.sub(unescaped, text) if "\\" in text else text
        except ValueError as error:
            raise InputError.at(file.name, line, f"malformed PO: {error}") from error
    return texts
