"""Which numbers each form of a plural serves, and so which source goes with it."""

import gettext
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from diglot.core.errors import InputError
from diglot.corpus.pairs import Pair, PluralForm, State
from diglot.corpus.units import Edit, Entry
from diglot.text.languages import primary_language
from diglot.text.plural_categories import CATEGORIES, numbers_by_category

MAX_FORMS = 100

# For each form, the first numbers that choose it
Numbers: TypeAlias = tuple[tuple[int, ...], ...]

_FORMULA = re.compile(r"nplurals\s*=\s*([0-9]{1,9})\s*;\s*plural\s*=([^;]+)")
_COUNTS = (*range(1002), 1_000_000, 2_000_000)  # French and Spanish have a form for millions
_EXAMPLES = 10


@lru_cache(maxsize=256)
def declared_numbers(plural_forms: str) -> Numbers | None:
    """None for a header with no formula. Raises ValueError for one that cannot be used."""
    if not plural_forms or "INTEGER" in plural_forms:  # as in a template
        return None
    if not (found := _FORMULA.search(plural_forms)) or not 0 < int(found[1]) <= MAX_FORMS:
        raise ValueError(f'it is not "nplurals=N; plural=FORMULA;" with N up to {MAX_FORMS}')
    choose = gettext.c2py(found[2].strip())
    numbers: list[list[int]] = [[] for _ in range(int(found[1]))]
    for count in _COUNTS:
        try:
            form = choose(count)
        except ZeroDivisionError as error:
            raise ValueError("it divides by zero") from error
        if not 0 <= form < len(numbers):
            raise ValueError(f"it gives form {form} for {count}, and nplurals is {len(numbers)}")
        numbers[form].append(count)
    return tuple(tuple(own[:_EXAMPLES]) for own in numbers)


@lru_cache(maxsize=256)
def usual_numbers(language: str | None, forms: int) -> Numbers:
    """Without a formula: the language's own if it has this many forms, or else English's."""
    from babel import localedata
    from babel.messages.plurals import get_plural

    if language and localedata.exists(code := primary_language(language)):
        usual = get_plural(code)
        if usual.num_plurals == forms and (numbers := declared_numbers(usual.plural_forms)):
            return numbers
    english = declared_numbers(
        f"nplurals={min(forms, MAX_FORMS)}; plural={'n != 1' if forms > 1 else 0};"
    )
    assert english
    return english


@lru_cache(maxsize=256)
def usual_formula(language: str | None) -> str:
    """For a new catalog. Few have French's or Spanish's form for millions, so it is left out."""
    from babel import localedata
    from babel.messages.plurals import get_plural

    code = primary_language(language or "")
    formula = get_plural(code if code and localedata.exists(code) else "en").plural_forms
    numbers = declared_numbers(formula) or ()
    if len(numbers) == 3 and numbers[1][:1] == (1_000_000,):
        return f"nplurals=2; plural=({'n > 1' if 0 in numbers[0] else 'n != 1'});"
    return formula


def usual_form_count(language: str | None) -> int:
    return len(declared_numbers(usual_formula(language)) or ())


def plural_pairs(first: Pair, plural: str, targets: Sequence[str], numbers: Numbers) -> list[Pair]:
    """One for each form, with the singular as the source of the form that serves 1.

    `first` has the singular. A language with one form gets a pair for each source.
    """
    if len(targets) > MAX_FORMS:
        raise InputError(f"{first.place}: more plural forms than the limit of {MAX_FORMS}")
    texts = [*targets, *[""] * (len(numbers) - len(targets))]
    declared = len(numbers)
    numbers += ((),) * (len(texts) - declared)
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
            form=PluralForm(position, own, first.source, plural, lacking, (), position >= declared),
        )
        for position, (text, own) in enumerate(zip(texts, numbers, strict=True))
    ]
    for position, own in enumerate(numbers):
        if own[:3] == (0, 1, 2) or len(numbers) == 1:
            pairs.insert(position + 1, replace(pairs[position], source=plural))
            break
    return pairs


def category_pairs(
    first: Pair, sources: Mapping[str, str], targets: Mapping[str, str], possible: Collection[str]
) -> Iterator[tuple[str, Pair]]:
    """The same for forms that are named after CLDR's categories, each with its name."""
    usual = numbers_by_category(first.target_lang)
    names = [
        name
        for name in CATEGORIES
        if name in possible and (name in targets or usual.get(name) or name == "other")
    ]
    # With no language to go by, English has the form for 1. Many programs have one for 0 too.
    guessed = {"zero": [0], "one": [1], "other": [] if usual else [*range(2, 12)]}
    numbers = tuple(tuple(usual.get(name, guessed.get(name, []))[:_EXAMPLES]) for name in names)
    plural = sources.get("other", "")
    first = replace(first, source=sources.get("one", plural))
    for pair in plural_pairs(first, plural, [targets.get(name, "") for name in names], numbers):
        assert pair.form
        name = names[pair.form.position]
        is_for_none = name == "zero" and pair.form.numbers == (0,)
        source = sources.get(name, pair.source) if is_for_none else pair.source
        yield name, replace(pair, source=source, form=pair.form._replace(names=tuple(names)))


def covers(numbers: Sequence[int], others: Sequence[int]) -> bool:
    """Whether one form serves all the numbers of another, as far as their examples show."""
    if not (numbers and others):
        return not (numbers or others)
    known = [one for one in others if len(numbers) < _EXAMPLES or one <= numbers[-1]]
    return bool(known) and set(known) <= set(numbers)


def messages_in(pairs: Sequence[Pair]) -> Iterator[list[int]]:
    """The positions of each plural's pairs, and of each other pair on its own."""
    own: list[int] = []
    for position, pair in enumerate(pairs):
        if own and not is_next_form(pairs[own[-1]], pair):
            yield own
            own = []
        own.append(position)
    if own:
        yield own


def is_next_form(last: Pair, pair: Pair) -> bool:
    if not (last.form and pair.form) or (last.unit, last.context) != (pair.unit, pair.context):
        return False
    is_later = last.form.position < pair.form.position
    return last.form[2:4] == pair.form[2:4] and (is_later or last.form == pair.form)


def state_of(target: str, *, is_fuzzy: bool = False) -> State:
    return "untranslated" if not target.strip() else "fuzzy" if is_fuzzy else "translated"


def new_targets(entry: Entry, edit: Edit) -> dict[int, str]:
    """By the number of their form. Where two pairs share one, the plural's target counts."""
    return {
        form.position if (form := entry.pairs[position].form) else 0: new.target
        for position, new in sorted(edit.pairs.items())
        if new.target != entry.pairs[position].target
    }
