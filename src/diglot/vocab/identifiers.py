"""Splitting identifiers into their words, for people to read."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from diglot.core.arrays import Array, Bools, Float64s, Int64s, UInt8s
from diglot.vocab.reading.sources import check_text
from diglot.vocab.splitting.alphabet import CASELESS, LOWER, UPPER, current_alphabet
from diglot.vocab.splitting.conventions import BREAK, HUMP, WORD, Rules, find_chunks, find_parts
from diglot.vocab.splitting.lexicon import WordCosts, default_lexicon
from diglot.vocab.strings import Strings

if TYPE_CHECKING:
    from diglot.vocab.codec import Codec

_RULES = Rules(case=False, numbers=False)
_BATCH = 50_000


def split_identifiers(
    identifiers: Iterable[str], *, codec: "Codec | None" = None
) -> list[list[str]]:
    """The words of each identifier, in their own case. Punctuation goes; digits stay together.

    A codec adds what it learned of the words in its own code, whatever its settings.

    >>> split_identifiers(["HTTPServer.maxfilesize", "utf8_URLs"])
    [['HTTP', 'Server', 'max', 'file', 'size'], ['utf', '8', 'URLs']]
    """
    given = [identifiers] if isinstance(identifiers, str) else identifiers
    return [words for batch in split_batches(given, codec) for words in batch]


def split_batches(identifiers: Iterable[str], codec: "Codec | None") -> Iterator[list[list[str]]]:
    lexicon = codec._encoder.finder.lexicon if codec else default_lexicon()
    remaining = iter(identifiers)
    while batch := list(islice(remaining, _BATCH)):
        yield split_with(lexicon, batch)


def split_with(lexicon: WordCosts, identifiers: list[str]) -> list[list[str]]:
    alphabet = current_alphabet()
    text = "".join(check_text(identifier).replace("\n", " ") + "\n" for identifier in identifiers)
    (points, _), roles, _ = find_parts(find_chunks(text, alphabet), alphabet, _RULES)
    kinds = alphabet.kinds[points]
    _mend_acronyms(points, kinds, roles, lexicon)
    parts = Strings.cut_at(points, roles)
    cuts, _ = lexicon.cut(parts, _bonuses(parts, kinds, roles, lexicon), alphabet)
    roles[cuts] = WORD

    pieces = Strings.cut_at(points, roles)
    is_word = roles[pieces.starts] >= WORD
    ends = np.cumsum(is_word)[roles[pieces.starts] == BREAK].tolist()
    words = pieces.where(is_word).texts()
    return [words[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def _bonuses(parts: Strings, kinds: UInt8s, roles: UInt8s, lexicon: WordCosts) -> Float64s:
    """An author who marks some words has probably marked them all."""
    weights, starts = lexicon.weights, parts.starts
    is_break = roles[starts] == BREAK
    alone = np.roll(is_break, 1) & np.roll(is_break, -1)
    capitalised = (kinds[starts] == UPPER) & (kinds[parts.offsets[1:] - 1] == LOWER)
    bonuses = np.select(
        [alone, capitalised], [weights.whole_alone, weights.whole_capitalised], weights.whole
    )
    return np.where(kinds[starts] >= CASELESS, bonuses, np.inf)


def _mend_acronyms(points: Array, kinds: UInt8s, roles: UInt8s, lexicon: WordCosts) -> None:
    """Convention reads `HTTPServer` well, but makes `UR Ls` of `URLs` and `CHA Rcode`."""
    offsets = Strings.cut_at(points, roles).offsets
    humps = np.flatnonzero((roles[offsets[:-1]] == HUMP) & (kinds[offsets[:-1] - 1] == UPPER))
    start, cut, stop = offsets[humps - 1], offsets[humps], offsets[humps + 1]

    def cost(starts: Int64s, stops: Int64s) -> Float64s:
        runs = _slices(points, starts, stops)
        return lexicon.cut(runs, np.zeros(runs.size), current_alphabet())[1]

    usual = cost(start, cut) + cost(cut, stop)
    later: Bools = cost(start, cut + 1) + cost(cut + 1, stop) + lexicon.weights.acronym < usual
    plural = (stop - cut == 2) & (points[cut + 1] == ord("s"))
    plural &= ~np.isin(points[cut], (ord("A"), ord("I"))) | later  # `asXMLIs`, but `allURIs`
    roles[cut[later | plural]] = 0
    roles[cut[later & ~plural] + 1] = WORD


def _slices(points: Array, starts: Int64s, stops: Int64s) -> Strings:
    offsets = np.append(0, np.cumsum(stops - starts))
    positions = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts)
    return Strings.cut(points[positions], offsets)
