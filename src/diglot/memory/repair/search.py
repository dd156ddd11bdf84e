"""Repair of one match: it takes its best edit, again and again, while one is sure."""

import math
from itertools import accumulate, groupby

import numpy as np

from diglot.core.arrays import Float32s, Int32s
from diglot.memory.completion.completer import Completer
from diglot.memory.completion.evidence import Row
from diglot.memory.matches import Close
from diglot.memory.repair.drafts import NEW, SETTLED, Piece, start_draft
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


class Search:
    """`query` has the folded words of the text, less those of an access key."""

    def __init__(self, completer: Completer, wording: Wording, match: Close) -> None:
        self.completer, self.wording = completer, wording
        reader, rules = completer.reader, completer.habits.rules
        self.query = query = [rules.fold(wording.written[at]) for at in wording.positions]
        self.words = words = Words([reader.row(word) for word in query])
        self.draft = start_draft(match, query, words, reader.row)
        self.fills = fills = find_fills(reader.stores, match, query, *self._spans())
        self.arrays = Fills(
            np.array([fill.span for fill in fills], np.int32),
            np.array([0, *accumulate(len(fill.words) for fill in fills)], np.int32),
            np.array([words.number(word) for fill in fills for word in fill.words], np.int32),
            np.array([fill.traits for fill in fills], np.float32),
            np.array([self._traits(*one) for one in enumerate(words.rows)], np.float32),
        )
        self.table = words.table(completer.predictor, self.draft.words)

    @property
    def is_due(self) -> bool:
        new = self.draft.states.count(NEW)
        return new <= MOST_NEW_WORDS and (new > 0 or any(one.is_stale for one in self.draft.pieces))

    def options(self) -> tuple[Int32s, Float32s]:
        """What `list_edits` and `describe_edits` give."""
        draft = self.draft
        pieces = np.array([value for piece in draft.pieces for value in piece], np.int32)
        pieces, states = pieces.reshape(len(draft.pieces), -1), np.array(draft.states, np.int32)
        edits = list_edits(pieces, states, self.arrays)
        surplus = np.zeros(len(self.table.stems), np.int32)
        for word, count in draft.surplus.items():
            surplus[word] = count
        index = self.completer.predictor.ngrams.index
        return edits, describe_edits(edits, pieces, states, surplus, self.arrays, self.table, index)

    def repair(self, network: Network) -> None:
        """Each edit settles a word or removes a stale piece, so this ends."""
        while self.is_due and self.step(network, *self.options()):
            pass

    def step(self, network: Network, edits: Int32s, rows: Float32s) -> bool:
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
        self.draft.replace(start, end, new, range(first, stop))
        return True

    def _spans(self) -> tuple[list[Span], list[Span]]:
        """Those to look up, and those that may be copied."""
        if not self.is_due:
            return [], []
        states, length = self.draft.states, len(self.query)
        spans = {
            (first, stop)
            for due in range(length)
            if states[due] != SETTLED
            for first in range(max(due - _MOST_OLD_WORDS, 0), due + 1)
            for stop in range(due + 1, min(first + _LONGEST_PHRASE, length) + 1)
            if stop - first - states[first:stop].count(NEW) <= _MOST_OLD_WORDS
        }
        rows = zip(self.query, self.words.rows, strict=True)
        is_copied = [row[word][0] > _OFTEN_COPIED for word, row in rows]
        new = [at for at in range(length) if states[at] == NEW and not self._is_unknown_word(at)]
        copied = {(at, at + 1) for at in new}
        for _, run in groupby(enumerate(at for at in new if is_copied[at]), lambda n: n[1] - n[0]):
            positions = [at for _, at in run]
            copied.add((positions[0], positions[-1] + 1))
        is_copied = [is_copied[at] and not self._is_unknown_word(at) for at in range(length)]
        copied.update(span for span in spans if all(is_copied[span[0] : span[1]]))
        return sorted(spans), sorted(copied)

    def _is_unknown_word(self, position: int) -> bool:
        """Unlike a name, it is no help when it is copied."""
        wording, at = self.wording, self.wording.positions[position]
        written, token = wording.words[at], wording.tokens[at]
        is_plain = written.isalpha() and written.islower() and len(self.words.rows[position]) == 1
        around = (
            wording.text[token.start - 1 : token.start] + wording.text[token.end : token.end + 1]
        )
        return is_plain and not around.strip(" .,:?!")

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
