"""Where a repaired translation gets its access key."""

import re

from diglot.memory.repair.wordings import Key, Wording
from diglot.text.folding import is_markup
from diglot.text.scripts import UNSPACED_LETTERS

_NOT_ON_A_KEYBOARD = re.compile(f"[{UNSPACED_LETTERS}\uac00-\ud7a3]")  # with Korean's syllables
_LAST_MARKS = frozenset(".…:：?？!！。")


def put_key(
    words: list[str], gaps: list[str], kept: dict[int, int], texts: tuple[Wording, Wording, Wording]
) -> None:
    """Into a word, or into a gap, of which there is one more.

    `texts` are the query and the match's two sides. `kept` tells where the match's words are now.
    """
    query, source, target = texts
    had_key = source.key is not None and source.keyed_word not in target.written
    old = None if target.keyed_word in source.written else target.key
    wanted = query.key or (None if had_key else old)
    if not wanted or (had_key and not old) or query.keyed_word in words:
        return
    if old.added if old else any(map(_NOT_ON_A_KEYBOARD.search, words)):
        at, is_spaced = _place_of_added(words, kept, old, target), old and old.added[0].isspace()
        gaps[at] = f"{' ' if is_spaced else ''}({wanted.mark}{wanted.letter.upper()}){gaps[at]}"
    elif old and old.at in kept and words[kept[old.at]].lower() == target.words[old.at].lower():
        _mark(words, kept[old.at], old.offset, wanted.mark)
    elif query.key and (place := _free_letter(words, query)):
        _mark(words, *place, wanted.mark)


def _place_of_added(
    words: list[str], kept: dict[int, int], old: Key | None, target: Wording
) -> int:
    rest = [target.words[at] for at in target.positions if old and at > old.at]
    if old and old.at in kept and not _LAST_MARKS.issuperset(rest):
        return kept[old.at] + 1
    at = len(words)
    is_last = old and not rest and target.words[old.at] in _LAST_MARKS
    while at > 1 and words[at - 1] in _LAST_MARKS and not is_last:
        at -= 1
    return at


def _free_letter(words: list[str], query: Wording) -> tuple[int, int] | None:
    """The source's letter where the translation has it, at best at the start of a word."""
    assert query.key
    letter = query.key.letter.lower()
    places = [
        (own.lower() != letter, offset > 0, at, offset)
        for at, word in enumerate(words)
        if word.isalpha() and not is_markup(word)
        for offset, own in enumerate(word)
        if not (offset and word.isupper())  # "R&D" has no key
    ]
    return min(places)[2:] if places else None


def _mark(words: list[str], at: int, offset: int, mark: str) -> None:
    words[at] = words[at][:offset] + mark + words[at][offset:]
