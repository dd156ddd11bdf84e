"""What the two forms of a catalog have in common: the header, and the pairs of an entry."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.plurals import declared_numbers, plural_pairs, usual_numbers
from diglot.text.language_names import language_named
from diglot.text.languages import tag_in


class Header:
    def __init__(self, fields: Mapping[str, str], file: CorpusFile) -> None:
        fields = {name.strip().lower(): value.strip() for name, value in fields.items()}
        target = _language(fields.get("language", ""), file.name)
        self.declared = Languages(fields.get("x-source-language") or None, target)
        self.languages = file.languages(self.declared)
        revised = fields.get("po-revision-date", "")
        self.changed = file.time(revised) if revised[:1].isdigit() else None
        try:
            self._numbers = declared_numbers(fields.get("plural-forms", ""))
        except ValueError as error:
            file.say(f"{file.name}: Plural-Forms cannot be used ({error}); taking the usual forms.")
            self._numbers = None

    def plural_pairs(self, first: Pair, plural: str, targets: Sequence[str]) -> list[Pair]:
        numbers = self._numbers or usual_numbers(self.languages.target, len(targets))
        return plural_pairs(first, plural, targets, numbers)


def _language(declared: str, name: str) -> str | None:
    """Older catalogs tell their language only by their place: de.po, or de/LC_MESSAGES/app.mo."""
    if declared and declared.upper() != "LANGUAGE":
        return (
            declared
            if len(declared) < 4 or tag_in(declared)
            else language_named(declared) or declared
        )
    path = Path(name)
    if path.parent.name == "LC_MESSAGES":
        return tag_in(path.parent.parent.name)
    stem = path.name.partition(".")[0]
    return tag_in(stem) or (language_named(stem) if len(stem) > 3 else None)
