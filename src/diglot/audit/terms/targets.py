"""Finding a term's translation in a target: inflected, inside a compound, or parted."""

import re
from functools import cached_property, lru_cache
from itertools import repeat

from diglot.text.folding import unmarked
from diglot.text.languages import primary_language
from diglot.text.lemmas import WORD, bare, dictionary_for, lemma
from diglot.text.scripts import UNSPACED

_LONGEST_ENDING = 3
_SHORTEST_ROOT = 4
# What may not stand before a root: a negation, or too little to be a word of a compound.
_OTHER_WORD = re.compile(r"(?!ge\Z)[a-zа-яα-ω]{1,2}|des|dis|non|ent|mis+|anti|nicht|без|бес|роз")
_PARTICLE = re.compile(
    "(?:ab|an|auf|aus|bei|ein|fest|fort|her|herunter|hin|hinzu|hoch|los|mit|nach|um|vor|weg|weiter"
    "|zu|zuruck|zusammen|aan|af|bij|in|op|terug|toe|uit)"
)
_PARTING = "de", "nl", None


class Target:
    def __init__(self, text: str, dictionary: str | None) -> None:
        self.text, self.words, self._dictionary = text, WORD.findall(text), dictionary
        self.bare = list(map(bare, self.words))
        self.joined = f" {' '.join(self.bare)}"

    @cached_property
    def lemmas(self) -> list[str]:
        return list(map(lemma, self.words, repeat(self._dictionary)))


class TargetTerms:
    def __init__(self, language: str | None) -> None:
        self._dictionary = dictionary_for(language)
        self._parts_verbs = (language and primary_language(language)) in _PARTING

    def read(self, text: str) -> Target:
        return Target(text, self._dictionary)

    def count(self, term: str, target: Target, *, at_most: int = 1) -> int:
        """How often all its words are there, in any order."""
        if not (words := _words_and_roots(term)):
            return "".join(target.bare).count("".join(map(bare, WORD.findall(term))))
        for word, root in words:
            if target.joined.count(f" {root}") < at_most:
                at_most = min(at_most, self._count(word, root, target, at_most))
        return at_most

    def places(self, term: str, target: Target) -> list[range]:
        """Only of whole words in a row, as befits a term that is forbidden."""
        wanted = [lemma(word, self._dictionary) for word in WORD.findall(term)]
        lemmas = target.lemmas
        plain = list(map(bare, WORD.findall(term)))

        def fits(at: int, position: int) -> bool:
            word, stem = target.bare[at + position], plain[position]
            has_ending = (
                len(stem) >= _SHORTEST_ROOT
                and word[: len(stem)] == stem
                and len(word) <= len(stem) + 2
            )
            return lemmas[at + position] == wanted[position] or has_ending

        starts = range(len(lemmas) - len(wanted) + 1) if wanted else ()
        return [
            range(at, at + len(wanted))
            for at in starts
            if all(fits(at, n) for n in range(len(wanted)))
        ]

    def _count(self, word: str, root: str, target: Target, at_most: int) -> int:
        """The dictionary is slow to load, so it is asked last."""
        found = _rooted(root, target)
        if found < at_most and self._parts_verbs:
            for particle, stem in _partings(word):
                found += _parted(particle, stem, target) if stem in target.joined else 0
        if found < at_most and self._dictionary:
            found = max(found, target.lemmas.count(lemma(word, self._dictionary)))
        return found


def count_exactly(term: str, target: Target) -> int:
    """An ending in lower case may follow."""
    return len(
        _exact(term).findall(unmarked(target.text) if term not in target.text else target.text)
    )


@lru_cache(maxsize=1 << 14)
def _exact(term: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, term.split()))
    return re.compile(f"(?<![A-Za-z]){words}(?![A-Z])")


@lru_cache(maxsize=1 << 16)
def _words_and_roots(term: str) -> list[tuple[str, str]]:
    """None in a script without spaces, where the letters must be in a row."""
    return [] if UNSPACED.search(term) else [(one, _root(bare(one))) for one in WORD.findall(term)]


def _root(word: str) -> str:
    if len(word) == _SHORTEST_ROOT and word[-1] in "aeoаеоья":
        return word[:-1]
    return word[: max(len(word) - _LONGEST_ENDING, _SHORTEST_ROOT)]


def _rooted(root: str, target: Target) -> int:
    if root not in target.joined:
        return 0
    befores = (word[:at] for word in target.bare if (at := word.find(root)) >= 0)
    return sum(not _OTHER_WORD.fullmatch(before) for before in befores)


@lru_cache(maxsize=1 << 16)
def _partings(word: str) -> list[tuple[str, str]]:
    """A verb's particle, and the root of the rest."""
    verb = bare(word)
    sizes = range(2, len(verb) - _SHORTEST_ROOT) if verb.endswith("n") else ()
    return [(verb[:n], _root(verb[n:])) for n in sizes if _PARTICLE.fullmatch(verb, 0, n)]


def _parted(particle: str, root: str, target: Target) -> int:
    """As in "angemeldet", "anzumelden" and "melden Sie sich an"."""
    joined = sum(_rooted(particle + infix + root, target) for infix in ("ge", "zu"))
    return joined + (_rooted(root, target) if particle in target.bare else 0)
