"""From a folded word back to text, in the case that it has in its place."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from diglot.lm.ngrams import Ngrams
from diglot.lm.search.lists import ngram_probabilities
from diglot.lm.words import FIRST_WORD, UNK
from diglot.memory.completion.evidence import Source
from diglot.memory.completion.spacing import SourceSpacing, Spacing
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.folding import is_markup
from diglot.text.word_rules import WordRules

_SPACING_SAMPLE = 2000  # pairs
_HINT = 20.0  # how much likelier a spelling is if the source or the closest match has it
_USUAL_SHARE, _USUAL_COUNT = 0.9, 5
_STOPS = frozenset(".!?")


class Habits:
    """How the memory's translations are written."""

    def __init__(self, cased: Ngrams, store: StoredPairs) -> None:
        self.cased = cased
        self.rules = store.rules
        self._store = store

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        by_word: dict[str, list[str]] = {}
        for spelling in self.cased.vocabulary.words[FIRST_WORD:]:
            by_word.setdefault(self.rules.fold(spelling), []).append(spelling)
        return by_word

    @cached_property
    def spacing(self) -> Spacing:
        step = max(len(self._store) // _SPACING_SAMPLE, 1)
        sources, targets = (held.texts[::step].to_pylist() for held in self._store.sides)
        return Spacing(self.rules, zip(sources, targets, strict=True))

    @cached_property
    def marks(self) -> dict[str, str]:
        """Words that come with a mark inside a sentence, as abbreviations do: "bzw" has "."."""
        held = self._store.sides[1]
        (ids, offsets), (places, bounds) = held.sentences, held.places
        marks = {}
        for mark in filter(held.words.ids.__contains__, ".'"):
            found = places[bounds[held.words.ids[mark]] : bounds[held.words.ids[mark] + 1]]
            pairs = held.owners[found]
            inner = found[(found > offsets[pairs]) & (found + 1 < offsets[pairs + 1])]
            numbers, firsts, counts = np.unique(
                ids[inner - 1], return_index=True, return_counts=True
            )
            is_usual = counts >= np.maximum(_USUAL_SHARE * np.diff(bounds)[numbers], _USUAL_COUNT)
            for number, place in zip(numbers[is_usual], inner[firsts[is_usual]], strict=True):
                word, text = held.words.words[number], held.texts[held.owners[place]].as_py()
                if word.isalpha() and f"{word}{mark} " in text.lower():
                    marks[word] = mark
        return marks


class Speller:
    """Writes the words of one source's translation."""

    def __init__(self, habits: Habits, text: str, source: Source, new: dict[str, str]) -> None:
        """`new` has the spellings of words that only confirmed pairs have."""
        self._new = new
        self._habits, self._rules = habits, habits.rules
        self._text = text
        self._source = source
        self._is_shouted = text.isupper() and sum(t.text.isalpha() for t in source.tokens) > 1
        first = next((token.text for token in source.tokens if token.text[0].isalpha()), "")
        self._has_capital = first[:1].isupper()
        self._copies = {habits.rules.fold(token.text): token.text for token in source.tokens}

    def has_free_case(self, before: Sequence[str]) -> bool:
        """Whether a capital after these words says nothing about the word."""
        return self._is_shouted or is_sentence_start(before)

    def spell(self, word: str, before: list[str], typed: str) -> str:
        """A folded word as it is written after the words `before`, if it starts as `typed`."""
        if is_markup(word):
            return word
        options = self._habits.spellings.get(word, [])
        hints = self._hints.get(word, [])
        options = options + [hint for hint in hints if hint not in options]
        options = [option for option in options if option.startswith(typed)] or options
        if "_" not in typed and "_" not in self._copies.get(word, "")[1:]:  # an access key's mark
            options = [option for option in options if "_" not in option] or options
        is_start = is_sentence_start(before)
        is_capital = is_start and self._has_capital
        spelling = self._confirmed.get((len(before), word))
        if spelling is None:
            spelling = options[0] if options else self._new.get(word, word)
            if len(options) > 1:
                spelling = self._likeliest(options, hints, None if is_start else before)
            is_copy = spelling == self._copies.get(word)
            if self._is_shouted:
                spelling = upper(spelling)
            elif is_capital and spelling.islower() and not is_copy:
                spelling = upper(spelling[0]) + spelling[1:]
        spelling = self._rules.plain(spelling)
        rest = spelling[self._covered(spelling, typed) :]
        is_shouted = len(typed) > 1 and typed.isupper() and not spelling.startswith(typed)
        return typed + (rest.upper() if is_shouted else rest)

    def _covered(self, spelling: str, typed: str) -> int:
        """How many letters of a spelling were typed. Folding drops the "_" of "max_size"."""
        letters = len(fold_start(typed, self._rules))
        if "_" not in spelling or not typed:
            return letters
        if spelling.lower().startswith(typed.lower()):
            return len(typed)
        lengths = (len(fold_start(spelling[:end], self._rules)) for end in range(len(spelling)))
        return next((end for end, length in enumerate(lengths) if length >= letters), len(spelling))

    @cached_property
    def spacing(self) -> SourceSpacing:
        return self._habits.spacing.of_source(self._text, self._targets)

    def _likeliest(self, options: list[str], hints: list[str], before: list[str] | None) -> str:
        """With no words `before`, the form that a word has inside a sentence."""
        cased = self._habits.cased
        history = [UNK] if before is None else cased.history_ids(before).tolist()
        ngrams = np.array([[*history, word] for word in cased.word_ids(options)], np.int32)
        odds = ngram_probabilities(cased.index, ngrams).tolist()
        hinted = [odd * _HINT ** (one in hints) for odd, one in zip(odds, options, strict=True)]
        return options[hinted.index(max(hinted))]

    @cached_property
    def _targets(self) -> list[str]:
        return [match.store.text(1, match.number) for match in self._source.matches]

    @cached_property
    def _hints(self) -> dict[str, list[str]]:
        """Spellings from the source and the matches. A first word's capital says little."""
        hints: dict[str, list[str]] = {}
        known = self._habits.spellings
        for number, text in enumerate([self._text, *self._targets]):
            for position, spelling in enumerate(self._rules.split(text)):
                word = self._rules.fold(spelling)
                is_telling = number < 2 and (position > 0 or not spelling.istitle())
                if word not in hints and (is_telling or word not in known):
                    hints[word] = [spelling]
        return hints

    @cached_property
    def _confirmed(self) -> dict[tuple[int, str], str]:
        if self._source.confirmed is None:
            return {}
        pair = self._source.confirmed.store.pair(self._source.confirmed.number)
        words = self._rules.split(pair.target) if pair.source == self._text else []
        return {(position, self._rules.fold(word)): word for position, word in enumerate(words)}


def fold_start(start: str, rules: WordRules) -> str:
    """The start of a word, folded as it is when a letter follows."""
    return rules.fold(f"{start}a")[:-1] if start[1:].endswith("_") else rules.fold(start)


def is_sentence_start(before: Sequence[str]) -> bool:
    for word in reversed(before):
        if word in _STOPS or word[0].isalnum():
            return word in _STOPS
    return True


def upper(text: str) -> str:
    """Letter for letter, so "ß" stays."""
    return "".join(big if len(big := letter.upper()) == 1 else letter for letter in text)
