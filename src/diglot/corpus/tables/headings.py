"""What the headings of a table, or the keys of a JSON object, say about its columns."""

from collections.abc import Sequence

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import SeveralLanguagesError
from diglot.corpus.pairs import Languages
from diglot.corpus.tables.delimited import Row, column_names
from diglot.text.language_names import language_named
from diglot.text.languages import best_matches, tag_in

_SOURCE_NAMES = {
    "source",
    "src",
    "source text",
    "source segment",
    "source string",
    "source phrase",
    "source term",
    "term",
    "original",
    "msgid",
}
_TARGET_NAMES = {
    "target term",
    "target string",
    "target",
    "tgt",
    "trg",
    "target text",
    "target segment",
    "translation",
    "msgstr",
}
_FIRST_WORDS = {name.split()[0] for name in _SOURCE_NAMES | _TARGET_NAMES}
_ROW_NUMBER_NAMES = {"id", "no", "nr"}  # also the codes of three languages
_LONGEST_HEADING = 80


def filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if cell.strip()]


def names_sides(row: Row) -> bool:
    return all(_side_columns(column_names(row)))


def names_columns(row: Row) -> bool:
    if names_sides(row):
        return True
    names = column_names(row)
    languages = set(languages_in(names).values())
    has_side = any(_side_columns(names))
    return len(languages) >= 2 or (has_side and bool(languages - _ROW_NUMBER_NAMES))


def languages_in(headings: Sequence[str]) -> dict[int, str]:
    """The columns that are headed by a language."""
    tags = (language_named(h, beside=headings) or _language_of_terms(h) for h in headings)
    return {column: tag for column, tag in enumerate(tags) if tag}


def _language_of_terms(heading: str) -> str | None:
    role, tag = _role(heading.lower()) if len(heading) < _LONGEST_HEADING else ("", None)
    return tag if role == "term" else None


def _role(heading: str) -> tuple[str, str | None]:
    """A heading's name and language: source_text (en) and source_text_en are "source text"."""
    name, _, note = heading.removesuffix(")").partition("(")
    first, *rest = name.replace("_", " ").split() or [""]
    if first not in _FIRST_WORDS:
        return "", None
    for cut in range(len(rest) if not note else 0):
        if (
            tag := tag_in("-".join(rest[cut:])) or language_named(" ".join(rest[cut:]))
        ) and tag not in _ROW_NUMBER_NAMES:
            return " ".join([first, *rest[:cut]]), tag
    return " ".join([first, *rest]), language_named(note) if note else None


def _side_columns(names: list[str]) -> list[dict[int, str | None]]:
    """The columns that are called source, and those called target, with their languages."""
    roles = [_role(heading) if len(heading) < _LONGEST_HEADING else ("", None) for heading in names]
    if sum(role[0] == "term" and bool(role[1]) for role in roles) > 1:  # each is a language's
        roles = [("", None) if role[0] == "term" else role for role in roles]
    if {"src", "mt"} <= set(names) and not any(role[0] in _TARGET_NAMES for role in roles):
        roles[names.index("mt")] = "target", None  # as in COMET's tables; it is no Maltese
    if {"term", "translation"} <= set(names):  # a glossary's "source" is where a term is from
        roles = [("", None) if role[0] == "source" else role for role in roles]
    elif "term" in names and any(role[0] in _SOURCE_NAMES - {"term"} for role in roles):
        roles[names.index("term")] = "", None
    return [
        {column: tag for column, (role, tag) in enumerate(roles) if role in known}
        for known in (_SOURCE_NAMES, _TARGET_NAMES)
    ]


def named_columns(header: Row, name: str, wanted: Languages) -> tuple[list[int], Languages]:
    """The source and the target column, or none if the row is no header."""
    if not names_columns(header):
        return [], Languages()
    names = column_names(header)
    sides = _side_columns(names)
    for own in sides:
        if len(own) > 1 and len(set(own.values()) - {None}) < len(own):
            found = ", ".join(names[column] for column in sides[0] | sides[1])
            raise InputError.at(
                name,
                header.line,
                f"which two of {found} are meant? Give --columns, or rename the rest",
            )
    tags = {} if all(sides) else languages_in(names)
    if len(filled(header)) > 2 and not set(wanted) & _ROW_NUMBER_NAMES:
        tags = {column: tag for column, tag in tags.items() if tag not in _ROW_NUMBER_NAMES}
    source, target = (own or dict(tags) for own in sides)
    options = [
        [s, t]
        for s in _fitting(source, wanted.source)
        for t in _fitting(target, wanted.target)
        if s != t
    ]
    if len(options) == 1 or (options and len(source | target) == 2):
        return options[0], Languages(source[options[0][0]], target[options[0][1]])
    named = list(filter(None, (source | target).values()))
    if len(source | target) < 2:
        cause = f"only {''.join(named) or 'no language'} is recognised"
        raise InputError.at(name, header.line, f"{cause}; name two columns source and target")
    first = wanted.source or next(iter(source.values()), None)
    raise SeveralLanguagesError.among(name, header.line, named, first, wanted)


def _fitting(columns: dict[int, str | None], wanted: str | None) -> list[int]:
    if not wanted or len(columns) == 1:
        return list(columns)
    best = best_matches(wanted, filter(None, columns.values()))
    return [column for column, tag in columns.items() if tag in best]
