"""Terms that are translated against the memory's habit, or against a glossary."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from diglot.align.words import WHOLE
from diglot.audit.background import Background
from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.audit.sides import Side
from diglot.core.columns import column_of, take
from diglot.core.errors import InputError
from diglot.corpus.pairs import Pair
from diglot.text.word_rules import WordRules

_LEAST_USES = 20
_HABIT = 0.93  # of a word's uses
_SHORTEST_TERM = 4
_LONGEST_ENDING = 3


@lru_cache(maxsize=1 << 16)
def _bare(word: str) -> str:
    """Without accents, which inflection may change, as from "Satz" to "Sätze"."""
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")


def _root(word: str) -> str:
    """What every inflected form of a word is expected to hold."""
    bare = _bare(word)
    return bare[: max(len(bare) - _LONGEST_ENDING, min(len(bare) - 1, 4), min(len(bare), 3))]


def _letters_of(side: Side, pair: int) -> str:
    """A segment's words run together, so that a root is found inside a compound too."""
    return "".join(_bare(side.folded[word]) for word in side.ids[side.span(pair)].tolist())


def habit_doubts(background: Background, source: Side, target: Side) -> Doubts:
    """A word that nearly always gets one translation, and that is linked to another one here."""
    lexicon = background.lexicon
    partners = target.offsets[source.owners] + source.evidence.partners
    candidates = (
        source.is_word & (source.letters >= _SHORTEST_TERM) & (source.others >= _LEAST_USES)
    )
    candidates &= (source.evidence.confidences > 0.5) & target.is_word[partners]
    firsts, stops = (lexicon.starts[source.word_ids + step] for step in (0, 1))
    candidates &= firsts < stops
    candidates[candidates] = (
        lexicon.emitted[firsts[candidates]] != target.word_ids[partners[candidates]]
    )

    known = target.known_words.level(WHOLE).vocabulary.column

    written = np.argsort(np.bincount(target.ids), kind="stable").tolist()  # the commonest wins
    spellings = {target.folded[word]: target.vocabulary.words[word] for word in written}

    @cache
    def habit_of(word: int) -> tuple[str, float]:
        """The usual translation, and the links to any form of it."""
        cells = slice(*lexicon.starts[word : word + 2])
        forms = take(known, lexicon.emitted[cells]).to_pylist()
        root = _root(forms[0])
        is_alike = [root in _bare(form) for form in forms]
        return forms[0], float(lexicon.links[cells][is_alike].sum())

    for token in np.flatnonzero(candidates).tolist():
        usual, uses = habit_of(int(source.word_ids[token]))
        pair, partner = int(source.owners[token]), partners[token]
        if (
            uses < _HABIT * source.others[token]
            or target.others[partner] > 3 * uses  # a function word that is linked by mistake
            or target.folded[target.ids[partner]] == source.folded[source.ids[token]]  # a name
            or _root(usual) in _letters_of(target, pair)
        ):
            continue
        term = source.tokens(pair)[token - source.offsets[pair]]
        found = target.tokens(pair)[source.evidence.partners[token]]
        spelling = spellings.get(usual, usual)
        message = (
            f"{quoted([term.text])} is {quoted([spelling])} in about {uses:,.0f} other places, "
            f"and {quoted([found.text])} here"
        )
        risk = 0.2 * uses / (uses + 2 * _LEAST_USES)
        yield pair, Reason("term", message, risk, (term[1:],), (found[1:],))


class _Term(NamedTuple):
    words: tuple[str, ...]
    translations: dict[str, list[str]]  # each as written, with the roots of its words


class TermList:
    """Source terms, each with the translations that are allowed."""

    def __init__(self, entries: Iterable[Pair], rules: WordRules) -> None:
        terms: dict[tuple[str, ...], _Term] = {}
        for entry in entries:
            source, target = (_folded(text, rules) for text in (entry.source, entry.target))
            if bool(source) != bool(target):
                raise InputError(f"{entry.place}: a glossary entry needs a term on both sides")
            if words := tuple(map(_bare, source)):
                roots = [_root(word) for word in target if word[0].isalnum()]
                terms.setdefault(words, _Term(words, {})).translations[entry.target.strip()] = roots
        if not terms:
            raise InputError("the glossary has no terms")
        # Longer terms come first, and hide the terms inside them.
        self._by_root: dict[str, list[_Term]] = defaultdict(list)
        for words in sorted(terms, key=len, reverse=True):
            self._by_root[_root(words[0])].append(terms[words])

    def doubts(self, source: Side, target: Side) -> Doubts:
        starting = [self._starting_with(_bare(word)) for word in source.folded]
        covered = 0
        for token in np.flatnonzero(np.array(list(map(bool, starting)))[source.ids]).tolist():
            pair = int(source.owners[token])
            for term in starting[source.ids[token]] if token >= covered else ():
                stop = token + len(term.words)
                words = [_bare(source.folded[word]) for word in source.ids[token:stop].tolist()]
                if stop > source.offsets[pair + 1] or not all(map(_inflects, words, term.words)):
                    continue
                covered, letters = stop, _letters_of(target, pair)
                allowed = term.translations.values()
                if not any(all(root in letters for root in roots) for roots in allowed):
                    yield pair, _violation(term, pair, slice(token, stop), source, target)
                break

    def _starting_with(self, word: str) -> list[_Term]:
        shortest = max(len(word) - 2 * _LONGEST_ENDING, 1)
        roots = (word[:length] for length in range(shortest, len(word) + 1))
        terms = [t for root in roots for t in self._by_root.get(root, ())]
        terms = [term for term in terms if _inflects(word, term.words[0])]
        return sorted(terms, key=lambda term: (-len(term.words), term.words[0] != word))


def _violation(term: _Term, pair: int, tokens: slice, source: Side, target: Side) -> Reason:
    is_term = np.zeros(source.lengths[pair], bool)
    is_term[tokens.start - source.offsets[pair] : tokens.stop - source.offsets[pair]] = True
    is_linked = np.zeros(target.lengths[pair], bool)
    is_linked[source.evidence.partners[tokens][source.evidence.confidences[tokens] > 0.5]] = True
    spans = source.stretches(pair, is_term)
    message = f"{quoted(source.quotes(pair, spans))} should be {quoted(term.translations)}"
    return Reason("glossary", message, 0.6, spans, target.stretches(pair, is_linked))


def _inflects(word: str, term: str) -> bool:
    """Whether a word of the text can be a form of a term's word: "files", but not "filter"."""
    if len(term) < _SHORTEST_TERM:
        return word in (term, f"{term}s")
    stem = term[:-1] if len(term) > _SHORTEST_TERM and term[-1] in "aeiouyаеиояьй" else term
    return word.startswith(stem) and len(word) <= len(stem) + _LONGEST_ENDING


def _folded(text: str, rules: WordRules) -> list[str]:
    return list(rules.fold_column(column_of(rules.split(text))).to_pylist())
