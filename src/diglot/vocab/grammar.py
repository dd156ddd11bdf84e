"""Which tokens may follow which: the checks that find a stream that no encoder wrote."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from diglot.core.arrays import Bools, UInt8s
from diglot.vocab.settings import CodecSettings

# What a token starts or ends with. Classes up to HEX put text in the output.
GAP, BLANK_SPACE, UNDERLINE, FIGURE, SMALL, CAPITAL, UNCASED, REPLACED, HEX = range(9)
CAP_MARK, UPPER_MARK, SAME_CASE_MARK, CAMEL_MARK, OPEN, CLOSE = range(9, 15)


def _among(classes: UInt8s, *wanted: int) -> Bools:
    table = np.zeros(CLOSE + 1, bool)
    table[list(wanted)] = True
    return table[classes]


_LETTERS = (SMALL, CAPITAL, UNCASED, REPLACED)
_WORD = (UNDERLINE, FIGURE, *_LETTERS)


class Stream(NamedTuple):
    """The class of each token's head and tail, after a first and before a last GAP."""

    heads: UInt8s
    tails: UInt8s
    numeric: Bools  # the token is one character that a number can hold


class Fault(NamedTuple):
    position: int  # in the padded stream
    cause: str


def resolve_boundaries(stream: Stream) -> Bools:
    """Turn each OPEN that is inside a word into a CAMEL_MARK. Returns what follows an open one."""
    marks = np.flatnonzero(stream.heads >= OPEN)
    opens = stream.heads[marks] == OPEN
    inner = marks[1:][opens[1:] & opens[:-1]]
    stream.heads[inner] = stream.tails[inner] = CAMEL_MARK
    lengths = np.diff(marks + 1, prepend=0, append=len(stream.heads))
    return np.repeat(np.append(False, opens), lengths)


def first_fault(stream: Stream, inside: Bools, settings: CodecSettings) -> Fault | None:
    in_number = _find_numbers(stream)
    faults = [*_faults_of_neighbours(stream, settings)]
    faults.append(((stream.heads == HEX) & ~in_number, "must be inside a number"))
    if settings.style == "boundaries":
        faults += _faults_of_boundaries(stream, inside, in_number)
    found = (Fault(int(wrong.argmax()), cause) for wrong, cause in faults if wrong.any())
    return min(found, default=None)


def _find_numbers(stream: Stream) -> Bools:
    """Runs of numeric tokens that start a word with a digit. `<unk>` can be a digit or a gap."""
    edges = np.flatnonzero(stream.numeric[1:] != stream.numeric[:-1]) + 1
    starts = edges[::2]
    before = stream.tails[starts - 1]
    is_number = np.zeros(len(edges) + 1, bool)
    is_number[1::2] = ((stream.heads[starts] == FIGURE) & (before == GAP)) | (before == REPLACED)
    return np.repeat(is_number, np.diff(edges, prepend=0, append=len(stream.heads)))


def _faults_of_neighbours(stream: Stream, settings: CodecSettings) -> Iterator[tuple[Bools, str]]:
    heads, lossy = stream.heads, bool(settings.lossy_steps)
    before, after = np.roll(stream.tails, 1), np.roll(heads, -1)
    # A replaced word counts as letters even if it stands for digits.
    joined = (*_LETTERS, CAP_MARK, UPPER_MARK) if lossy else _LETTERS
    unsplit = [UNDERLINE] * (not settings.snake) + [FIGURE] * (not settings.digits)
    rules = [
        (CAP_MARK, after, (SMALL, REPLACED), "come before a lower-case letter"),
        (UPPER_MARK, after, (*unsplit, SMALL, UNCASED, REPLACED), "come before a lower-case word"),
        (CAMEL_MARK, before, (FIGURE, *_LETTERS), "follow a letter or a digit"),
        (CAMEL_MARK, after, (SMALL, CAPITAL, REPLACED, UPPER_MARK), "come before a cased letter"),
        (SAME_CASE_MARK, before, _LETTERS, "follow a letter"),
        (SAME_CASE_MARK, after, joined, "come before a letter"),
    ]
    for mark, neighbours, allowed, duty in rules:
        yield (heads == mark) & ~_among(neighbours, *allowed), f"must {duty}"
    if not lossy:
        letters = (SMALL, CAPITAL, UNCASED)
        between = _among(before, *letters, HEX) & _among(after, *letters, CAP_MARK)
        yield (heads == BLANK_SPACE) & between, "is never written between two letters"


def _faults_of_boundaries(
    stream: Stream, inside: Bools, in_number: Bools
) -> Iterator[tuple[Bools, str]]:
    heads = stream.heads
    yield (heads == CLOSE) & ~inside, "closes no word"
    yield inside & _among(heads, GAP, BLANK_SPACE, HEX), "comes before the word's </cc>"

    visible = heads <= HEX
    seen = np.cumsum(visible)
    closes = np.flatnonzero((heads == CLOSE) & inside)
    too_short = np.zeros(len(heads), bool)
    too_short[closes] = seen[closes] - seen[np.flatnonzero(heads == OPEN)[: len(closes)]] < 2
    yield too_short, "closes a word that is not split"

    places = np.flatnonzero(visible)
    left, right = places[:-1], places[1:]
    words = np.cumsum(heads >= OPEN)
    one_word = (words[left] == words[right]) & inside[right]
    one_number = in_number[left] & in_number[right] & (right - left == 1)
    spaced = _among(stream.tails[left], *_LETTERS, HEX) & _among(heads[right], *_LETTERS)
    touching = _among(stream.tails[left], *_WORD, HEX) & _among(heads[right], *_WORD, HEX)
    touching &= (stream.tails[left] != REPLACED) & (heads[right] != REPLACED)
    unbounded = np.zeros(len(heads), bool)
    unbounded[right] = touching & ~(one_word | one_number | spaced)
    yield unbounded, "continues a word that has no boundaries"
