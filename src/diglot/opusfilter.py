"""The audit as a filter for OpusFilter. docs/crawls.md has a configuration."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, tee
from pathlib import Path
from typing import Any

from opusfilter import CLEAN_LOW, ConfigurationError, FilterABC

from diglot.audit.options import THRESHOLD
from diglot.audit.stream import audit_stream
from diglot.core.errors import DiglotError
from diglot.memory.model import TranslationModel

_Pairs = Iterable[Sequence[str]]


class DiglotFilter(FilterABC):  # type: ignore[misc]
    """Scores each pair with its risk, and accepts it up to `threshold`.

    model: from `diglot train`, relative to OpusFilter's output directory.
    disable: the kinds of reason to leave out.
    """

    score_direction = CLEAN_LOW
    accept_threshold, reject_threshold = 1.0, -1e-6

    def __init__(
        self, model: str, threshold: float = THRESHOLD, disable: Sequence[str] = (), **options: Any
    ) -> None:
        super().__init__(**options)
        self.threshold, self._disable = threshold, disable
        try:
            self._model = TranslationModel.load(Path(self.workdir or "", model))
            self.score([])
        except DiglotError as error:
            raise ConfigurationError(str(error)) from error

    def score(self, pairs: _Pairs) -> Iterator[float]:
        findings = audit_stream(
            pairs, model=self._model, threshold=self.threshold, disable=self._disable
        )
        return (finding.risk for finding in findings)

    def accept(self, score: float) -> bool:
        return score <= self.threshold

    # OpusFilter's own versions of these two score one pair at a time.

    def filter(self, pairs: _Pairs) -> _Pairs:
        pairs, copies = tee(pairs)
        return compress(pairs, self.decisions(copies))

    def filterfalse(self, pairs: _Pairs) -> _Pairs:
        pairs, copies = tee(pairs)
        return compress(pairs, (not accepted for accepted in self.decisions(copies)))
