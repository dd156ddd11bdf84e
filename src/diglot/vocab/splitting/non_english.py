"""Finding words, comments, strings and files that are not in English."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, Float64s, Int64s
from diglot.core.errors import import_extra
from diglot.vocab.languages import COMMENTS, IDENTIFIERS, STRINGS, find_regions
from diglot.vocab.settings import NonEnglish
from diglot.vocab.splitting.alphabet import BLANK, CASELESS, Alphabet
from diglot.vocab.splitting.conventions import (
    WORD,
    Rules,
    find_chunks,
    find_parts,
    original_token_starts,
)
from diglot.vocab.splitting.lexicon import code_usage, english_usage
from diglot.vocab.strings import Strings, sum_by

# Other scripts give themselves away by their letters.
LATIN_LANGUAGES = "ca cs da de es fi fr hu id it nb nl pl pt ro sh sk sl sv tr".split()

SHORTEST_FOREIGN_WORD = 4
FOREIGN_RATIO = 10  # times as frequent in another language as in English
# Allowed beside the words of code_words.tsv, such as `todo`, `param` and `bool`.
PROGRAMMING_WORDS = (
    "algo anno blit chrono coord dialogs klass milli mult nanos schemas sudo".split()
)

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_BARE = str.maketrans("ıłøđ", "ilod") | dict.fromkeys(range(0x300, 0x370))  # combining accents

BLOCK_SHARE, BLOCK_WORDS = 0.2, 4
FILE_DISTINCT_WORDS = 3
UNSPACED_WORD_LETTERS = 1.5  # about the mean length of a Chinese or Japanese word
FILE_USES = {IDENTIFIERS: 3, STRINGS: 4, COMMENTS: 4}


@cache
def foreign_words() -> frozenset[str]:
    """Words in ASCII that another language uses and English does not."""
    wordfreq = import_extra("wordfreq", "code")
    in_english = wordfreq.get_frequency_dict("en", "small")
    found = set()
    for language in LATIN_LANGUAGES:
        for word, frequency in wordfreq.get_frequency_dict(language, "small").items():
            for plain in (word,) if word.isascii() else _typed_in_ascii(word, language):
                long_enough = len(plain) >= SHORTEST_FOREIGN_WORD
                if long_enough and frequency > FOREIGN_RATIO * in_english.get(plain, 0):
                    found.add(plain)
    english, programming = english_usage().words.texts(), code_usage().words.texts()
    return frozenset(found.difference(english, programming, PROGRAMMING_WORDS))


def _typed_in_ascii(word: str, language: str) -> set[str]:
    """`größe` is typed `grosse` or `groesse`. A word in another script has no such form."""
    spellings = [word, word.translate(_UMLAUTS)] if language == "de" else [word]
    bare = (unicodedata.normalize("NFD", spelling).translate(_BARE) for spelling in spellings)
    return set(filter(str.isascii, bare))


def are_foreign(words: Strings) -> Bools:
    listed = foreign_words()
    verdicts = (
        word.lower() in listed if word.isascii() else _has_foreign_letter(word)
        for word in words.texts()
    )
    return np.fromiter(verdicts, bool, words.size)


def _has_foreign_letter(word: str) -> bool:
    """An accent that follows its letter counts. `x²` and the symbols of a gap do not."""
    return any(not c.isascii() and unicodedata.category(c)[0] in "LM" for c in word)


class Census(NamedTuple):
    """Each word of a text, after splitting by convention."""

    starts: Int64s
    ends: Int64s
    ids: Int64s  # equal for equal words
    foreign: Bools
    sizes: Float64s  # 1, or for a run in a script without spaces, the words that it stands for
    regions: Int64s  # which stretch of code, string or comment holds the word
    categories: Int64s

    def foreign_share(self, category: int) -> float:
        """The share of foreign words in one category, or 0 if they are too few to judge by."""
        inside = self.categories == category
        uses = inside & self.foreign
        sizes, firsts = self.sizes[uses], np.unique(self.ids[uses], return_index=True)[1]
        if sizes.sum() < FILE_USES[category] or sizes[firsts].sum() < FILE_DISTINCT_WORDS:
            return 0.0
        return float(sizes.sum() / self.sizes[inside].sum())

    def foreign_blocks(self) -> list[tuple[int, int]]:
        """The span from first to last word of each foreign string or comment."""
        words = np.bincount(self.regions, self.sizes)
        is_counted = self.foreign & (self.categories != IDENTIFIERS)
        foreign = np.bincount(self.regions, self.sizes * is_counted)
        blocks = np.flatnonzero((foreign >= BLOCK_WORDS) & (foreign > BLOCK_SHARE * words))
        first = np.searchsorted(self.regions, blocks)
        last = np.searchsorted(self.regions, blocks, "right") - 1
        return list(zip(self.starts[first].tolist(), self.ends[last].tolist(), strict=True))


def take_census(text: str, language: str, alphabet: Alphabet) -> Census | None:
    """None if the text has too few foreign words for any filter, which spares the slow lexer."""
    parts = find_parts(find_chunks(text, alphabet), alphabet, Rules())
    strings = parts.strings()
    letters = alphabet.kinds[strings.points[strings.starts]] >= CASELESS
    chosen = np.flatnonzero((parts.roles[strings.starts] >= WORD) & letters)
    distinct, ids = strings.take(chosen).intern()
    foreign = are_foreign(distinct)[ids]
    unspaced = sum_by(
        distinct.owners(np.flatnonzero(alphabet.unspaced[distinct.points])), None, distinct.size
    )
    # In quarters, so that sums are exact.
    sizes = np.maximum(np.ceil(4 * unspaced / UNSPACED_WORD_LETTERS) / 4, 1)[ids]
    if sizes[foreign].sum() < min(FILE_USES.values()):
        return None
    starts, ends = strings.offsets[chosen], strings.offsets[chosen + 1]
    region_starts, categories = np.array(find_regions(text, language)).T
    regions = np.searchsorted(region_starts, starts, "right") - 1
    return Census(starts, ends, ids.astype(np.int64), foreign, sizes, regions, categories[regions])


class Filtered(NamedTuple):
    text: str
    dropped: bool = False
    tokens: int = 0  # original tokens that went with the file or with its blocks


def filter_text(text: str, language: str, rules: NonEnglish, alphabet: Alphabet) -> Filtered:
    """Drop the text, or blank its foreign blocks. Blanking keeps every position."""
    census = take_census(text, language, alphabet) if rules.files or rules.blocks else None
    if census is None:
        return Filtered(text)
    limits = (rules.identifier_limit, rules.string_limit, rules.comment_limit)
    if rules.files and any(census.foreign_share(kind) > limits[kind] for kind in FILE_USES):
        return Filtered("", dropped=True, tokens=len(original_token_starts(text, alphabet)))
    blocks = census.foreign_blocks() if rules.blocks else []
    pieces, position, tokens = [], 0, 0
    for start, end in blocks:
        pieces += [text[position:start], BLANK * (end - start)]
        tokens += len(original_token_starts(text[start:end], alphabet))
        position = end
    return Filtered("".join([*pieces, text[position:]]), tokens=tokens)
