"""The check of pairs against a glossary. Each pair is judged on its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
            uses: dict[tuple[Term, ...], list[range]] = defaultdict(list)
            for first, stop, terms in self._sources.uses(WORD.findall(pair.source)):
                uses[tuple(terms)].append(range(first, stop))
            if (uses or self._banned) and pair.target.strip():
                self._is_met, target = True, Target(pair.target)
                for own, places in uses.items():
                    if reason := self._judged(pair, target, own, places):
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
        self, pair: Pair, target: Target, terms: Sequence[Term], places: list[range]
    ) -> Reason | None:
        forbidden = [term.target for term in terms if term.is_forbidden]
        allowed = [term for term in terms if term.target not in forbidden]
        names = [term.target for term in allowed]
        for word in forbidden:
            if (reason := self._forbidden(word, target, names)) and any(
                _in_prose(pair, places, terms)
            ):
                return reason
        found = 0
        for term in allowed:
            if (found := found + self._count(term, pair, target, len(places))) >= len(places):
                return None
        if not allowed or found >= len(spans := tuple(_in_prose(pair, places, terms))):
            return None
        said = quoted([pair.source[slice(*spans[0])]])
        if found:  # a shorter target may well say "it" the second time
            risk = _FEWER if len(target.words) > len(WORD.findall(pair.source)) else _LEFT_OUT
            return Reason("glossary", f"{said} should be {quoted(names)} each time", risk, spans)
        is_kept = all(term.source == term.target for term in allowed)
        return Reason(
            "glossary",
            f"{said} should {'stay' if is_kept else 'be'} {quoted(names)}",
            _LACKING,
            spans,
        )

    def _count(self, term: Term, pair: Pair, target: Target, at_most: int) -> int:
        is_name = term.source == term.target and not term.source.islower() and " " in term.source
        is_strict = (term.is_exact or term.is_kept or is_name) and term.source in pair.source
        if is_strict and (term.source == term.target or term.target.isupper()):
            return count_exactly(term.target, target)
        return self._targets.count(term.target, target, at_most=at_most)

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
        return Reason("glossary", message, _FORBIDDEN, (), tuple(_spans(target.text, places)))


def _with_cases(terms: list[Term]) -> list[Term]:
    """A term in capitals, such as ON, is exact, unless the glossary is mostly typed so."""
    is_upper = [term.source.isupper() and len(term.source) > 1 for term in terms]
    if sum(term.source.isupper() and len(term.source) > 4 for term in terms) > len(terms) / 2:
        return terms
    return [t._replace(is_exact=True) if up else t for t, up in zip(terms, is_upper, strict=True)]


def _spans(text: str, places: list[range]) -> list[Span]:
    words = list(WORD.finditer(text))
    return [(words[place[0]].start(), words[place[-1]].end()) for place in places]


def _in_prose(pair: Pair, places: list[range], terms: Sequence[Term]) -> Iterator[Span]:
    """Not in a placeholder, a tag or an option, nor across the end of a clause."""
    text = pair.source
    parts = parse_message(text, (), pair.syntax).parts
    for start, end in _spans(text, places):
        is_marked_up = any(part.start < end and start < part.end for part in parts)
        is_broken = _BREAK.search(text, start, end) and not _BREAK.search(terms[0].source)
        if not (is_marked_up or is_broken or text.endswith("--", 0, start)):
            yield start, end
