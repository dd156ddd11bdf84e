"""Tokens back to text."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Array, Bools, Int32s, UInt8s
from diglot.core.errors import InputError
from diglot.core.runtime.kernels import kernel
from diglot.vocab import grammar, markers
from diglot.vocab.encoder import TextEncoder
from diglot.vocab.grammar import (
    CAMEL_MARK,
    CAP_MARK,
    FIGURE,
    HEX,
    OPEN,
    SAME_CASE_MARK,
    SMALL,
    UNDERLINE,
    UPPER_MARK,
    Stream,
)
from diglot.vocab.markers import FIRST_BYTE, FIRST_ENTRY, MARKERS, NUMBER_LETTERS, unescape
from diglot.vocab.settings import CodecSettings
from diglot.vocab.splitting.alphabet import BLANKED, LOWER, Alphabet, is_uniform
from diglot.vocab.strings import Strings, points_of, text_of

# By the kind of a character, in the order of alphabet.py.
_CLASS_OF_KIND = np.array(
    [grammar.GAP] * (BLANKED + 1) + [UNDERLINE, FIGURE, grammar.UNCASED, SMALL, grammar.CAPITAL],
    np.uint8,
)
_AS_TEXT = 255  # the token's class comes from its characters


class _Meaning(NamedTuple):
    text: str
    token_class: int = _AS_TEXT
    byte: int = 0  # of a character that is not ASCII


class _Reading(NamedTuple):
    """A stream after bytes were put together. `sources` are positions in the stream as given."""

    texts: Strings
    ids: Int32s
    sources: Array
    stream: Stream


def _marker_meanings(settings: CodecSettings) -> dict[str, _Meaning]:
    """The markers that a codec with these settings writes."""
    boundaries = settings.style == "boundaries"
    marks = [
        (markers.UNK, settings.min_freq or not settings.bpe, grammar.REPLACED),
        (markers.NON_ENGLISH, settings.non_english.words, grammar.REPLACED),
        (markers.NON_ENGLISH_BLOCK, settings.non_english.blocks, grammar.GAP),
        (markers.CAP, settings.case, CAP_MARK),
        (markers.ALL_CAPS, settings.case, UPPER_MARK),
        (markers.SC_SEP, not boundaries, SAME_CASE_MARK),
        (markers.CC_SEP, not boundaries and settings.camel, CAMEL_MARK),
        (markers.CC, boundaries, OPEN),
        (markers.CC_END, boundaries, grammar.CLOSE),
    ]
    meanings = {
        MARKERS[marker]: _Meaning(MARKERS[marker] if token_class <= HEX else "", token_class)
        for marker, written, token_class in marks
        if written
    }
    meanings[MARKERS[markers.NL]] = _Meaning("\n")
    if settings.snake:
        meanings[MARKERS[markers.US if boundaries else markers.US_SEP]] = _Meaning("_")
    if settings.numbers:
        meanings |= {f"<{letter}>": _Meaning(letter, HEX) for letter in NUMBER_LETTERS}
    if settings.bpe:
        for byte, name in enumerate(MARKERS[FIRST_BYTE:FIRST_ENTRY]):
            meanings[name] = _Meaning(chr(byte), byte=byte if byte >= 0x80 else 0)
    return meanings


class Decoder:
    def __init__(self, encoder: TextEncoder) -> None:
        self._settings = encoder.settings
        self._alphabet = encoder.finder.alphabet
        self._markers = _marker_meanings(encoder.settings)
        self._entries = dict(zip(encoder.tokens[FIRST_ENTRY:], encoder.entries, strict=True))

    def decode(self, tokens: list[str], ids: Array, where: Callable[[int], str]) -> str:
        """Decode `tokens[id] for id in ids`. `where` names a position in that, for messages."""

        def refusal(position: int, cause: str) -> InputError:
            token = repr(tokens[ids[position]][:80]) if position < len(ids) else "the end"
            return InputError(f"{where(position)}: {token} {cause}")

        reading = self._read(tokens, ids, refusal)
        inside = grammar.resolve_boundaries(reading.stream)
        if fault := grammar.first_fault(reading.stream, inside, self._settings):
            raise refusal(int(reading.sources[fault.position]), fault.cause)
        size = reading.texts.lengths[reading.ids].sum() + len(reading.ids)
        points = np.empty(size, np.int32)
        size = _write_text(reading, inside, self._alphabet, self._upper_ends(), points)
        return text_of(points[:size])

    def _upper_ends(self) -> Bools:
        """The classes of token that end the reach of `<upper>`, besides a space."""
        ends = np.zeros(grammar.CLOSE + 1, bool)
        ends[[grammar.GAP, grammar.BLANK_SPACE, HEX, CAP_MARK, CAMEL_MARK]] = True
        ends[[UNDERLINE, FIGURE]] = self._settings.snake, self._settings.digits
        return ends

    def _meaning(self, token: str) -> _Meaning | str:
        """What a token stands for, or why it stands for nothing."""
        if token in self._markers:
            return self._markers[token]
        if token in self._entries:
            return _Meaning(self._entries[token])
        if token in _ALL_MARKERS:
            return "is a marker that this codec never writes; was another codec used to encode?"
        if not self._settings.bpe and is_uniform(text := unescape(token), self._alphabet):
            return _Meaning(text)
        return "is not a token of this codec" + ("; ids need --ids" if token.isdigit() else "")

    def _read(
        self, tokens: list[str], ids: Array, refusal: Callable[[int, str], InputError]
    ) -> _Reading:
        found = [self._meaning(token) for token in tokens]
        meanings = [meaning for meaning in found if isinstance(meaning, _Meaning)]
        if len(meanings) < len(found):
            position = int(np.array([isinstance(meaning, str) for meaning in found])[ids].argmax())
            raise refusal(position, str(found[ids[position]]))

        # With a zero for every other token, one call decodes all runs of bytes in their places.
        data = np.array([meaning.byte for meaning in meanings], np.uint8)[ids]
        try:
            characters = points_of(data.tobytes().decode())
        except UnicodeDecodeError as error:
            raise refusal(error.start, "does not start a whole UTF-8 character") from error
        sources = np.flatnonzero(data & 0xC0 != 0x80)
        spelt = np.flatnonzero(characters)
        distinct, places = np.unique(characters[spelt], return_inverse=True)
        ids = ids[sources].astype(np.int32)
        ids[spelt] = len(meanings) + places
        meanings += [*map(_Meaning, text_of(distinct)), _Meaning("", grammar.GAP)]

        ids = np.pad(ids, 1, constant_values=len(meanings) - 1)
        sources = np.concatenate([[0], sources, [len(data)]])
        texts = Strings.of(meaning.text for meaning in meanings)
        heads, tails, numeric = self._classify(texts, [m.token_class for m in meanings])
        return _Reading(texts, ids, sources, Stream(heads[ids], tails[ids], numeric[ids]))

    def _classify(self, texts: Strings, classes: list[int]) -> tuple[UInt8s, UInt8s, Bools]:
        heads, tails = np.array([classes, classes], np.uint8)
        plain = heads == _AS_TEXT
        first, last = texts.points[texts.starts[plain]], texts.points[texts.offsets[1:][plain] - 1]
        heads[plain] = _CLASS_OF_KIND[self._alphabet.kinds[first]]
        tails[plain] = _CLASS_OF_KIND[self._alphabet.kinds[last]]
        single = texts.lengths == 1
        heads[np.flatnonzero(plain)[(first == ord(" ")) & single[plain]]] = grammar.BLANK_SPACE
        numeric = single & np.isin(heads, (UNDERLINE, FIGURE, HEX)) & self._settings.numbers
        return heads, tails, numeric


_ALL_MARKERS = frozenset(MARKERS)


@kernel
def _write_text(
    reading: _Reading, inside: Bools, alphabet: Alphabet, upper_ends: Bools, out: Int32s
) -> int:
    points, offsets = reading.texts
    size = 0
    after_letter = capital = upper = upper_next = bounded = False
    for position in range(len(reading.ids)):
        head, token = reading.stream.heads[position], reading.ids[position]
        upper = upper and not upper_ends[head]
        if head > HEX:
            capital = head in (CAP_MARK, CAMEL_MARK)
            upper_next = head == UPPER_MARK
            bounded = bounded or head >= OPEN
            after_letter = after_letter and head != SAME_CASE_MARK and head != CAMEL_MARK
            continue
        if after_letter and SMALL <= head < HEX and (bounded or not inside[position]):
            out[size] = ord(" ")
            size += 1
            upper = False
        upper = upper or upper_next
        for i in range(offsets[token], offsets[token + 1]):
            raised = (capital or upper) and head != grammar.REPLACED
            point = points[i]
            is_lower = alphabet.kinds[point] == LOWER
            out[size] = alphabet.other_case[point] if raised and is_lower else point
            size += 1
            capital = False
        after_letter = reading.stream.tails[position] >= SMALL
        upper_next = bounded = False
    return size
