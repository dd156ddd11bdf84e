"""diglot learns from a team's own translations.

The names in `__all__` are the public interface; submodules are internal. Each name is imported on
first use, so `import diglot` loads neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from diglot.align.aligner import Aligner as Aligner
    from diglot.align.alignment import Alignment as Alignment
    from diglot.align.curve import learning_curve as learning_curve
    from diglot.align.drawing import draw_alignment as draw_alignment
    from diglot.align.evaluation import alignment_error as alignment_error
    from diglot.align.link_files import read_links as read_links
    from diglot.align.symmetrization import symmetrize as symmetrize
    from diglot.core.errors import ClusterError as ClusterError
    from diglot.core.errors import DiglotError as DiglotError
    from diglot.core.errors import InputError as InputError
    from diglot.core.errors import ModelError as ModelError
    from diglot.corpus.pairs import Pair as Pair
    from diglot.corpus.reading import Corpus as Corpus
    from diglot.corpus.reading import read_corpus as read_corpus
    from diglot.corpus.splitting import split_corpus as split_corpus
    from diglot.corpus.tokenizer import Token as Token
    from diglot.corpus.tokenizer import tokenize as tokenize
    from diglot.corpus.writing import write_corpus as write_corpus
    from diglot.lm.model import LanguageModel as LanguageModel
    from diglot.lm.model import Prediction as Prediction
    from diglot.memory.audit.findings import Audit as Audit
    from diglot.memory.audit.run import audit as audit
    from diglot.memory.code_entropy import code_entropy as code_entropy
    from diglot.memory.model import TranslationModel as TranslationModel
    from diglot.memory.tags.transfer import transfer_tags as transfer_tags
    from diglot.quality.model import QualityModel as QualityModel
    from diglot.vocab.codec import Codec as Codec
    from diglot.vocab.encoding import Encoding as Encoding
    from diglot.vocab.identifiers import split_identifiers as split_identifiers
    from diglot.vocab.settings import NonEnglish as NonEnglish
    from diglot.vocab.stats import vocabulary_stats as vocabulary_stats

_HOMES = {
    "ClusterError": "core.errors",
    "DiglotError": "core.errors",
    "InputError": "core.errors",
    "ModelError": "core.errors",
    "Corpus": "corpus.reading",
    "read_corpus": "corpus.reading",
    "write_corpus": "corpus.writing",
    "split_corpus": "corpus.splitting",
    "Pair": "corpus.pairs",
    "Token": "corpus.tokenizer",
    "tokenize": "corpus.tokenizer",
    "Aligner": "align.aligner",
    "Alignment": "align.alignment",
    "alignment_error": "align.evaluation",
    "draw_alignment": "align.drawing",
    "learning_curve": "align.curve",
    "read_links": "align.link_files",
    "symmetrize": "align.symmetrization",
    "TranslationModel": "memory.model",
    "transfer_tags": "memory.tags.transfer",
    "audit": "memory.audit.run",
    "Audit": "memory.audit.findings",
    "LanguageModel": "lm.model",
    "Prediction": "lm.model",
    "Codec": "vocab.codec",
    "Encoding": "vocab.encoding",
    "NonEnglish": "vocab.settings",
    "split_identifiers": "vocab.identifiers",
    "vocabulary_stats": "vocab.stats",
    "code_entropy": "memory.code_entropy",
    "QualityModel": "quality.model",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'diglot' has no attribute {name!r}")
    return getattr(import_module(f"diglot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
