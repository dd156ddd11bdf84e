"""Translations that embeddings cannot judge: empty, copied, or in another language."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from diglot.core.columns import matches
from diglot.core.tokens import intern_tokens
from diglot.text.folding import fold
from diglot.text.identification import PLAIN_WORD, identifier
from diglot.text.messages.parser import parse_message
from diglot.text.tokenizer import split_words

_LONGEST_NAME = 4  # in words; a longer run of capitals is a heading
_MIN_WORDS_WITHOUT_NAMES = 3  # "Window in Berlin" and "Fenster in Berlin" share their only one
_COMPARED_CHARACTERS = 20_000
_PLAIN_LEAD = 40  # nats
_MOST_STRAYS = 0.3  # of the texts

_PARTICLES = frozenset(
    """al bin da das de degli del della den der di do dos du el ibn la le of ten ter van von y
    zu""".split()
)
_NO_NAMES = frozenset(  # they give away an English sentence or command in title case or capitals
    """all are be been cannot click could delete does has have is not please save select should
    that this was were would you your""".split()
)
_CODE = re.compile(  # addresses, paths, options, identifiers, and numbers with their units
    r"""(?<!\S) (?: \d[\d.,]{0,30}\s[a-zµ]{1,3}(?:/\w{1,3})?[.,]?$ | --?\w\S*+
                  | (?=[!-~]{0,200}(?:[@_\\]|\w\.\w|(?<!\w)/\w))[!-~]++ )""",
    re.VERBOSE,
)


def find_mark(source: str, translation: str) -> str | None:
    """Either "empty", "untranslated" or None. Names, numbers and placeholders may be copied."""
    source, translation = source[:_COMPARED_CHARACTERS], translation[:_COMPARED_CHARACTERS]
    if all(unicodedata.category(character)[0] in "CZ" for character in translation):
        return "empty"
    if _has_letters(source) and not any(map(str.isalnum, translation)):
        return "empty"
    theirs, ours = _tokens(source), _tokens(translation)
    ordinary = _ordinary_words(theirs)
    if ordinary and _words(theirs) == _words(ours):
        return "untranslated"
    if len(ordinary) >= _MIN_WORDS_WITHOUT_NAMES and ordinary == _ordinary_words(ours):
        return "untranslated"
    return None


def in_other_language(pairs: Iterable[tuple[str, str]], tags: Sequence[str | None]) -> list[bool]:
    """Which pairs have a stretch, on either side, that is plainly not in that side's language.

    That is its tag's, or else the one that most of the side's texts are in; texts of many languages
    need a tag. Names do not count, nor words that both sides have.
    """
    sides: tuple[list[list[str]], ...] = [], []
    for pair in pairs:
        tokens = [_tokens(text[:_COMPARED_CHARACTERS]) for text in pair]
        for side, own, other in zip(sides, tokens, reversed(tokens), strict=True):
            theirs = set(_words(other))
            side.append([word for word in _ordinary_words(own) if word not in theirs])
    return list(map(any, zip(*map(_strays, sides, tags), strict=True)))


def _strays(words: list[list[str]], tag: str | None) -> list[bool]:
    model = identifier()
    vocabulary, sentences = intern_tokens(words)
    scores, is_plain = model.scores(vocabulary.column), matches(vocabulary.column, PLAIN_WORD)
    uses = np.bincount(sentences.ids, minlength=len(vocabulary)) * is_plain
    expected = model.columns_of(tag) or [int(model.totals(scores, uses).argmax())]
    found = model.rivals(scores, sentences, is_plain[sentences.ids], expected)
    is_foreign = found.run_leads > _PLAIN_LEAD
    is_mixture = not tag and is_foreign.sum() > max(_MOST_STRAYS * len(words), 1)
    return list((is_foreign & (not is_mixture)).tolist())


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _tokens(text: str) -> list[str]:
    message = parse_message(unicodedata.normalize("NFKC", text).replace("’", "'"))
    prose = " ".join(message.text[start:end] for start, end in message.prose)
    return split_words(_CODE.sub(" ", prose))


def _is_word(token: str) -> bool:
    return _has_letters(token) and not any(map(str.isdigit, token))


def _words(tokens: list[str]) -> list[str]:
    return [fold(token) for token in tokens if _is_word(token)]


def _ordinary_words(tokens: list[str]) -> list[str]:
    """The words outside names. A name is a short run of capitalised words and particles."""

    def fits_a_name(token: str) -> bool:
        is_capitalised = token != token.lower() and token.lower() not in _NO_NAMES
        return _is_word(token) and (is_capitalised or token in _PARTICLES)

    ordinary = []
    for fits, group in groupby(tokens, fits_a_name):
        run = list(group)
        capitals = sum(token not in _PARTICLES for token in run)
        if not fits or not 1 <= capitals <= _LONGEST_NAME:
            ordinary += _words(run)
    return ordinary
