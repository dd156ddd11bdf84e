"""A text as repair sees it: its words and gaps, with the access key set aside."""

from collections.abc import Sequence
from typing import NamedTuple

from diglot.memory.stored_pairs import StoredPairs
from diglot.text.access_keys import ACCESS_KEY, ADDED_KEY
from diglot.text.messages.parser import parse_message
from diglot.text.word_rules import WordRules

MAY_BE_OF_KEY = frozenset("()~&")  # as tokens


class Key(NamedTuple):
    """It is at `offset` in token `at`. An added one, as in "開く(_O)", follows that token."""

    mark: str
    letter: str
    at: int
    offset: int = 0
    added: str = ""


class Wording:
    """`written` has the tokens, and `words` has them without the key's mark.

    `positions` are those of the tokens that are more than a mark or a piece of an added key.
    """

    def __init__(self, text: str, rules: WordRules) -> None:
        self.text = text
        self.tokens = tokens = rules.tokenize(text)
        self.words = self.written = [token.text for token in tokens]
        self.positions: Sequence[int] = range(len(tokens))
        self.key: Key | None = None
        self._cut = 0, 0
        if found := ADDED_KEY.search(text):
            self._leave_out(*found.span())
            at = max((at for at in self.positions if tokens[at].start < found.start()), default=-1)
            self.key = Key(found[0][-3], found[0][-2], at, added=found[0])
        elif ACCESS_KEY.search(text) and (span := parse_message(text).access_key):
            start = span[0]
            self._leave_out(start, start + 1)
            at = next(at for at in self.positions if tokens[at].end > start + 1)
            self.key = Key(text[start], text[start + 1], at, max(start - tokens[at].start, 0))
            self.words = list(self.written)
            self.words[at] = self._between(tokens[at].start, tokens[at].end)

    @property
    def edges(self) -> tuple[str, str]:
        """The spaces at either end."""
        text = self.text
        return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]

    @property
    def keyed_word(self) -> str | None:
        """The token that has a "_" in it, which may be a name such as "max_size" instead."""
        key = self.key
        return self.written[key.at] if key and key.mark == "_" and not key.added else None

    def neighbour(self, at: int, step: int) -> int | None:
        number = self.positions.index(at) + step
        return self.positions[number] if 0 <= number < len(self.positions) else None

    def gap(self, left: int | None, right: int | None) -> str:
        if left is None or right is None:
            return ""
        return self._between(self.tokens[left].end, self.tokens[right].start)

    def _leave_out(self, start: int, stop: int) -> None:
        self._cut = start, stop
        self.positions = [
            at for at, token in enumerate(self.tokens) if token.start < start or token.end > stop
        ]

    def _between(self, start: int, stop: int) -> str:
        first, last = self._cut
        return self.text[start : min(stop, max(first, start))] + self.text[max(start, last) : stop]


def stored_positions(store: StoredPairs, side: int, pair: int, words: list[str]) -> Sequence[int]:
    """Those of a stored sentence, whose folded words are given. Few need to be split again."""
    if not MAY_BE_OF_KEY.isdisjoint(words):
        text = store.text(side, pair)
        if ADDED_KEY.search(text) or (ACCESS_KEY.search(text) and ("~" in words or "&" in words)):
            return Wording(text, store.rules).positions
    return range(len(words))
