"""Finding a glossary's terms in a source, in any inflection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from diglot.audit.terms.entries import Term
from diglot.text.languages import is_undetermined
from diglot.text.lemmas import WORD, bare, dictionary_for, lemma, unmarked

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3


@dataclass(slots=True)
class _Node:
    terms: list[Term] = field(default_factory=list)
    next: dict[str, "_Node"] = field(default_factory=dict)


class SourceTerms:
    """A tree of the terms' words, so that the time does not grow with their number."""

    def __init__(self, terms: Sequence[Term], language: str | None) -> None:
        is_english = is_undetermined(language) and all(term.source.isascii() for term in terms)
        self._dictionary = "en" if is_english else dictionary_for(language)
        self._keys = lru_cache(maxsize=1 << 17)(self._keys_of)
        self._root = _Node()
        for term in terms:
            node = self._root
            for word in WORD.findall(term.source):
                node = node.next.setdefault(self._key(word), _Node())
            node.terms.append(term)

    def uses(self, words: list[str]) -> Iterator[tuple[int, int, list[Term]]]:
        """The first word of each, the one after its last, and its entries. The longest counts."""
        keys, covered, root = list(map(self._keys, words)), 0, self._root.next
        for first, own in enumerate(keys):
            if first < covered or not (nodes := [root[key] for key in own if key in root]):
                continue
            stop, found = first + 1, None
            while nodes:
                terms = [term for node in nodes for term in node.terms]
                if terms := [t for t in terms if not t.is_exact or _is_spelt(t, words[first:stop])]:
                    covered, found = stop, terms
                following = keys[stop] if stop < len(keys) else ()
                nodes = [node.next[key] for node in nodes for key in following if key in node.next]
                stop += 1
            if found:
                yield first, covered, found

    def _key(self, word: str) -> str:
        if self._dictionary == "en":  # "set" is no use of "setting"
            return bare(word)
        if self._dictionary:
            return lemma(word, self._dictionary)
        word = bare(word)
        return word[:-1] if len(word) > _SHORTEST_STEM and word[-1] in "aeiouyаеиояь" else word

    def _keys_of(self, word: str) -> tuple[str, ...]:
        plain = bare(word)
        if self._dictionary:
            singular = plain.removesuffix("s") if self._dictionary == "en" else plain
            return tuple(
                dict.fromkeys(
                    (
                        plain,
                        lemma(word.lower(), self._dictionary),
                        singular,
                        lemma(word, self._dictionary),
                    )
                )
            )
        sizes = range(len(plain), max(len(plain) - _LONGEST_ENDING, _SHORTEST_STEM) - 1, -1)
        return tuple(plain[:size] for size in sizes) or (plain,)


def _is_spelt(term: Term, words: list[str]) -> bool:
    return all(map(str.startswith, map(unmarked, words), WORD.findall(unmarked(term.source))))
