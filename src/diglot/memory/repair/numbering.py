"""Placeholders that a program fills in by their order, and the numbers that free them from it."""

import re
from collections.abc import Sequence

from diglot.align.links.arrays import Link
from diglot.corpus.pairs import Pair

_NUMBERED = re.compile(r"%(\d+)\$")
_WITH_NUMBERS = {"c", "objc", "php", "java-printf", "javascript"}


def is_by_order(word: str) -> bool:
    return word[0] == "%" and word[1:] not in ("", "%", "m") and not _is_named(word)


def _is_named(word: str) -> bool:
    return (
        word[1] in "({<"
        or word[-1].isdigit()
        or word[-1] == "%"
        or word[1:].isupper()
        or "$" in word
    )


def unnumbered(
    source: list[str], target: list[str], links: Sequence[Link]
) -> tuple[list[str], Sequence[Link]]:
    """The target with "%s" for "%2$s", and each such word linked to the value that it takes."""
    values = [i for i, word in enumerate(source) if is_by_order(word)]
    if not values:
        return target, links
    plain, sure, count = list(target), {}, 0
    for j, word in enumerate(target):
        if numbered := _NUMBERED.match(word):
            number, word = int(numbered[1]), "%" + word[numbered.end() :]
        elif is_by_order(word):
            number = count = count + 1
        else:
            continue
        if 0 < number <= len(values) and source[values[number - 1]] == word:
            plain[j], sure[j] = word, values[number - 1]
    return plain, [(i, j) for i, j in links if j not in sure] + [(i, j) for j, i in sure.items()]


def renumber(words: list[str], owners: Sequence[int], query: list[str], match: Pair) -> bool:
    """Give placeholders the numbers of their values, if they need them or the match had them.

    `owners` are the places in the query that the words translate. False if it cannot be done.
    """
    values = [i for i, word in enumerate(query) if is_by_order(word)]
    places = [j for j, word in enumerate(words) if is_by_order(word)]
    taken = [
        owners[j] if owners[j] in values and query[owners[j]] == words[j] else -1 for j in places
    ]
    for n, j in enumerate(places):
        if taken[n] < 0 or taken[n] in taken[:n]:
            free = (i for i in values if i not in taken and query[i] == words[j])
            taken[n] = next(free, taken[n])
    had_numbers = bool(_NUMBERED.search(match.target)) and not _NUMBERED.search(match.source)
    if -1 in taken or (taken == sorted(set(taken)) and not had_numbers):
        return True
    if not had_numbers and _WITH_NUMBERS.isdisjoint(match.syntax):
        return False
    for j, value in zip(places, taken, strict=True):
        words[j] = f"%{values.index(value) + 1}${words[j][1:]}"
    return True
