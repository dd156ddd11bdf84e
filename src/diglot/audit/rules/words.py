"""A side with no words: only numbers, signs or addresses."""

import re
from collections.abc import Sequence

from diglot.audit.reasons import Doubts, Reason
from diglot.audit.rules.rule import ParsedPair
from diglot.corpus.messages import messages_of
from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Message

_RISK, _DOUBTFUL = 0.6, 0.2
_WORD = re.compile(r"(?:https?://|www\.)\S+|([^\W\d_]+)")
_PHRASE_WORDS, _PHRASE_LETTERS = 3, 15  # of which either is more than "and" for "&"
_LONGEST_CODE = 3  # letters, as in "%lld"
_LABEL = re.compile(r"\s*\S\s*|.{0,9}\d\s?%\)?")  # as on a key, or in a zoom menu


def check_words(parsed: ParsedPair) -> Reason | None:
    """One side has a phrase, and the other no word."""
    _, source, target, _ = parsed
    if (is_worded := _has_words(source)) == _has_words(target):
        return None
    worded, bare = (source, target) if is_worded else (target, source)
    if any(len(word) > _LONGEST_CODE for word in _WORD.findall(bare.text)):
        return None  # words that look like a tag, as in "<no-name>"
    words = [word for span in worded.prose for word in _WORD.findall(worded.text, *span) if word]
    if (
        sum(len(word) > 1 for word in words) < _PHRASE_WORDS
        and max(map(len, words)) < _PHRASE_LETTERS
    ):
        return None
    return Reason("wordless", f"the {'target' if is_worded else 'source'} has no words", _RISK)


def wordless_doubts(pairs: Sequence[Pair]) -> Doubts:
    """Neither side has a word. That is no fault of a translation, but it teaches nothing.

    A catalog's entry, or a pattern such as "%s: %d", is there for a program, and needs none.
    """
    for index, pair in enumerate(pairs):
        if pair.state or any(one[1] for one in _WORD.finditer(pair.source)):
            continue
        sides = messages_of(pair)
        if all(side.text.strip() and not (side.parts or _has_words(side)) for side in sides):
            risk = _DOUBTFUL if _LABEL.fullmatch(pair.source) else _RISK
            yield index, Reason("wordless", "neither side has a word", risk)


def _has_words(message: Message) -> bool:
    if not message.parts and (first := _WORD.search(message.text)) and first[1]:
        return True
    return any(one[1] for span in message.prose for one in _WORD.finditer(message.text, *span))
