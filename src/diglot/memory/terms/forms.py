"""When two phrases are forms of one term, and which form a glossary gives."""

import re
from collections import Counter
from collections.abc import Sequence

from diglot.text.access_keys import ACCESS_KEY
from diglot.text.lemmas import bare, lemma
from diglot.text.scripts import UNSPACED

_LONGEST_ENDING = 3
_SHORTEST_STEM = 2
JAPANESE_ENDING = re.compile("[\u3041-\u309fー]+$")


def are_forms(one: Sequence[str], other: Sequence[str], dictionary: str | None) -> bool:
    """Of folded words. They may differ in their endings, and in hyphens and spaces."""
    ours, theirs = ([word for word in words if word[0].isalpha()] for words in (one, other))
    if UNSPACED.search(whole := "".join(ours)):
        stems = (JAPANESE_ENDING.sub("", text) or text for text in (whole, "".join(theirs)))
        return len(set(stems)) == 1
    if len(ours) != len(theirs):
        return bare(whole) == bare("".join(theirs))
    return all(_are_word_forms(*both, dictionary) for both in zip(ours, theirs, strict=True))


def _are_word_forms(one: str, other: str, dictionary: str | None) -> bool:
    if lemma(one, dictionary) == lemma(other, dictionary):
        return True
    one, other = bare(one), bare(other)
    stem = max(_SHORTEST_STEM, max(len(one), len(other)) - _LONGEST_ENDING)
    return one[:stem] == other[:stem]


def are_kin(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one holds the other, or their words begin alike, however long the endings are."""
    ours, theirs = "".join(one), "".join(other)
    if ours in theirs or theirs in ours:
        return True
    stems = (max(4, 2 * min(map(len, both)) // 3) for both in zip(one, other, strict=True))
    return len(one) == len(other) and all(
        a[:stem] == b[:stem] for a, b, stem in zip(one, other, stems, strict=True)
    )


def stem_key(words: Sequence[str], dictionary: str | None) -> tuple[str, ...]:
    """The same for all forms of a phrase. With no dictionary, it is so for other phrases too."""
    letters = None if dictionary else _SHORTEST_STEM
    return tuple(lemma(word, dictionary)[:letters] for word in words if word[0].isalpha())


def is_dictionary_form(words: Sequence[str], dictionary: str | None) -> bool:
    return bool(dictionary) and len(words) == 1 and lemma(words[0], dictionary) == bare(words[0])


def best_spelling(spellings: Counter[str]) -> str | None:
    """The commonest, with no access key. None for a name in code, such as `max_size`."""
    best = max(spellings, key=lambda text: (not ACCESS_KEY.search(text), spellings[text]))
    plain = " ".join(word.lstrip("_&~") for word in best.split())
    return None if "_" in plain else plain if plain.isupper() else ACCESS_KEY.sub("", plain)
