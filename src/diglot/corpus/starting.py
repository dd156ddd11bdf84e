"""A corpus that is about to be translated: its templates become files of a language."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

from diglot.core.files import PathLike
from diglot.corpus.corpus_file import SeveralLanguagesError
from diglot.corpus.formats import format_of, keyed_format_of
from diglot.corpus.keyed.naming import is_named_as_source, language_of_path
from diglot.corpus.pairs import Languages
from diglot.corpus.reading import Corpus


def started_corpus(corpus: Corpus, language: str | None, output: PathLike | None = None) -> Corpus:
    """With its untranslated pairs, and read as `rewrite` is to write it. No file changes.

    A file that is named on its own and has no target language gets `language`. A source file of
    keys stands for its translation, which is `output` if that exists, and is else empty.
    """
    corpus._keep_pipes()
    corpus = corpus.with_options(untranslated=True)
    if corpus._parallel:
        return corpus
    options, copies = corpus._options, dict(corpus._copies)
    if _is_source_of_keys(corpus):
        path, base = corpus._paths[0], Path(output or "")
        copies[path] = BytesIO(base.read_bytes() if base.is_file() else b"")
        target = options.languages.target or language_of_path(base) or language
        languages = options.languages._replace(target=target)
        options = options._replace(source_file=path, languages=languages)
    else:
        for path in corpus._selection().paths:
            format = format_of(file := corpus._open(path))
            text = format.filling.started(file, language if path in corpus._paths else None)
            if text is not None:
                copies[path] = BytesIO(text.encode(file.encoding, "surrogateescape"))
    started = Corpus(corpus._paths, None, options, copies)
    started._said = corpus._said
    return started


def own_languages(corpus: Corpus) -> Languages:
    """Those of a corpus of one file, unless it has none or several."""
    if corpus._is_one_file and not corpus._parallel:
        with suppress(SeveralLanguagesError):
            for pair in corpus._alone(corpus._paths[0]):
                if pair.target_lang:
                    return Languages(pair.source_lang, pair.target_lang)
    return Languages()


def _is_source_of_keys(corpus: Corpus) -> bool:
    path, options = corpus._paths[0], corpus._options
    if options.source_file or not (corpus._is_one_file and keyed_format_of(path)):
        return False
    is_keyed = is_named_as_source(path, options.languages.source)
    return is_keyed and format_of(corpus._open(path)).is_keyed
