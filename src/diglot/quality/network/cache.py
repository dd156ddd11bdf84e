"""A frozen encoder's embeddings of labelled segments, kept on disk from run to run."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
import xxhash

from diglot.core.cache import cache_folder
from diglot.core.errors import InputError
from diglot.core.neural.encoders import Encoder
from diglot.core.progress import counted, log, progress
from diglot.quality.network.embedding import Embedded, Passes, Pooling, embed, windows
from diglot.quality.segments import Segment

_VERSION = 2  # raise it when what `embed` returns changes
_LOCK_WAIT_SECONDS = 600


class EmbeddingCache:
    """One SQLite file for each encoder and pooling, with a row for each segment.

    So memory stays bounded, an interrupted run keeps its work, and a table that has grown costs
    only its new rows.
    """

    def __init__(self, encoder: Encoder, pooling: Pooling, sides: int) -> None:
        self._encoder, self._pooling = encoder, pooling
        probe = Segment(*["Probe, 探针."] * sides)
        with torch.no_grad():
            sample = embed(encoder.eval(), pooling, [probe], Passes(), None)
        self._shapes = [part.shape[1:] for part in sample]
        tokens = encoder.tokenize(probe.texts)[0].encoding.ids
        identity = repr(
            (_VERSION, encoder.fingerprint(), encoder.precision, tokens, pooling, sides)
        )
        name = xxhash.xxh3_64_hexdigest(identity.encode())
        self._path = cache_folder("embeddings") / f"{name}.sqlite"
        with self._guarded():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._table = sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS)
            self._table.execute("PRAGMA page_size = 16384")
            self._table.execute(
                "CREATE TABLE IF NOT EXISTS rows (key INTEGER PRIMARY KEY, numbers)"
            )

    def close(self) -> None:
        self._table.close()

    def fill(self, segments: Sequence[Segment]) -> None:
        """Embed the segments that are not there yet."""
        with self._guarded():
            find = "SELECT 1 FROM rows WHERE key = ?"
            missing = [
                segment
                for segment in dict.fromkeys(segments)
                if not self._table.execute(find, [_key(segment)]).fetchone()
            ]
        if not missing:
            return
        megabytes = len(missing) * sum(shape.numel() for shape in self._shapes) * 4 / 1e6
        count = counted(len(missing), "segment")
        log.info(f"Embedding {count} into the cache {self._path} ({megabytes:,.0f} MB).")
        with progress("Embedding", len(missing)) as advance, torch.no_grad():
            for window in windows(missing):
                self._add([missing[index] for index in window])
                advance(len(window))

    def get(self, segments: Sequence[Segment]) -> Embedded:
        """The embeddings of segments that were given to `fill`."""
        find = "SELECT numbers FROM rows WHERE key = ?"
        with self._guarded():
            rows = [
                self._table.execute(find, [_key(segment)]).fetchone()[0] for segment in segments
            ]
        numbers = torch.from_numpy(np.frombuffer(bytearray().join(rows), np.float32))
        sizes = [shape.numel() for shape in self._shapes]
        parts = torch.split(numbers.view(len(rows), -1).to(self._encoder.device), sizes, 1)
        layers, scalars, unmatched, truncated = parts
        layers = torch.unflatten(layers, 1, self._shapes[0])
        return Embedded(layers, scalars, unmatched, truncated[:, 0].bool().cpu())

    def _add(self, segments: list[Segment]) -> None:
        embedded = embed(self._encoder, self._pooling, segments, Passes(), None)
        parts = [part.cpu().float().reshape(len(segments), part[0].numel()) for part in embedded]
        rows = zip(
            map(_key, segments), (row.data for row in torch.cat(parts, 1).numpy()), strict=True
        )
        with self._guarded(), self._table:
            self._table.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?)", rows)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise InputError(
                f"{self._path}: the embedding cache cannot be used ({error}); "
                "delete it, or name another folder in DIGLOT_CACHE"
            ) from error


def _key(segment: Segment) -> int:
    return segment.digest() - (1 << 63)  # SQLite's integers are signed
