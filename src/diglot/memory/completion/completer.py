"""From raw text to suggestions. `completion_score` has the score itself."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from diglot.core.arrays import Float64s, Int32s
from diglot.lm.search.lists import weighted_lists
from diglot.lm.words import FIRST_WORD
from diglot.memory.completion.evidence import SENTENCE_END, Source, SourceReader
from diglot.memory.completion.predictor import Predictor
from diglot.memory.completion.score import ANY_CASE, LOWER_CASE, UPPER_CASE, top_words, weigh
from diglot.memory.completion.spelling import Habits, Speller, fold_start
from diglot.memory.matches import spans_of
from diglot.memory.results import Suggestion, Suggestions, is_confident
from diglot.text.messages.message import Span
from diglot.text.scripts import UNSPACED

_CACHED_SOURCES = 128
_CACHED_HISTORIES = 6  # for each source
_LONGEST_PREFIX = 24  # tokens; an unfinished tag has many
_CONFIRMED_SHARE = 0.98
_RIVALS = 10  # words that share out the chance of a begun one
_LONGEST_RUN = 40  # tokens
_RUN_CELLS = 20_000_000  # each word of a run weighs every typed word against every source word
_LEAST_LIT = 0.03
_ALSO_LIT = 0.25  # a neighbour of the lit word, as for a compound


class NextWords(NamedTuple):
    """The chance of each word after some words. One that is no candidate has `scale` times P."""

    history: Int32s
    scores: Float64s
    scale: float
    attention: Float64s


class TypedCut(NamedTuple):
    """One way to cut what was typed into whole words and the start of another."""

    before: list[str]
    start: int
    prefix: str


class Choice(NamedTuple):
    score: float
    word: str
    cut: TypedCut


class Ranking(NamedTuple):
    """The best choices, and the chances that the last word is whole, and that it ends the text."""

    choices: list[Choice]
    whole: float
    ending: float


class NewWords(NamedTuple):
    """The folded words that only confirmed pairs have."""

    spellings: dict[str, str]
    in_order: list[str]


class Completer:
    """Completion from one state of the memory. A confirmation makes a new one."""

    def __init__(
        self, predictor: Predictor, habits: Habits, reader: SourceReader, new_words: NewWords
    ) -> None:
        self.predictor = predictor
        self.habits = habits
        self.reader = reader
        self.new_words = new_words
        self.of_source = lru_cache(maxsize=_CACHED_SOURCES)(
            lambda text: SourceCompleter(self, text)
        )


class SourceCompleter:
    """The work on one source."""

    def __init__(self, completer: Completer, text: str) -> None:
        self._predictor = completer.predictor
        self._marks = completer.habits.marks
        self._new_words = completer.new_words.in_order
        self._rules = completer.habits.rules
        self.source: Source = completer.reader.read(text, self._predictor.ngrams)
        self._speller = Speller(completer.habits, text, self.source, completer.new_words.spellings)
        self._recent: deque[tuple[list[str], NextWords]] = deque(maxlen=_CACHED_HISTORIES)
        match = self.source.confirmed
        self._confirmed = match.store.sides[1].sentence(match.number) if match else None

    def complete(self, typed: str, k: int) -> list[Suggestion]:
        return self._suggestions(typed, self._choose(typed, k).choices)

    def continuation(self, typed: str, confidence: float) -> Suggestion | None:
        return self._run(typed, self._choose(typed, _RIVALS).choices, confidence)

    def suggest(self, typed: str, k: int, accepted: bool, confidence: float | None) -> Suggestions:
        choices, whole, ending = self._choose(
            typed, k if confidence is None else max(k, _RIVALS), accepted
        )
        everything = whole + sum(one.score for one in choices[:k] if one.cut.prefix)
        return Suggestions(
            self._suggestions(typed, choices[:k]),
            None if confidence is None else self._run(typed, choices[:_RIVALS], confidence),
            bool(choices) and is_confident(choices[0].score, ending, everything),
            self._speller.spacing.gaps(typed) if accepted else None,
        )

    def _suggestions(self, typed: str, choices: list[Choice]) -> list[Suggestion]:
        return [self._suggest(typed, one, self._marks.get(one.word, "")) for one in choices]

    def _run(self, typed: str, choices: list[Choice], confidence: float) -> Suggestion | None:
        """Take the best word again and again, while the whole run stays likely enough."""
        if not choices:
            return None
        first, cut = self._suggest(typed, choices[0]), choices[0].cut
        is_open = not any(one.cut.prefix for one in choices)
        chance = first.score if is_open else first.score / sum(c.score for c in choices)
        before = [*cut.before, first.word]
        head, run, spans = typed[: first.start] + first.text, "", set(first.source_spans)
        step_cells = len(self.source.tokens) * len(before) + 1
        for _ in range(min(_LONGEST_RUN, _RUN_CELLS // step_cells)):
            next_words = self.next_words([self._rules.fold(word) for word in before])
            best = int(next_words.scores.argmax())
            word = self.source.words[best]
            if word == SENTENCE_END or chance * next_words.scores[best] < confidence:
                break
            chance *= float(next_words.scores[best])
            before.append(self._speller.spell(word, before, ""))
            run += self._speller.spacing.gap(head + run, before[-1], before[-2]) + before[-1]
            spans.update(self._spans(next_words, word))
        if not run:
            return None
        lit = tuple(sorted(spans))
        return Suggestion(first.word + run, chance, first.start, first.text + run, lit)

    def next_words(self, before: list[str]) -> NextWords:
        """`before` is folded."""
        for words, next_words in tuple(self._recent):
            if words == before:
                return next_words
        history, (scores, rest, features, attention) = self._predictor.describe(self.source, before)
        scale = weigh(scores, rest, features, self._predictor.weights)
        if self._confirmed and self._confirmed[: len(before)] == before:
            scores *= 1 - _CONFIRMED_SHARE
            scale *= 1 - _CONFIRMED_SHARE
            word = [*self._confirmed, SENTENCE_END][len(before)]
            scores[self.source.numbers[word]] += _CONFIRMED_SHARE
        next_words = NextWords(history, scores, scale, attention)
        self._recent.appendleft((before, next_words))
        return next_words

    def _choose(self, typed: str, k: int, accepted: bool = False) -> Ranking:
        """A later cut has more whole words, and pays the chance of each."""
        cuts = list(self._cuts(typed, accepted))
        is_finished = bool(cuts) and not cuts[-1].prefix
        choices = []
        chance, paid = 1.0, len(cuts[0].before) if cuts else 0
        for cut in cuts:
            before = [self._rules.fold(word) for word in cut.before]
            for position in range(paid, len(before)):
                chance *= self._chance(before[:position], before[position])
            paid = len(before)
            next_words = self.next_words(before)
            for word, score in self._top(cut, next_words, is_finished, k):
                choices.append(Choice(chance * score, word, cut))
        choices.sort(key=lambda choice: (-choice.score, choice.word))
        if not is_finished:
            return Ranking(choices[:k], 0.0, 0.0)
        ending = float(next_words.scores[self.source.numbers[SENTENCE_END]])
        return Ranking(choices[:k], chance, chance * ending)

    def _cuts(self, typed: str, accepted: bool) -> Iterator[TypedCut]:
        """The earliest cut first. "{na" and a half-typed Japanese word are several tokens."""
        words = self._rules.split(typed)
        if typed.endswith(("'", "’")) and (longer := self._rules.split(typed + "a"))[-1] == "a":
            words = longer[:-1]  # an elision shows only before a vowel
        if accepted and not UNSPACED.match(typed[-1:]):
            yield TypedCut(words, len(typed), "")
            return
        cuts = []
        start, is_joined = len(typed), True
        for position in reversed(range(max(len(words) - _LONGEST_PREFIX, 0), len(words))):
            word = words[position]
            is_joined = is_joined and typed.endswith(word, 0, start)
            if not is_joined and "<" not in typed and "{" not in typed:
                break
            start = typed.rindex(word, 0, start)
            if (is_joined or word in "<{") and self._is_begun(
                fold_start(typed[start:], self._rules)
            ):
                cuts.append(TypedCut(words[:position], start, typed[start:]))
        yield from reversed(cuts)
        last = typed[-1:]
        is_in_word = last.isalnum() or (
            last.strip() and words[-1][0].isalnum() and last not in "'’"
        )
        if not is_in_word or UNSPACED.match(last):
            yield TypedCut(words, len(typed), "")

    def _is_begun(self, prefix: str) -> bool:
        return any(first < stop for first, stop in self._ranges(prefix, longer=False))

    def _ranges(self, prefix: str, longer: bool) -> list[tuple[int, int]]:
        """Where the words with a prefix lie among the candidates, the n-grams' and the new ones."""
        low, high = prefix + "\0" * longer, prefix + "\U0010ffff"
        lists = (
            (self.source.words, 0),
            (self._predictor.ngrams.vocabulary.words, FIRST_WORD),
            (self._new_words, 0),
        )
        return [(bisect_left(words, low, at), bisect_left(words, high, at)) for words, at in lists]

    def _top(
        self, cut: TypedCut, next_words: NextWords, longer: bool, k: int
    ) -> list[tuple[str, float]]:
        """At least the k best words of one cut. With `longer`, not the prefix itself."""
        source, ngrams = self.source, self._predictor.ngrams
        listed, known, new = self._ranges(fold_start(cut.prefix, self._rules), longer)
        letter = cut.prefix[:1]
        case = UPPER_CASE if letter.isupper() else LOWER_CASE if letter.islower() else ANY_CASE
        if case and self._speller.has_free_case(cut.before):
            case = ANY_CASE
        candidates, others = top_words(
            ngrams.index,
            next_words.history,
            self._predictor.traits,
            source.evidence.ids,
            source.sorted_ids,
            next_words.scores,
            next_words.scale,
            (*listed, *known),
            case,
            k,
        )
        found = [(source.words[word], score) for word, score in candidates]
        found += [(ngrams.vocabulary.words[word], score) for word, score in others]
        if new[0] < new[1]:
            # Like any unknown word, each has the uniform share and either case.
            score = weighted_lists(ngrams.index, next_words.history).constant * next_words.scale
            words = self._new_words[new[0] : min(new[1], new[0] + k + listed[1] - listed[0])]
            found += [(w, score / (2 if case else 1)) for w in words if w not in source.numbers][:k]
        return found

    def _chance(self, before: list[str], word: str) -> float:
        next_words = self.next_words(before)
        if word in self.source.numbers:
            return float(next_words.scores[self.source.numbers[word]])
        return self._predictor.ngram_probability(next_words.history, word) * next_words.scale

    def _suggest(self, typed: str, choice: Choice, mark: str = "") -> Suggestion:
        score, word, (before, start, prefix) = choice
        folded = [self._rules.fold(other) for other in before]
        text = spelling = self._speller.spell(word, before, prefix) + mark
        if before and not prefix:
            if not typed[-1].isspace():
                text = self._speller.spacing.gap(typed, spelling, before[-1]) + text
            elif _may_hug(word):  # a typed space gives way to none, or to a no-break one
                head = typed.rstrip(" ")
                gap = self._speller.spacing.gap(head, spelling, before[-1])
                if gap != " " and not head[-1].isspace():
                    start, text = len(head), gap + text
        return Suggestion(spelling, score, start, text, self._spans(self.next_words(folded), word))

    def _spans(self, next_words: NextWords, word: str) -> tuple[Span, ...]:
        if (number := self.source.numbers.get(word)) is None:
            return ()
        evidence = self.source.evidence
        first, stop = evidence.starts[number : number + 2].tolist()
        cells = evidence.positions[first:stop].tolist(), evidence.shares[first:stop, 0].tolist()
        shares = {i: share for i, share in zip(*cells, strict=True) if share >= _LEAST_LIT}
        if not shares:
            return ()
        best = max(shares, key=lambda i: shares[i] * next_words.attention[i])
        beside = [i for i in (best - 1, best + 1) if shares.get(i, 0) >= _ALSO_LIT]
        tokens = self.source.tokens
        return spans_of(tokens, [best, *(i for i in beside if tokens[i].text != tokens[best].text)])


def _may_hug(word: str) -> bool:
    return word.startswith("</") or (len(word) == 1 and not word.isalnum())
