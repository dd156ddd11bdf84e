"""From the uses of phrases to terms: their translations, their rivals, and their order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from diglot.corpus.pairs import Languages
from diglot.memory.terms.forms import (
    are_forms,
    are_kin,
    best_spelling,
    is_dictionary_form,
    stem_key,
)
from diglot.memory.terms.uses import Phrase, Survey, Uses
from diglot.memory.terms.word_kinds import Kind
from diglot.text.lemmas import dictionary_for

_LEAST_SHARE = 0.25  # of its uses, for a term's translation
_RIVAL_SHARE = 0.05  # of the translation's count
_OWN_SHARE = 0.1  # of a target phrase's uses; with fewer it translates something else
_COPIES = 4  # times the uses that a term needs if it stays as it is, since most such are code
_SURE_SHARE = 0.2  # of the commonest form's count
_MOST_RIVALS = 5
_GROUPS_TRIED = 12  # the commonest, which a rare form may join


class Rival(NamedTuple):
    """Another translation of a term, and how often it is used."""

    target: str
    uses: int


@dataclass(frozen=True, slots=True)
class Term:
    """Of the `occurrences` of `source` in a memory, `count` are clearly linked to `target`.

    Both count inflected forms too. The languages are those of the memory, if it names them.
    """

    source: str
    target: str
    count: int
    occurrences: int
    rivals: tuple[Rival, ...] = ()
    source_lang: str | None = field(default=None, compare=False, repr=False)
    target_lang: str | None = field(default=None, compare=False, repr=False)


@dataclass
class _Entry:
    """A source phrase, with its translations in groups of forms, the commonest group first."""

    phrase: Phrase
    uses: Uses
    groups: list[Counter[Phrase]]


class Ranking:
    def __init__(self, survey: Survey, tags: Languages, least: int) -> None:
        self._survey, self._tags, self._least = survey, tags, least
        self._dictionaries = [
            dictionary_for(tag or ("en" if side.is_english else None))
            for tag, side in zip(tags, survey.languages, strict=True)
        ]
        self._target_uses: Counter[Phrase] = Counter()
        for uses in survey.uses.values():
            self._target_uses.update(uses.translations)

    def terms(self) -> Iterator[Term]:
        entries = self._merged(
            _Entry(phrase, uses, self._grouped(uses.translations))
            for phrase, uses in self._survey.uses.items()
            if uses.translations.total() >= min(self._least, 2)
        )
        ranked = [(score, entry) for entry in entries if (score := self._score(entry))]
        for _, entry in sorted(ranked, key=lambda one: -one[0]):
            source = best_spelling(self._survey.spellings[0][entry.phrase])
            if source and (target := self._citation(entry, entry.groups[0])):
                count, rivals = entry.groups[0].total(), tuple(self._rivals(entry))
                yield Term(
                    source, target, count, entry.uses.total, rivals[:_MOST_RIVALS], *self._tags
                )

    def _words(self, side: int, phrase: Phrase) -> list[str]:
        return [self._survey.languages[side].words[word] for word in phrase]

    def _are_forms(self, side: int, one: Phrase, other: Phrase) -> bool:
        return are_forms(self._words(side, one), self._words(side, other), self._dictionaries[side])

    def _grouped(self, translations: Counter[Phrase]) -> list[Counter[Phrase]]:
        groups: dict[Phrase, Counter[Phrase]] = {}
        for phrase, count in translations.most_common():
            likely = islice(groups, _GROUPS_TRIED)
            head = next((one for one in likely if self._are_forms(1, one, phrase)), phrase)
            groups.setdefault(head, Counter())[phrase] = count
        return sorted(groups.values(), key=lambda group: -group.total())

    def _merged(self, entries: Iterable[_Entry]) -> list[_Entry]:
        """A plural joins its singular, if their translations are forms of one word too."""
        kept: defaultdict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        for entry in sorted(entries, key=lambda one: -one.uses.total):
            words, best = self._words(0, entry.phrase), next(iter(entry.groups[0]))
            alike = kept[stem_key(words, self._dictionaries[0])]
            for other in alike:
                is_form = self._dictionaries[0] or self._are_forms(0, other.phrase, entry.phrase)
                if is_form and self._are_forms(1, next(iter(other.groups[0])), best):
                    self._absorb(other, entry)
                    break
            else:
                alike.append(entry)
        return [entry for alike in kept.values() for entry in alike]

    def _absorb(self, entry: _Entry, form: _Entry) -> None:
        """The shorter of the two names the term."""
        lengths = [len("".join(self._words(0, one.phrase))) for one in (entry, form)]
        if lengths[1] < lengths[0] and form.uses.total > 0.2 * entry.uses.total:
            entry.phrase = form.phrase
        entry.uses = entry.uses.plus(form.uses)
        entry.groups = self._grouped(entry.uses.translations)

    def _score(self, entry: _Entry) -> float:
        """0 for no term. A good one is common, is translated one way, and stands by itself."""
        uses, count, phrase = entry.uses, entry.groups[0].total(), entry.phrase
        share = count / (uses.translations.total() + uses.unlinked + 1)
        if count < self._least or share < _LEAST_SHARE or not self._is_own(entry.groups[0]):
            return 0
        language = self._survey.languages[0]
        words = self._words(0, phrase)
        ends, starts = uses.free_ends / uses.total, uses.free_starts / uses.total
        score: float = count**0.3 * share * min(ends / 0.4, 1)
        first, last = language.kinds[[phrase[0], phrase[-1]]]
        if len(words) > 1:
            score *= 1.6 * min(starts / 0.3, 1) * self._cohesion(entry)
            score *= 0.7 if len(words) > 3 or last == Kind.VERB else 1
        if first == Kind.VERB:
            score *= 0.4 if len(words) > 1 else 0.8
        if last == Kind.MODIFIER:
            score *= 0.6
        if language.is_english and not is_dictionary_form(words[-1:], self._dictionaries[0]):
            score *= 0.6
        if self._is_copy(entry, entry.groups[0]):  # names and code need no translator
            score *= 0.6 * (count >= _COPIES * self._least)
        return score

    def _cohesion(self, entry: _Entry) -> float:
        """Up to 1. "Primary key" has many of the uses of "primary", and "new key" few of "new"."""
        language, phrase = self._survey.languages[0], entry.phrase
        if language.kinds[phrase[0]] == Kind.MODIFIER:
            share = entry.uses.total / language.counts[phrase[0]] / 0.3
        else:
            share = entry.uses.total / min(language.counts[word] for word in phrase) / 0.1
        return float(min(share, 1) ** 0.5)

    def _is_copy(self, entry: _Entry, group: Counter[Phrase]) -> bool:
        source, target = self._words(0, entry.phrase), self._words(1, next(iter(group)))
        return [*filter(str.isalnum, source)] == [*filter(str.isalnum, target)]

    def _is_own(self, group: Counter[Phrase]) -> bool:
        return group.total() >= _OWN_SHARE * sum(self._target_uses[phrase] for phrase in group)

    def _citation(self, entry: _Entry, group: Counter[Phrase]) -> str | None:
        """The form that is likeliest to be uninflected."""
        own, dictionary = self._survey.uses[entry.phrase], self._dictionaries[1]
        ((usual, most),) = group.most_common(1)
        lemmas = stem_key(self._words(1, usual), dictionary)

        def fitness(phrase: Phrase) -> tuple[float, ...]:
            count, opening = own.translations[phrase], self._survey.first_in_target[phrase]
            words = self._words(1, phrase)
            # A rare one may be another word that only begins alike.
            is_sure = group[phrase] >= _SURE_SHARE * most or (
                dictionary is not None and stem_key(words, dictionary) == lemmas
            )
            # With its case, which tells a German noun from a verb.
            spelling = best_spelling(self._survey.spellings[1][phrase]) or ""
            is_listed = is_dictionary_form(spelling.split(), dictionary)
            lone_words = sum(word in self._survey.lone_words for word in phrase) / len(phrase)
            as_subject = 0.2 + opening / self._target_uses[phrase]
            return count > 0, is_sure, is_listed, own.alone[phrase], lone_words, count * as_subject

        return best_spelling(self._survey.spellings[1][max(group, key=fitness)])

    def _rivals(self, entry: _Entry) -> Iterator[Rival]:
        """A part of the translation, or a phrase that holds it, is a slip of the links."""
        best, *others = entry.groups
        for group in others:
            if group.total() < max(_RIVAL_SHARE * best.total(), 2):
                break
            if (
                self._is_copy(entry, group)
                and group.total() < _COPIES * _RIVAL_SHARE * best.total()
            ):
                continue
            words = self._words(1, next(iter(group)))
            is_slip = any(are_kin(words, self._words(1, phrase)) for phrase in best)
            if not is_slip and self._is_own(group) and (target := self._citation(entry, group)):
                yield Rival(target, group.total())
