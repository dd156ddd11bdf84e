"""A vector for each word of a sentence, from the lower layers of an encoder."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock

import numpy as np
import torch

from diglot.core.arrays import Float32s
from diglot.core.neural.encoders import choose_device, load_encoder, memory_of, using_threads

_DEPTH_SHARE = 1 / 2  # higher layers take longer, and align no better
_WINDOW = 256  # pieces of words; longer sentences are read in windows that overlap


class WordEncoder:
    def __init__(self, name: str) -> None:
        encoder = self._encoder = load_encoder(name)
        self.size = memory_of([encoder])
        encoder.keep_layers(max(round(encoder.depth * _DEPTH_SHARE), 1))
        encoder.to(choose_device())
        encoder.tokenizer.no_truncation()
        probe = encoder.tokenizer.encode("a")
        plain = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._opening, self._closing = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]
        self._window = min(_WINDOW, encoder.max_tokens - len(probe.ids))
        self._lock = Lock()

    def vectors(self, sentences: Sequence[Sequence[str]], threads: int) -> list[Float32s]:
        """[word, width] for each sentence. A row has length 1, or 0 if the word has no pieces."""
        encodings = self._encoder.tokenizer.encode_batch(
            sentences, is_pretokenized=True, add_special_tokens=False
        )
        windows = [
            (number, ids[start : start + self._window], words[start : start + self._window])
            for number, (ids, words) in enumerate((one.ids, one.word_ids) for one in encodings)
            for start in window_starts(len(ids), self._window)
        ]
        sums = [torch.zeros(len(words), self._encoder.width) for words in sentences]
        rows = [[*self._opening, *ids, *self._closing] for _, ids, _ in windows]
        with self._lock, torch.no_grad(), using_threads(threads):
            for batch in self._encoder.batches(list(map(len, rows))):
                states, _ = self._encoder([rows[index] for index in batch])
                for index, own in zip(
                    batch, states[-1][:, len(self._opening) :].cpu(), strict=True
                ):
                    number, _, words = windows[index]
                    sums[number].index_add_(0, torch.tensor(words), own[: len(words)])
        return [np.asarray(torch.nn.functional.normalize(one)) for one in sums]


def window_starts(length: int, window: int) -> list[int]:
    """Every window is full, and shares at least a quarter of itself with the next."""
    if length <= window:
        return [0] if length else []
    return [*range(0, length - window, max(window * 3 // 4, 1)), length - window]


@lru_cache(maxsize=1)
def word_encoder(name: str) -> WordEncoder:
    """The last one stays loaded, since programs align a few pairs at a time."""
    return WordEncoder(name)
