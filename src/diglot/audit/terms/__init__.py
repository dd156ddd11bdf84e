"""Translations that go against a glossary. It needs no model, and judges each pair on its own."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.core.errors import InputError
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.text.folding import fold
from diglot.text.tokenizer import split_words, tokenize

_SHORTEST_TERM = 4
_LONGEST_ENDING = 3


class NoTermsError(InputError):
    """The glossary is sound, but has nothing for these languages."""


class Glossary:
    """The terms of one language pair. A `Corpus` of terms is read in these `languages`."""

    def __init__(self, terms: Pairs, languages: Languages) -> None:
        translations: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
        for entry in listed(terms._matching(languages) if isinstance(terms, Corpus) else terms):
            source, target = _words(entry.source), _words(entry.target)
            if bool(source) != bool(target):
                raise InputError(f"{entry.place}: a glossary entry needs a term on both sides")
            if source:
                roots = [_root(word) for word in target if word[0].isalnum()]
                translations[source][entry.target.strip()] = roots
        if not translations:
            raise NoTermsError("the glossary has no terms")
        self._translations = translations
        self._by_start: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for words in sorted(translations, key=len, reverse=True):
            self._by_start[words[0][:2]].append(words)

    def doubts(self, pairs: Sequence[Pair]) -> Doubts:
        for index, pair in enumerate(pairs):
            words, covered = _words(pair.source), 0
            for at, word in enumerate(words):
                for term in self._by_start.get(word[:2], ()) if at >= covered else ():
                    stop = at + len(term)
                    if stop > len(words) or not all(map(_inflects, words[at:stop], term)):
                        continue
                    covered, letters = stop, "".join(_words(pair.target))
                    allowed = self._translations[term]
                    if not any(all(r in letters for r in roots) for roots in allowed.values()):
                        tokens = tokenize(pair.source)
                        start, end = tokens[at].start, tokens[stop - 1].end
                        message = f"{quoted([pair.source[start:end]])} should be {quoted(allowed)}"
                        yield index, Reason("glossary", message, 0.6, ((start, end),))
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
