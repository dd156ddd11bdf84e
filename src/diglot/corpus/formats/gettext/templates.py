"""From a template to a language's catalog, as `msginit` makes it."""

import re
from collections.abc import Iterator

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.gettext import po
from diglot.corpus.formats.gettext.po_editing import new_flags
from diglot.corpus.formats.gettext.po_grammar import Record, read_records
from diglot.corpus.plurals import declared_numbers, usual_formula
from diglot.corpus.splicing import Replacement, line_end_in, replaced
from diglot.corpus.units import Entry
from diglot.text.languages import primary_language

_NO_CHARSET = re.compile(r"charset=(?:CHARSET|(?:US-)?ASCII)\b", re.IGNORECASE)


def started(file: CorpusFile, language: str | None) -> str | None:
    """With the language, the plural formula and the charset that its header lacks.

    A catalog with no translations that only its path calls English is a template too.
    """
    entries = [entry for entry in po.read(file) if entry.pairs]
    if not entries:
        return None
    first = next(read_records(file))
    header = None if first.is_obsolete or any(first.fields["msgid"].strings) else first
    lines = re.findall(r".+?(?:\\n|$)", "".join(header.fields["msgstr"].strings)) if header else []
    fields = {line.partition(":")[0].strip().lower(): line.removesuffix("\\n") for line in lines}
    values = {name: line.partition(":")[2].strip() for name, line in fields.items()}

    own, new = entries[0].languages.target, {}
    plurals = [entry for entry in entries if entry.pairs[0].form]
    is_template = values.get("language", "").upper() in ("", "LANGUAGE") and _are_blank(entries)
    is_new = is_template and primary_language(own or "en") == "en"
    if language := (language if is_new else own or language):
        if is_template:
            new["Language"] = _as_locale(language)
        lacks_formula = "INTEGER" in values.get("plural-forms", "INTEGER")
        if is_new or (plurals and lacks_formula and _are_blank(plurals)):
            new["Plural-Forms"] = usual_formula(language)
    if _NO_CHARSET.search(values.get("content-type", "charset=CHARSET" * bool(new))):
        charset = "UTF-8" if file.encoding.lower() == "utf-8" else file.encoding
        new["Content-Type"] = f"text/plain; charset={charset}"
    if not new:
        return None

    fields |= {name.lower(): f"{name}: {value}" for name, value in new.items()}
    strings = "\n".join(['msgstr ""', *(f'"{line}\\n"' for line in fields.values())])
    changes = [(first.start, first.start, f'msgid ""\n{strings}\n\n')]
    if header:
        field = header.fields["msgstr"]
        changes = [(field.start, field.end, strings), *new_flags(header, is_fuzzy=False)]
    if numbers := declared_numbers(new.get("Plural-Forms", "")):
        changes += _blank_forms([entry.origin for entry in plurals], len(numbers))
    text = "".join(file.chunks(lenient=True))
    line_end = line_end_in(text)
    return replaced(text, ((a, b, piece.replace("\n", line_end)) for a, b, piece in changes))


def _are_blank(entries: list[Entry]) -> bool:
    return not any(pair.target for entry in entries for pair in entry.pairs)


def _blank_forms(records: list[Record], count: int) -> Iterator[Replacement]:
    forms = "\n".join(f'msgstr[{number}] ""' for number in range(count))
    for record in records:
        yield record.fields["msgstr[0]"].start, record.fields[record.last].end, forms


def _as_locale(tag: str) -> str:
    return tag.replace("-", "_")
