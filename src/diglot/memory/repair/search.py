"""Repair of one query's matches: each takes its best edit, again and again, while one is sure."""

import math
from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np

from diglot.core.arrays import Float32s, Int32s
from diglot.memory.completion.completer import Completer
from diglot.memory.completion.evidence import Row
from diglot.memory.matches import Close
from diglot.memory.repair.drafts import NEW, SETTLED, Draft, Piece, start_draft
from diglot.memory.repair.edits import Fills, list_edits
from diglot.memory.repair.features import LITERALS_SET_RIGHT, describe_edits
from diglot.memory.repair.network import Network, foresee
from diglot.memory.repair.phrases import find_fills
from diglot.memory.repair.wordings import Wording
from diglot.memory.repair.words import Words, kind_of
from diglot.text.messages.message import Span

MOST_NEW_WORDS = 30  # a match that lacks more is left alone
LEAST_GAIN = 0.1  # the word edits that an edit must be foreseen to save
LITERAL_GAIN = 1.5  # what it is worth besides, to set a placeholder, a tag or a number right

_LONGEST_PHRASE = 4
_MOST_OLD_WORDS = 2  # in a phrase
_OFTEN_COPIED = 0.15
_SHARPNESS = 6.0  # of a match's vote, by its similarity


class Search:
    """`query` has the folded words of the text, less those of an access key."""

    def __init__(self, completer: Completer, text: str, matches: Sequence[Close]) -> None:
        self.completer = completer
        reader, rules = completer.reader, completer.habits.rules
        self.wording = wording = Wording(text, rules)
        self.query = query = [rules.fold(wording.written[at]) for at in wording.positions]
        self.words = words = Words([reader.row(word) for word in query])
        self.drafts = [start_draft(match, query, words, reader.row) for match in matches]
        odds = [math.exp(_SHARPNESS * match.similarity) for match in matches]
        self.weights = [one / sum(odds) for one in odds]

        self.fills = fills = find_fills(reader.stores, matches, query, *self._spans())
        self.arrays = Fills(
            np.array([fill.span for fill in fills], np.int32),
            np.array([0, *accumulate(len(fill.words) for fill in fills)], np.int32),
            np.array([words.number(word) for fill in fills for word in fill.words], np.int32),
            np.array([fill.traits for fill in fills], np.float32),
            np.array([self._traits(*one) for one in enumerate(words.rows)], np.float32),
        )
        votes = [(draft.words, one) for draft, one in zip(self.drafts, self.weights, strict=True)]
        self.table = words.table(completer.predictor, votes)

    def options(self, draft: Draft) -> tuple[Int32s, Float32s]:
        """What `list_edits` and `describe_edits` give."""
        pieces = np.array([value for piece in draft.pieces for value in piece], np.int32)
        pieces, states = pieces.reshape(len(draft.pieces), -1), np.array(draft.states, np.int32)
        edits = list_edits(pieces, states, self.arrays)
        surplus = np.zeros(len(self.table.stems), np.int32)
        for word, count in draft.surplus.items():
            surplus[word] = count
        index = self.completer.predictor.ngrams.index
        return edits, describe_edits(edits, pieces, states, surplus, self.arrays, self.table, index)

    def repair(self, draft: Draft, network: Network) -> None:
        """Each edit settles a word or removes a stale piece, so this ends."""
        while is_due(draft) and self.step(draft, network, *self.options(draft)):
            pass

    def step(self, draft: Draft, network: Network, edits: Int32s, rows: Float32s) -> bool:
        """Make the best edit, if it is sure enough."""
        if not len(edits):
            return False
        gains = foresee(network, rows)
        worths = gains + LITERAL_GAIN * rows[:, LITERALS_SET_RIGHT]
        if worths[best := worths.argmax()] < LEAST_GAIN:
            # A wrong placeholder or number is never the safe choice.
            if not (is_needed := rows[:, LITERALS_SET_RIGHT] > 0).any():
                return False
            best = np.where(is_needed, worths, -np.inf).argmax()
        number, start, end = edits[best].tolist()
        (first, stop), words = self.fills[number][:2]
        new = [
            Piece(self.words.number(word), first, stop - 1, fill=number, origin=at)
            for at, word in enumerate(words)
        ]
        draft.replace(start, end, new, range(first, stop))
        draft.gains.append(float(gains[best]))
        return True

    def _spans(self) -> tuple[list[Span], list[Span]]:
        """Those to look up, and those that may be copied."""
        spans: set[Span] = set()
        copied: set[Span] = set()
        rows, length = self.words.rows, len(self.query)
        is_copied = [row[w][0] > _OFTEN_COPIED for w, row in zip(self.query, rows, strict=True)]
        for states in {tuple(draft.states) for draft in self.drafts if is_due(draft)}:
            for due in (position for position in range(length) if states[position] != SETTLED):
                for first in range(max(due - _MOST_OLD_WORDS, 0), due + 1):
                    for stop in range(due + 1, min(first + _LONGEST_PHRASE, length) + 1):
                        if stop - first - states[first:stop].count(NEW) <= _MOST_OLD_WORDS:
                            spans.add((first, stop))
            new = [position for position in range(length) if states[position] == NEW]
            copied.update((position, position + 1) for position in new)
            for _, run in groupby(enumerate(p for p in new if is_copied[p]), lambda n: n[1] - n[0]):
                positions = [position for _, position in run]
                copied.add((positions[0], positions[-1] + 1))
        copied.update(span for span in spans if all(is_copied[span[0] : span[1]]))
        return sorted(spans), sorted(copied)

    def _traits(self, position: int, row: Row) -> tuple[float, ...]:
        """QUERY_TRAITS"""
        word, written = self.query[position], self.wording.words[self.wording.positions[position]]
        source = self.completer.reader.stores[0].sides[0]
        bounds, number = source.places.offsets, source.words.ids.get(word)
        uses = 0 if number is None else int(bounds[number + 1] - bounds[number])
        kind = kind_of(word)
        is_name = not any(kind[1:]) and not (written.isalpha() and written[1:] == word[1:])
        need = min(sum([linked for linked, _ in row.values()]), 1.0)
        return *kind, need, row[word][0], 1 / math.sqrt(uses + 1), is_name


def is_due(draft: Draft) -> bool:
    new = draft.states.count(NEW)
    return new <= MOST_NEW_WORDS and (new > 0 or any(piece.is_stale for piece in draft.pieces))
