"""Translations that go against a glossary. It needs no model, and judges each pair on its own."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.text.folding import fold
from diglot.text.tokenizer import split_words, tokenize

_SHORTEST_TERM = 4
_LONGEST_ENDING = 3
_DIRECTION_SAMPLE = 5000  # pairs


class NoTermsError(InputError):
    """The glossary is sound, but has nothing for these languages."""


class Glossary:
    """The terms of one language pair. A `Corpus` of terms is read in these `languages`."""

    def __init__(self, terms: Pairs, languages: Languages) -> None:
        self._name = str(terms) if isinstance(terms, Corpus) else "the glossary"
        entries = []
        for entry in listed(terms._matching(languages) if isinstance(terms, Corpus) else terms):
            source, target = entry.source.strip(), entry.target.strip()
            if bool(source) != bool(target):
                raise InputError(f"{entry.place}: a glossary entry needs a term on both sides")
            if source:
                entries.append((source, target))
        if not entries:
            raise NoTermsError("the glossary has no terms")
        self._entries, self._terms, self._is_met = entries, _Terms(entries), False

    def check_direction(self, pairs: Iterable[Pair]) -> None:
        """Refuse a glossary that these pairs follow better with its columns swapped."""
        sample = list(islice(pairs, _DIRECTION_SAMPLE))
        swapped = _Terms((target, source) for source, target in self._entries)
        as_given, as_swapped = (
            sum(use.is_kept for pair in sample for use in terms.uses(pair))
            for terms in (self._terms, swapped)
        )
        if as_swapped > 2 * as_given:
            raise InputError(
                f"{self._name}: the columns seem reversed, since the second has the sources' "
                "terms; swap them, or head them source and target"
            )

    def doubts(self, pairs: Sequence[Pair]) -> Doubts:
        for index, pair in enumerate(pairs):
            for first, stop, allowed, is_kept in self._terms.uses(pair):
                self._is_met = True
                if not is_kept:
                    tokens = tokenize(pair.source)
                    start, end = tokens[first].start, tokens[stop - 1].end
                    message = f"{quoted([pair.source[start:end]])} should be {quoted(allowed)}"
                    yield index, Reason("glossary", message, 0.6, ((start, end),))

    def warn_if_unused(self) -> None:
        if not self._is_met:
            source, target = (quoted([side]) for side in self._entries[0])
            log.warning(
                f"No source has a term of {self._name}, so it checked nothing; "
                f"its first entry was read as {source} → {target}"
            )


class _Use(NamedTuple):
    first: int  # of the source's words
    stop: int
    allowed: Collection[str]
    is_kept: bool


class _Terms:
    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._translations: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
        for source, target in entries:
            roots = [_root(word) for word in _words(target) if word[0].isalnum()]
            self._translations[_words(source)][target] = roots
        self._by_start: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for words in sorted(filter(None, self._translations), key=len, reverse=True):
            self._by_start[words[0][:2]].append(words)

    def uses(self, pair: Pair) -> Iterator[_Use]:
        words, covered = _words(pair.source), 0
        for at, word in enumerate(words):
            for term in self._by_start.get(word[:2], ()) if at >= covered else ():
                stop = at + len(term)
                if stop <= len(words) and all(map(_inflects, words[at:stop], term)):
                    covered, letters = stop, "".join(_words(pair.target))
                    allowed = self._translations[term]
                    is_kept = any(all(r in letters for r in roots) for roots in allowed.values())
                    yield _Use(at, stop, allowed, is_kept)
                    break


def _words(text: str) -> tuple[str, ...]:
    parted = (unicodedata.normalize("NFKD", fold(word)) for word in split_words(text))
    return tuple(
        "".join(c for c in word if not "\u0300" <= c <= "\u036f") or " " for word in parted
    )


def _root(word: str) -> str:
    return word[: max(len(word) - _LONGEST_ENDING, min(len(word) - 1, 4), min(len(word), 3))]


def _inflects(word: str, term: str) -> bool:
    if len(term) < _SHORTEST_TERM:
        return word in (term, f"{term}s")
    stem = term[:-1] if len(term) > _SHORTEST_TERM and term[-1] in "aeiouyаеиояьй" else term
    return word.startswith(stem) and len(word) <= len(stem) + _LONGEST_ENDING
