"""Whether each side is in its language, by an identifier and by the words of the memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from diglot.audit.learned.fluency import Fluency
from diglot.audit.learned.sides import Features, Side, Sides, of_both
from diglot.audit.reasons import Reason, quoted
from diglot.core.arrays import Array, Bools
from diglot.core.progress import log
from diglot.corpus.pairs import Languages
from diglot.text.identification import PLAIN_WORD, identifier
from diglot.text.messages.message import Span

_ENOUGH_WORDS = 300  # of a side, to know its language better than its tag does
_CLEAR_LEAD = 2.0  # nats a word; close relatives, as Bosnian and Croatian, stay under it
_ORDINARY = -8  # the score of a word's rival languages
_MOST_OF_IT = 0.6  # of a side's words


class Expected(NamedTuple):
    """One side's language."""

    columns: list[int]  # of the identifier
    is_seen: bool  # the memory is in it, so that its words are a guide
    usual_lead: float  # of the best rival, for each word of a segment
    is_known: bool = True  # to the identifier

    @property
    def language(self) -> str:
        return identifier().languages[self.columns[0]]


def expected_languages(sides: Sides, declared: Languages) -> list[Expected]:
    return [_expected(side, tag) for side, tag in zip(sides, declared, strict=True)]


def _expected(side: Side, tag: str | None) -> Expected:
    """The declared language, and that which the text itself reads as."""
    model, is_own = identifier(), _own_words(side)
    uses = np.bincount(side.ids, is_own + 0.01 * side.is_word, len(side.vocabulary))
    scores, columns = model.scores(side.folded_column), model.columns_of(tag)
    is_enough, is_seen = uses.sum() >= _ENOUGH_WORDS, True
    totals = model.totals(scores, uses)
    best = int(np.where(model.is_common | is_enough, totals, -np.inf).argmax())
    if best not in columns and not model.knows(scores, uses):
        return Expected(columns or [best], is_seen, 0, is_known=False)
    if not columns:
        columns = [best]
    elif best not in columns:
        is_other = model.leads(totals[None], columns)[0, best] > _CLEAR_LEAD
        if is_other and is_enough:
            name = Languages._fields[side.number]
            log.warning(f"The {name}s are declared as {tag}, and read as {model.name_of(best)}.")
        # A file's source language is often a tool's default.
        if is_enough and not (is_other and side.number):
            columns = [best, *columns]
        is_seen = not is_other or best in columns
    leads = model.rivals(scores, side.text.sentences, is_own, columns).leads
    words = side.sums(is_own)
    usual = np.median(leads[words > 1] / words[words > 1]) if is_enough and words.max() > 1 else 0
    return Expected(columns, is_seen, float(usual) * is_seen)


def _scores(side: Side, expected: Expected) -> Array:
    """In a language that the identifier does not know, each word passes for an ordinary one."""
    if expected.is_known:
        return identifier().scores(side.folded_column)
    scores = np.full((len(side.vocabulary), len(identifier().languages)), _ORDINARY, np.int8)
    scores[:, expected.columns] = 0
    return scores


def _own_words(side: Side) -> Bools:
    """Names, code and quotations are copied, and tell nothing of a side's language."""
    return np.asarray(side.matching(PLAIN_WORD) & ~side.copied)


class Tongues:
    """The languages that the sides of some pairs seem to be in."""

    def __init__(
        self, sides: Sides, expected: Sequence[Expected], fluency: Sequence[Fluency]
    ) -> None:
        self._sides, self._expected = sides, expected
        self._scores = list(map(_scores, sides, expected))
        self.features = of_both(map(self._features, sides, fluency))

    def _features(self, side: Side, fluency: Fluency) -> Features:
        expected, suspect = self._expected[side.number], self._expected[1 - side.number].columns[0]
        is_own, others = _own_words(side), side.others * expected.is_seen
        novelty = is_own / np.sqrt(1 + others)
        own, novel, every = (
            identifier().rivals(
                self._scores[side.number], side.text.sentences, weights, expected.columns, suspect
            )
            for weights in (is_own, novelty, side.is_word)
        )
        words, is_new = side.sums(is_own), is_own & (others == 0)
        is_spelt = is_own & (fluency.spellings > 0) & expected.is_seen
        oddness = (fluency.spellings - 1) * is_spelt
        return {
            "own words": np.log1p(words),
            "rival's lead": np.arcsinh(own.leads / 4),
            "rival's lead by word": np.arcsinh(own.leads / (words + 1)),
            "rival's lead in a run": np.log1p(own.run_leads / 4),
            "rival's lead in rare words": np.arcsinh(novel.leads / 2),
            "rival's lead in a run of rare words": np.log1p(novel.run_leads / 2),
            "rival's lead with copies": np.arcsinh(every.leads / 4),
            "rival's lead in a run with copies": np.log1p(every.run_leads / 4),
            "other side's lead": np.arcsinh(own.suspect_leads / 4),
            "other side's lead with copies": np.arcsinh(every.suspect_leads / 4),
            "new own words": np.log1p(side.sums(is_new)),
            "share of new own letters": side.means(is_new, is_own * side.letters, 2),
            "familiarity of own words": side.means(np.log1p(others), is_own),
            "odd spelling of rare words": side.means(oddness, novelty * is_spelt),
            "oddest spelling": side.maxima(oddness * novelty),
            "memory's usual lead": np.full(len(words), np.arcsinh(expected.usual_lead)),
            "memory is in its language": np.full(len(words), expected.is_seen),
        }

    def reason(self, pair: int, verdict: str, risk: float) -> Reason:
        sides = [
            side
            for side, name in zip(self._sides, Languages._fields, strict=True)
            if verdict in (f"foreign {name}", "swapped")
        ]
        found = [self._foreign(side, pair) for side in sides]
        name_of = identifier().name_of
        spans: list[tuple[Span, ...]] = [(), ()]
        notes = []
        for side, (rival, is_foreign) in zip(sides, found, strict=True):
            name, columns = Languages._fields[side.number], self._expected[side.number].columns
            spans[side.number] = side.stretches(pair, is_foreign)
            is_word = side.is_word[side.span(pair)]
            if not is_foreign.any():
                notes.append(f"the {name} is unlike the language of the other pairs")
                continue
            what = f"the {name}"
            if is_foreign[is_word].mean() < _MOST_OF_IT:
                what = f"{quoted(side.quotes(pair, spans[side.number]))} in {what}"
            notes.append(f"{what} looks like {name_of(rival)}, not {name_of(columns[0])}")
        message = "the sides seem swapped: " * (verdict == "swapped") + "; ".join(notes)
        return Reason("language", message, risk, *spans)

    def _foreign(self, side: Side, pair: int) -> tuple[int, Bools]:
        """The language that leads most in a run of the segment's words, and that run."""
        span, model = side.span(pair), identifier()
        scores = self._scores[side.number][side.ids[span]]
        leads = model.leads(scores, self._expected[side.number].columns) * model.is_common
        leads *= (side.is_word[span] * np.where(side.copied[span], 0.1, 1))[:, None]
        # The other side's language is the likeliest to stray, so it wins a close race.
        leads[:, self._expected[1 - side.number].columns] *= 1.5
        sums = np.vstack([np.zeros(leads.shape[1]), leads.cumsum(axis=0)])
        gains = sums - np.minimum.accumulate(sums)
        stop, rival = map(int, np.unravel_index(gains.argmax(), gains.shape))
        places = np.arange(len(leads))
        start = stop - int(sums[stop::-1, rival].argmin())
        if sums[-1, rival] > 0.9 * gains.max() > 0:
            start, stop = 0, len(leads)
        return rival, (start <= places) & (places < stop)
