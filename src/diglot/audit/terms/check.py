"""The check of texts against terms. Each pair is judged on its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from diglot.audit.reasons import Reason, quoted
from diglot.audit.terms.entries import Term
from diglot.audit.terms.sources import SourceTerms
from diglot.audit.terms.targets import Target, TargetTerms, count_exactly
from diglot.corpus.pairs import Languages
from diglot.text.lemmas import WORD
from diglot.text.messages.message import Span
from diglot.text.messages.parser import parse_message

_FORBIDDEN, _LACKING, _FEWER, _LEFT_OUT = 0.7, 0.6, 0.55, 0.2
_BREAK = re.compile(r"[,.:;!?()]\s")

# The doubts, and whether any term was looked for in a target
Outcome: TypeAlias = tuple[list[tuple[int, Reason]], bool]


class TermUse(NamedTuple):
    """A term in a source, with the translations that are allowed and forbidden."""

    term: str
    span: Span
    allowed: list[str]
    forbidden: list[str]


class TermCheck:
    def __init__(self, terms: Sequence[Term], languages: Languages) -> None:
        self._terms, self._languages = terms, languages
        self._targets = TargetTerms(languages.target)
        self._banned = [term.target for term in terms if not term.source]
        self.is_met = False

    @cached_property
    def _sources(self) -> SourceTerms:
        """Left to the process that does the work."""
        return SourceTerms(self._terms, self._languages.source)

    def __reduce__(self) -> tuple[type, tuple[Sequence[Term], Languages]]:
        return TermCheck, (self._terms, self._languages)

    def outcome(self, texts: Iterable[tuple[str, str, tuple[str, ...]]]) -> Outcome:
        """`texts` are sources, targets and their declared syntax."""
        found = [(n, reason) for n, one in enumerate(texts) for reason in self.reasons(*one)]
        return found, self.is_met

    def reasons(self, text: str, translation: str, syntax: tuple[str, ...]) -> Iterator[Reason]:
        uses: dict[tuple[Term, ...], list[range]] = {}
        for place, terms in self._sources.uses(WORD.findall(text)):
            uses.setdefault(terms, []).append(place)
        if (uses or self._banned) and translation.strip():
            self.is_met, source, target = (
                True,
                _Source(text, syntax),
                self._targets.read(translation),
            )
            for terms, places in uses.items():
                if reason := self._judged(source, target, terms, places):
                    yield reason
            yield from filter(None, (self._forbidden(word, target, ()) for word in self._banned))

    def terms_in(self, text: str, syntax: tuple[str, ...]) -> Iterator[TermUse]:
        source = _Source(text, syntax)
        for place, terms in self._sources.uses(WORD.findall(text)):
            _, allowed, forbidden = _choices(terms)
            for span in source.spans([place], terms[0]):
                yield TermUse(terms[0].source, span, allowed, forbidden)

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

    def __init__(self, text: str, syntax: tuple[str, ...]) -> None:
        self.text, self._syntax = text, syntax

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
