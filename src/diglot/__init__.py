"""diglot learns from a team's own translations.

The names in `__all__` are the public interface; submodules are internal. Each name is imported on
first use, so `import diglot` loads neither NumPy nor Numba.
"""

import sys
from importlib import import_module
from types import ModuleType

__version__ = "0.1.0"

TYPE_CHECKING = False  # `typing` is slow to load, and the command cannot yet answer Ctrl-C
if TYPE_CHECKING:
    from diglot.align.aligner import Aligner as Aligner
    from diglot.align.alignment import Alignment as Alignment
    from diglot.align.curve import learning_curve as learning_curve
    from diglot.align.links.evaluation import alignment_error as alignment_error
    from diglot.align.links.files import read_links as read_links
    from diglot.align.links.symmetrization import symmetrize as symmetrize
    from diglot.align.phrases.table import write_phrase_table as write_phrase_table
    from diglot.align.pictures.drawing import draw_alignment as draw_alignment
    from diglot.analysis.code_entropy import code_entropy as code_entropy
    from diglot.audit.findings import Finding as Finding
    from diglot.audit.reasons import Reason as Reason
    from diglot.audit.result import Audit as Audit
    from diglot.audit.review import Review as Review
    from diglot.audit.run import audit as audit
    from diglot.audit.run import audit_languages as audit_languages
    from diglot.audit.stream import audit_stream as audit_stream
    from diglot.core.errors import ClusterError as ClusterError
    from diglot.core.errors import DiglotError as DiglotError
    from diglot.core.errors import InputError as InputError
    from diglot.core.errors import ModelError as ModelError
    from diglot.core.runtime.machine.ahead import warm as warm
    from diglot.corpus.pairs import Pair as Pair
    from diglot.corpus.reading import Corpus as Corpus
    from diglot.corpus.reading import read_corpus as read_corpus
    from diglot.corpus.rewriting import update_corpus as update_corpus
    from diglot.corpus.splitting import Verdict as Verdict
    from diglot.corpus.splitting import split_corpus as split_corpus
    from diglot.corpus.units import Unit as Unit
    from diglot.corpus.writing import write_corpus as write_corpus
    from diglot.lm.model import LanguageModel as LanguageModel
    from diglot.lm.model import Prediction as Prediction
    from diglot.memory.model import TranslationModel as TranslationModel
    from diglot.memory.results import Match as Match
    from diglot.memory.results import Suggestion as Suggestion
    from diglot.memory.terms.extraction import extract_terms as extract_terms
    from diglot.memory.terms.ranking import Term as Term
    from diglot.memory.terms.writing import write_terms as write_terms
    from diglot.quality.model import QualityModel as QualityModel
    from diglot.tags.projection.projecting import project_spans as project_spans
    from diglot.tags.transfer import transfer_tags as transfer_tags
    from diglot.text.tokenizer import Token as Token
    from diglot.text.tokenizer import tokenize as tokenize
    from diglot.translate.analysis import analyze as analyze
    from diglot.translate.merging import merge as merge
    from diglot.translate.pretranslation import translate_corpus as translate_corpus
    from diglot.translate.pretranslation import translate_pairs as translate_pairs
    from diglot.vocab.codec import Codec as Codec
    from diglot.vocab.encoding import Encoding as Encoding
    from diglot.vocab.identifiers import split_identifiers as split_identifiers
    from diglot.vocab.settings import NonEnglish as NonEnglish
    from diglot.vocab.stats.steps import vocabulary_stats as vocabulary_stats

_HOMES = {
    "ClusterError": "core.errors",
    "DiglotError": "core.errors",
    "InputError": "core.errors",
    "ModelError": "core.errors",
    "warm": "core.runtime.machine.ahead",
    "Corpus": "corpus.reading",
    "read_corpus": "corpus.reading",
    "write_corpus": "corpus.writing",
    "split_corpus": "corpus.splitting",
    "Pair": "corpus.pairs",
    "Token": "text.tokenizer",
    "tokenize": "text.tokenizer",
    "Aligner": "align.aligner",
    "Alignment": "align.alignment",
    "alignment_error": "align.links.evaluation",
    "draw_alignment": "align.pictures.drawing",
    "learning_curve": "align.curve",
    "read_links": "align.links.files",
    "symmetrize": "align.links.symmetrization",
    "write_phrase_table": "align.phrases.table",
    "TranslationModel": "memory.model",
    "Term": "memory.terms.ranking",
    "extract_terms": "memory.terms.extraction",
    "write_terms": "memory.terms.writing",
    "transfer_tags": "tags.transfer",
    "project_spans": "tags.projection.projecting",
    "translate_corpus": "translate.pretranslation",
    "translate_pairs": "translate.pretranslation",
    "analyze": "translate.analysis",
    "merge": "translate.merging",
    "audit": "audit.run",
    "audit_languages": "audit.run",
    "audit_stream": "audit.stream",
    "Audit": "audit.result",
    "Unit": "corpus.units",
    "Verdict": "corpus.splitting",
    "update_corpus": "corpus.rewriting",
    "Suggestion": "memory.results",
    "Match": "memory.results",
    "Finding": "audit.findings",
    "Reason": "audit.reasons",
    "Review": "audit.review",
    "LanguageModel": "lm.model",
    "Prediction": "lm.model",
    "Codec": "vocab.codec",
    "Encoding": "vocab.encoding",
    "NonEnglish": "vocab.settings",
    "split_identifiers": "vocab.identifiers",
    "vocabulary_stats": "vocab.stats.steps",
    "code_entropy": "analysis.code_entropy",
    "QualityModel": "quality.model",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'diglot' has no attribute {name!r}")
    return getattr(import_module(f"diglot.{_HOMES[name]}"), name)


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the folder audit/ would put it in the place of the function `diglot.audit`.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
