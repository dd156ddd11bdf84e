"""Finding a glossary's terms in a source, in any inflection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from diglot.audit.terms.entries import Term
from diglot.text.folding import unmarked
from diglot.text.languages import is_undetermined
from diglot.text.lemmas import WORD, bare, dictionary_for, lemma

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3


@dataclass(slots=True, eq=False)
class _Node:
    terms: tuple[Term, ...] = ()
    has_exact: bool = False
    next: dict[str, "_Node"] = field(default_factory=dict)


class SourceTerms:
    """A tree of the terms' words, so that the time does not grow with their number."""

    def __init__(self, terms: Sequence[Term], language: str | None) -> None:
        is_english = is_undetermined(language) and all(term.source.isascii() for term in terms)
        self._dictionary = "en" if is_english else dictionary_for(language)
        self._keys = lru_cache(maxsize=1 << 17)(self._keys_of)
        self._starts = lru_cache(maxsize=1 << 17)(lambda word: self._after([self._root], word))
        self._root = _Node()
        for term in terms:
            node = self._root
            for word in WORD.findall(term.source):
                node = node.next.setdefault(self._key(word), _Node())
            node.terms += (term,)
            node.has_exact |= term.is_exact

    def uses(self, words: list[str]) -> Iterator[tuple[range, tuple[Term, ...]]]:
        """The words of each, and its entries. The longest counts."""
        covered, count = 0, len(words)
        for first, nodes in enumerate(map(self._starts, words)):
            if not nodes or first < covered:
                continue
            stop, found, reached = first + 1, None, nodes
            while reached:
                terms = reached[0].terms
                if len(reached) > 1 or reached[0].has_exact:
                    every = (term for node in reached for term in node.terms)
                    terms = tuple(
                        t
                        for t in every
                        if not t.is_exact or _is_spelt(t.source, *words[first:stop])
                    )
                if terms:
                    covered, found = stop, terms
                if stop == count or not (reached[0].next or reached[1:]):
                    break
                reached = self._after(reached, words[stop])
                stop += 1
            if found:
                yield range(first, covered), found

    def _after(self, nodes: list[_Node], word: str) -> list[_Node]:
        return [n.next[key] for n in nodes if n.next for key in self._keys(word) if key in n.next]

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


@lru_cache(maxsize=1 << 14)
def _is_spelt(term: str, *words: str) -> bool:
    return all(map(str.startswith, map(unmarked, words), WORD.findall(unmarked(term))))
