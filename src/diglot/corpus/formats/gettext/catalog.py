"""What the two forms of a catalog have in common: the header, and the pairs of an entry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.formats.gettext.plurals import MAX_FORMS, declared_numbers, usual_numbers
from diglot.corpus.pairs import Languages, Pair, PluralForm, State
from diglot.corpus.units import Edit, Entry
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
        """One for each form, with the singular as the source of the form that serves 1.

        `first` has the singular. A language with one form gets a pair for each source.
        """
        if len(targets) > MAX_FORMS:
            raise InputError(f"{first.place}: more plural forms than the limit of {MAX_FORMS}")
        numbers = self._numbers or usual_numbers(self.languages.target, len(targets))
        texts = [*targets, *[""] * (len(numbers) - len(targets))]
        numbers += ((),) * (len(texts) - len(numbers))
        lacking = tuple(
            position
            for position, text in enumerate(texts)
            if not text.strip() and (numbers[position] or position >= len(targets))
        )
        pairs = [
            replace(
                first,
                source=first.source if 1 in own else plural,
                target=text,
                state=state_of(text, is_fuzzy=first.state == "fuzzy"),
                form=PluralForm(position, own, first.source, plural, lacking),
            )
            for position, (text, own) in enumerate(zip(texts, numbers, strict=True))
        ]
        return pairs if len(pairs) > 1 else [*pairs, replace(pairs[0], source=plural)]


def state_of(target: str, *, is_fuzzy: bool) -> State:
    return "untranslated" if not target.strip() else "fuzzy" if is_fuzzy else "translated"


def new_targets(entry: Entry, edit: Edit) -> dict[int, str]:
    """By the number of their form. Where two pairs share one, the plural's target counts."""
    return {
        form.position if (form := entry.pairs[position].form) else 0: new.target
        for position, new in sorted(edit.pairs.items())
        if new.target != entry.pairs[position].target
    }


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
