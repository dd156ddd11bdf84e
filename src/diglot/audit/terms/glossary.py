"""A glossary, as an audit reads and applies it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from diglot.audit.reasons import Doubts, quoted_pair
from diglot.audit.terms.check import Outcome, TermCheck, TermUse
from diglot.audit.terms.entries import Term, terms_of
from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.core.runtime.aside import Start
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.text.lemmas import WORD, bare

_DIRECTION_SAMPLE = 5000  # pairs


class NoTermsError(InputError):
    """The glossary is sound, but has nothing for these languages."""


class Glossary:
    """The terms of one language pair. A `Corpus` of terms is read in these `languages`."""

    def __init__(self, terms: Pairs, languages: Languages) -> None:
        self._name = str(terms) if isinstance(terms, Corpus) else "the glossary"
        rows = listed(terms._matching(languages) if isinstance(terms, Corpus) else terms)
        self._terms = _with_cases([term for row in rows for term in terms_of(row)])
        if not self._terms:
            raise NoTermsError("the glossary has no terms")
        source, target = languages
        languages = Languages(source or rows[0].source_lang, target or rows[0].target_lang)
        self._check = TermCheck(self._terms, languages)
        self._is_met = False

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

    def doubts(self, pairs: Sequence[Pair], start: Start) -> Doubts:
        texts = [(pair.source, pair.target, pair.syntax) for pair in pairs]

        def told(result: Callable[[], Outcome]) -> Doubts:
            found, is_met = result()
            self._is_met |= is_met
            yield from found

        return told(start(partial(self._check.outcome, texts)))

    def terms_in(self, pair: Pair) -> list[TermUse]:
        """Those that its source has, in order."""
        return list(self._check.terms_in(pair.source, pair.syntax))

    def warn_if_unused(self) -> None:
        if not self._is_met:
            log.warning(
                f"No source has a term of {self._name}, so it checked nothing; "
                f"its first entry was read as {quoted_pair(*self._terms[0][:2])}"
            )


def _with_cases(terms: list[Term]) -> list[Term]:
    """A term in capitals, such as ON, is exact, unless the glossary is mostly typed so."""
    is_upper = [term.source.isupper() and len(term.source) > 1 for term in terms]
    if sum(term.source.isupper() and len(term.source) > 4 for term in terms) > len(terms) / 2:
        return terms
    return [t._replace(is_exact=True) if up else t for t, up in zip(terms, is_upper, strict=True)]
