"""The check of pairs against a glossary. Each pair is judged on its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from diglot.audit.reasons import Doubts, Reason, quoted
from diglot.audit.terms.entries import Term, term_of
from diglot.audit.terms.sources import SourceTerms
from diglot.audit.terms.targets import Target, TargetTerms, count_exactly
from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.text.lemmas import WORD, bare
from diglot.text.messages.message import Span
from diglot.text.messages.parser import parse_message

_FORBIDDEN, _LACKING, _FEWER, _LEFT_OUT = 0.7, 0.6, 0.55, 0.2
_DIRECTION_SAMPLE = 5000  # pairs
_BREAK = re.compile(r"[,.:;!?()]\s")


class NoTermsError(InputError):
    """The glossary is sound, but has nothing for these languages."""


class Glossary:
    """The terms of one language pair. A `Corpus` of terms is read in these `languages`."""

    def __init__(self, terms: Pairs, languages: Languages) -> None:
        self._name = str(terms) if isinstance(terms, Corpus) else "the glossary"
        rows = listed(terms._matching(languages) if isinstance(terms, Corpus) else terms)
        self._terms = _with_cases(list(filter(None, map(term_of, rows))))
        if not self._terms:
            raise NoTermsError("the glossary has no terms")
        self._sources = SourceTerms(self._terms, languages.source or rows[0].source_lang)
        self._targets = TargetTerms(languages.target or rows[0].target_lang)
        self._banned = [term.target for term in self._terms if not term.source]
        self._is_met = bool(self._banned)

    def check_direction(self, pairs: Iterable[Pair]) -> None:
        """Refuse a glossary that these pairs follow better with its columns swapped."""
        firsts = [[[*map(bare, WORD.findall(side)), ""][0] for side in t[:2]] for t in self._terms]
        given, swapped = defaultdict(set), defaultdict(set)
        for source, target in firsts:
            given[source].add(target)
            swapped[target].add(source)
        as_given = as_swapped = 0
        for pair in islice(pairs, _DIRECTION_SAMPLE):
            ours, theirs = ({*map(bare, WORD.findall(text))} for text in (pair.source, pair.target))
            as_given += sum(bool(given[word] & theirs) for word in ours if word in given)
            as_swapped += sum(bool(swapped[word] & theirs) for word in ours if word in swapped)
        if as_swapped > 2 * as_given:
            raise InputError(
                f"{self._name}: the columns seem reversed, since the second has the sources' "
                "terms; swap them, or head them source and target"
            )

    def doubts(self, pairs: Sequence[Pair]) -> Doubts:
        for index, pair in enumerate(pairs):
            uses: dict[tuple[Term, ...], list[range]] = {}
            for place, terms in self._sources.uses(WORD.findall(pair.source)):
                uses.setdefault(terms, []).append(place)
            if (uses or self._banned) and pair.target.strip():
                self._is_met, source, target = True, _Source(pair), self._targets.read(pair.target)
                for own, places in uses.items():
                    if reason := self._judged(source, target, own, places):
                        yield index, reason
                for word in self._banned:
                    if reason := self._forbidden(word, target, ()):
                        yield index, reason

    def warn_if_unused(self) -> None:
        if not self._is_met:
            source, target = (quoted([side]) for side in self._terms[0][:2])
            log.warning(
                f"No source has a term of {self._name}, so it checked nothing; "
                f"its first entry was read as {source} → {target}"
            )

    def _judged(
        self, source: "_Source", target: Target, terms: tuple[Term, ...], places: list[range]
    ) -> Reason | None:
        allowed, names, forbidden = _choices(terms)
        for word in forbidden:
            if (reason := self._forbidden(word, target, names)) and source.spans(places, terms[0]):
                return reason
        found, wanted = 0, len(places)
        for term, is_strict in allowed:
            if is_strict and term.source in source.text:
                found += count_exactly(term.target, target)
            else:
                found += self._targets.count(term.target, target, at_most=wanted)
            if found >= wanted:
                return None
        if not allowed or found >= len(spans := source.spans(places, terms[0])):
            return None
        said = quoted([source.text[slice(*spans[0])]])
        if found:  # a shorter target may well say "it" the second time
            risk = _FEWER if len(target.words) > len(source.words) else _LEFT_OUT
            return Reason("glossary", f"{said} should be {quoted(names)} each time", risk, spans)
        verb = "stay" if names == [terms[0].source] else "be"
        return Reason("glossary", f"{said} should {verb} {quoted(names)}", _LACKING, spans)

    def _forbidden(self, word: str, target: Target, allowed: Sequence[str]) -> Reason | None:
        """It may be a part of a translation that is allowed."""
        if not (places := self._targets.places(word, target)):
            return None
        longer = (name for name in allowed if len(name) > len(word))
        good = {
            at for name in longer for place in self._targets.places(name, target) for at in place
        }
        if not (places := [place for place in places if not good.issuperset(place)]):
            return None
        message = f"{quoted([word])} is forbidden" + f"; use {quoted(allowed)}" * bool(allowed)
        return Reason(
            "glossary",
            message,
            _FORBIDDEN,
            (),
            tuple(_spans([*WORD.finditer(target.text)], places)),
        )


def _with_cases(terms: list[Term]) -> list[Term]:
    """A term in capitals, such as ON, is exact, unless the glossary is mostly typed so."""
    is_upper = [term.source.isupper() and len(term.source) > 1 for term in terms]
    if sum(term.source.isupper() and len(term.source) > 4 for term in terms) > len(terms) / 2:
        return terms
    return [t._replace(is_exact=True) if up else t for t, up in zip(terms, is_upper, strict=True)]


@lru_cache(maxsize=1 << 15)
def _choices(terms: tuple[Term, ...]) -> tuple[list[tuple[Term, bool]], list[str], list[str]]:
    """The allowed entries, each with whether its spelling counts; their targets; the forbidden."""

    def is_strict(term: Term) -> bool:
        if term.source != term.target:
            return term.is_exact and term.target.isupper()
        return term.is_exact or term.is_kept or (" " in term.source and not term.source.islower())

    forbidden = [term.target for term in terms if term.is_forbidden]
    allowed = [term for term in terms if term.target not in forbidden]
    return [(t, is_strict(t)) for t in allowed], [term.target for term in allowed], forbidden


def _spans(words: list[re.Match[str]], places: list[range]) -> list[Span]:
    return [(words[place[0]].start(), words[place[-1]].end()) for place in places]


class _Source:
    """Only one that seems to go against a term is parsed."""

    def __init__(self, pair: Pair) -> None:
        self.text, self._syntax = pair.source, pair.syntax

    @cached_property
    def words(self) -> list[re.Match[str]]:
        return list(WORD.finditer(self.text))

    def spans(self, places: list[range], term: Term) -> tuple[Span, ...]:
        """Of those not in a placeholder, a tag or an option, nor across the end of a clause."""
        text, parts = self.text, parse_message(self.text, (), self._syntax).parts
        return tuple(
            (start, end)
            for start, end in _spans(self.words, places)
            if not (parts and any(part.start < end and start < part.end for part in parts))
            and not (_BREAK.search(text, start, end) and not _BREAK.search(term.source))
            and not text.endswith("--", 0, start)
        )
