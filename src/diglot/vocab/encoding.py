"""The result of encoding a text."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, overload

import numpy as np

from diglot.core.arrays import Int32s, Int64s
from diglot.vocab.markers import UNK

if TYPE_CHECKING:
    from diglot.vocab.encoder import Encoded


class Encoding(Sequence[str]):
    """A sequence of tokens, with their ids and their places in the text. Each is made on demand."""

    def __init__(self, encoded: "Encoded", table: list[str]) -> None:
        """Not for direct use: see `Codec.encode`."""
        self._encoded = encoded
        self._table = table

    @cached_property
    def _ids(self) -> Int32s:
        return self._encoded.ids()

    @cached_property
    def tokens(self) -> list[str]:
        """None holds whitespace. A line break is `<nl>`."""
        unknown = self._encoded.unknown
        table, size = self._table, len(self._table)
        return [table[n] if n < size else unknown[n - size] for n in self._ids.tolist()]

    @cached_property
    def ids(self) -> Int32s:
        """Places in `Codec.tokens`. Without BPE, a word that training never saw has `<unk>`'s."""
        return np.where(self._ids < len(self._table), self._ids, UNK)

    @cached_property
    def spans(self) -> Int64s:
        """A (start, end) row for each token, in characters.

        A marker that stands for no text has an empty span. Each byte of an unseen character has
        that character's span.
        """
        return self._encoded.spans()

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self.tokens)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self.tokens[index]

    def __eq__(self, other: object) -> bool:
        return self.tokens == list(other) if isinstance(other, Encoding | list) else NotImplemented

    def __repr__(self) -> str:
        return f"<Encoding: {' '.join(self[:40])}{' ...' if len(self) > 40 else ''}>"
