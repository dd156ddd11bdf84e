"""`TranslationModel`: all that diglot learns from one translation memory."""

from typing import Self

from diglot.align import storage as aligner_storage
from diglot.align.aligner import Aligner
from diglot.align.bitext import read_bitext
from diglot.align.model import AlignmentModel, Training
from diglot.core.files import PathLike
from diglot.core.progress import log
from diglot.core.store import Bundle, load_bundle, save_bundle
from diglot.corpus.reading import Pairs

KIND = "translation"
FORMAT_VERSION = 1


class TranslationModel:
    """A model of raw translations, as `diglot train` makes it."""

    def __init__(self, alignment: AlignmentModel) -> None:
        """Not for direct use: see `train` and `load`."""
        self._alignment = alignment
        self._aligner = Aligner(alignment)

    @classmethod
    def train(cls, pairs: Pairs, *, threads: int | None = None) -> Self:
        """Learn from what `read_corpus` returns, or from any (source, target) strings."""
        bitext = read_bitext(pairs, tokenize=True, threads=threads)
        model = cls(Training().run(bitext, threads))
        log.info(f"Learned from {bitext.summary()}.")
        return model

    @classmethod
    def load(cls, path: PathLike) -> Self:
        (alignment,) = load_bundle(path, KIND, FORMAT_VERSION).parts
        return cls(aligner_storage.from_bundle(alignment))

    def save(self, path: PathLike) -> None:
        parts = (aligner_storage.to_bundle(self._alignment),)
        save_bundle(Bundle(KIND, FORMAT_VERSION, {}, {}, parts), path)

    @property
    def aligner(self) -> Aligner:
        """Aligns raw text, and holds the lexicon."""
        return self._aligner
