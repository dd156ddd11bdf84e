"""Words, and the forms under which a dictionary has them."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from diglot.text.folding import composed, lowered, unmarked
from diglot.text.languages import is_undetermined, primary_language
from diglot.text.scripts import UNSPACED_LETTERS

if TYPE_CHECKING:
    from simplemma.strategies import DictionaryLookupStrategy

# Far quicker than the tokenizer. Where there are no spaces, each letter stands for a word.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_LETTERS = rf"(?:[^\W{UNSPACED_LETTERS}]++|[{_MARKS}])++"
WORD = re.compile(rf"{_LETTERS}(?:[&~]{_LETTERS})?(?:\+\+|#(?!\w))?|[{UNSPACED_LETTERS}]")

_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_LISTED_AS = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "fil": "tl"}
_LONGEST_WORD = 60


@lru_cache(maxsize=1 << 17)
def bare(word: str) -> str:
    """In lower case, and without accents or the mark of an access key."""
    return composed(unicodedata.normalize("NFKD", lowered(unmarked(word))).translate(_ACCENTS))


@cache
def dictionary_for(tag: str | None) -> str | None:
    """The lemmatizer's name for a language, if it knows it."""
    if not tag or is_undetermined(tag):
        return None
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    language = _LISTED_AS.get(primary_language(tag), primary_language(tag))
    return language if language in SUPPORTED_LANGUAGES else None


@lru_cache(maxsize=1 << 17)
def lemma(word: str, dictionary: str | None) -> str:
    """It is `bare` too."""
    if not dictionary or len(word) > _LONGEST_WORD or not (plain := unmarked(word)):
        return bare(word)
    return bare(_lookup().get_lemma(plain, dictionary) or plain)


@cache
def _lookup() -> "DictionaryLookupStrategy":
    """The packed dictionaries load three times as fast, and take a fraction of the memory."""
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return DictionaryLookupStrategy(StreamDictionaryFactory())
