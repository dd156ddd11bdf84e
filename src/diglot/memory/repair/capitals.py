"""The case of a repaired translation's words."""

from collections.abc import Sequence

import numpy as np

from diglot.lm.search.lists import ngram_probabilities
from diglot.lm.words import UNK
from diglot.memory.completion.spelling import Habits, is_sentence_start, upper
from diglot.memory.repair.wordings import Wording
from diglot.text.folding import is_markup

_AS_FOUND = 4.0  # how much likelier a spelling is, if the word is taken from where it has that one


class Capitals:
    """For one match, whose sides are `source` and `target`."""

    def __init__(self, habits: Habits, query: Wording, source: Wording, target: Wording) -> None:
        self._habits, self._query, self._source, self._target = habits, query, source, target
        fold = habits.rules.fold
        self._copies = {fold(word): at for at, word in reversed(list(enumerate(query.words)))}
        ours, theirs, translated = (_first_word(one.words) for one in (query, source, target))
        self._is_recased = ours[:1].isupper() != theirs[:1].isupper()
        is_telling = not self._is_recased and translated not in source.words
        self._has_capital = (translated if is_telling else ours)[:1].isupper()
        self._is_shouted = _is_shouted(query.words)

    def spell(self, home: Wording, at: int, before: list[str], asked: range) -> str:
        """Word `at` of a text, after those `before`. It translates those `asked` in the query."""
        query, word, is_own = self._query, home.words[at], home is self._target
        if is_markup(word):
            return word
        if home.written[at] in (*query.written, *self._source.written) and "_" in home.written[at]:
            word = home.written[at]
        asked_words = [query.words[query.positions[position]] for position in asked]
        copy = self._copies.get(self._habits.rules.fold(word))
        was_start, starts = is_sentence_start(home.words[:at]), is_sentence_start(before)
        if is_own:
            was_copy = word in self._source.written
            if copy is not None and was_copy and word not in query.written:
                return query.written[copy]
            is_moved = was_start != starts or (self._is_recased and not _first_word(before))
            if not is_moved and not self._is_reshouted(asked_words):
                return word
        if copy is not None and self._is_name(copy):
            return query.written[copy]
        is_shouted = self._is_shouted or (bool(asked_words) and all(map(_is_caps, asked_words)))
        word = self._likeliest(word, before, is_free=was_start, is_shouted=is_shouted)
        if self._is_shouted:
            return upper(word)
        if starts and self._has_capital and word.islower():
            return upper(word[0]) + word[1:]
        return word

    def _is_name(self, at: int) -> bool:
        """Whether a word of the query is written in a way of its own."""
        word = self._query.written[at]
        is_plain = word.isalpha() and word[1:] == word[1:].lower()
        return not is_plain or self._habits.rules.fold(word) not in self._habits.spellings

    def _is_reshouted(self, asked: list[str]) -> bool:
        """Whether the query has these words in capitals and the match had not, or the reverse."""
        olds = {old.lower(): old for old in self._source.words}
        return any(
            word not in self._source.words
            and _is_caps(word) != _is_caps(olds.get(word.lower(), word))
            for word in asked
        )

    def _likeliest(self, word: str, before: list[str], *, is_free: bool, is_shouted: bool) -> str:
        """Of the spellings that the word has inside a sentence."""
        habits = self._habits
        known = habits.spellings.get(habits.rules.fold(word), ())
        options = [one for one in dict.fromkeys([word, *known]) if one.lower() == word.lower()]
        options = [one for one in options if _is_caps(one) == is_shouted] or options
        if len(options) == 1:
            return options[0]
        history = [UNK] if is_sentence_start(before) else habits.cased.history_ids(before).tolist()
        ngrams = np.array([[*history, one] for one in habits.cased.word_ids(options)], np.int32)
        odds = ngram_probabilities(habits.cased.index, ngrams).tolist()
        if options[0] == word and not is_free:
            odds[0] *= _AS_FOUND
        return options[int(np.argmax(odds))]


def _first_word(words: Sequence[str]) -> str:
    return next((word for word in words if word[0].isalpha()), "")


def _is_caps(word: str) -> bool:
    return len(word) > 1 and word.isupper()


def _is_shouted(words: Sequence[str]) -> bool:
    own = [word for word in words if word[0].isalpha()]
    return len(own) > 1 and all(map(str.isupper, own))
