"""Numbers as text, inside kernels. Each writer adds a space, and returns where it stopped."""

import numpy as np

from diglot.core.arrays import UInt8s
from diglot.core.runtime.kernels import bare_kernel

_ZERO, _POINT, _SPACE, _E, _MINUS = b"0. e-"
_POWERS = 10.0 ** np.arange(308)
_TRIPLES = (np.arange(1000)[:, None] // [100, 10, 1] % 10 + _ZERO).astype(np.uint8)
_LAST_ZEROS = (np.arange(1000)[:, None] % [10, 100, 1000] == 0).sum(axis=1)
_ONE = 100_000  # as a decimal
_DIGIT_BITS = 20


@bare_kernel
def decimal(share: float) -> int:
    """A share from 1e-300 to 1: six digits in the low bits, and above them minus its exponent."""
    halvings = 1022 - (np.float64(share).view(np.int64) >> 52)
    tenths = (halvings * 78913 >> 18) + 1  # that fraction is log10(2)
    tenths += share * _POWERS[tenths + 5] < _ONE
    digits = int(np.rint(share * _POWERS[tenths + 5]))
    return int(
        tenths - 1 << _DIGIT_BITS | _ONE if digits == 10 * _ONE else tenths << _DIGIT_BITS | digits
    )


@bare_kernel
def write_decimal(number: int, text: UInt8s, end: int) -> int:
    """As "%g" does."""
    if number == _ONE:
        return write_whole(1, text, end)
    tenths, digits = number >> _DIGIT_BITS, number & (1 << _DIGIT_BITS) - 1
    for place in range(5):
        text[np.uintp(end + place)] = _ZERO
    first = end + (tenths + 1 if tenths < 5 else 1)
    high, low = np.uintp(digits) // np.uintp(1000), np.uintp(digits) % np.uintp(1000)
    for place in range(3):
        text[np.uintp(first + place)] = _TRIPLES[high, place]
        text[np.uintp(first + 3 + place)] = _TRIPLES[low, place]
    zeros = int(_LAST_ZEROS[low] + (low == 0) * _LAST_ZEROS[high])
    stop = first + 6 - zeros
    if tenths >= 5:
        text[end] = text[first]
        stop -= zeros == 5
        text[stop], text[stop + 1], text[stop + 2] = _E, _MINUS, _TRIPLES[tenths, 0]
        stop += 4 + (tenths > 99)
        text[stop - 2], text[stop - 1] = _TRIPLES[tenths, 1], _TRIPLES[tenths, 2]
    text[np.uintp(end + 1)] = _POINT if tenths < 5 or zeros < 5 else _E
    text[np.uintp(stop)] = _SPACE
    return stop + 1


@bare_kernel
def write_whole(number: int, text: UInt8s, end: int) -> int:
    stop, rest = end + 1, np.uint64(number)
    while rest >= np.uint64(10):
        stop, rest = stop + 1, rest // np.uint64(10)
    rest = np.uint64(number)
    for place in range(stop - 1, end - 1, -1):
        text[np.uintp(place)], rest = np.uint64(_ZERO) + rest % np.uint64(10), rest // np.uint64(10)
    text[np.uintp(stop)] = _SPACE
    return stop + 1
