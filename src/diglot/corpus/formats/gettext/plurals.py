"""Which numbers each form of a plural serves, and so which source goes with it."""

import gettext
import re
from functools import lru_cache
from typing import TypeAlias

from diglot.text.languages import primary_language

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
    english = declared_numbers(f"nplurals={forms}; plural={'n != 1' if forms > 1 else 0};")
    assert english
    return english
