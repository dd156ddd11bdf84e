"""A corpus as a model is to translate it, and which of its pairs await that."""

from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.corpus.format import Filling
from diglot.corpus.pairs import Languages
from diglot.corpus.plurals import messages_in
from diglot.corpus.reading import Corpus
from diglot.corpus.starting import own_languages, started_corpus
from diglot.corpus.units import Entry
from diglot.memory.model import TranslationModel
from diglot.text.languages import OTHER, closeness, is_undetermined


def corpus_for(model: TranslationModel, corpus: Corpus, output: PathLike | None = None) -> Corpus:
    """Where the corpus has several languages or none, it is read in the model's."""
    return corpus_in(languages_of(model), corpus, output)


def corpus_in(known: Languages, corpus: Corpus, output: PathLike | None = None) -> Corpus:
    """For a model of the `known` languages."""
    asked = corpus._options.languages
    check_languages(known, asked, "the one asked for")
    corpus = started_corpus(corpus, asked.target or known.target, output)
    own = own_languages(corpus)
    check_languages(known, own, f"that of {corpus}")
    return corpus._matching(own)._matching(known)


def languages_of(model: TranslationModel) -> Languages:
    return Languages(model.source_lang, model.target_lang)


def check_languages(known: Languages, languages: Languages, whose: str) -> None:
    for side, ours, theirs in zip(Languages._fields, known, languages, strict=True):
        if is_undetermined(ours) or is_undetermined(theirs):
            continue
        if closeness(ours or "", theirs or "") == OTHER:
            raise InputError(f"the model's {side} language is {ours}, and {whose} is {theirs}")


def worded(entry: Entry) -> list[int]:
    """The positions of the pairs that a translator would see."""
    return [
        position
        for position, pair in enumerate(entry.pairs)
        if pair.source.strip() and not (pair.form and pair.form.is_surplus)
    ]


def awaited(entry: Entry, filling: Filling) -> list[int]:
    """The positions of the pairs that may be filled. A plural under review is left whole."""
    blank = {
        position
        for position in worded(entry)
        if not entry.pairs[position].target.strip() or filling.is_stand_in(entry, position)
    }
    for own in messages_in(entry.pairs) if blank else ():
        others = [entry.pairs[position] for position in own if position not in blank]
        is_whole = others and others[0].form and not others[0].form.lacking
        if is_whole or any(pair.state == "fuzzy" for pair in others):
            blank.difference_update(own)
    return sorted(position for position in blank if not filling.is_locked(entry, position))
