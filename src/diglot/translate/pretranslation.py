"""Filling what is untranslated, in a user's own files or in memory."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from diglot.core.files import PathLike
from diglot.core.progress import counted, progress
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Filling
from diglot.corpus.messages import has_text
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.plurals import messages_in
from diglot.corpus.reading import Corpus, listed
from diglot.corpus.rewriting import check_rewrite, edit_of, rewrite
from diglot.corpus.units import Edit, Entry
from diglot.memory.model import TranslationModel
from diglot.memory.results import check_share
from diglot.translate.awaited import awaited, check_languages, corpus_for, languages_of, worded
from diglot.translate.proposals import LEAST_SIMILARITY, Proposal, propose


@dataclass
class Pretranslation:
    """What became of a file's units. The first five counts add up to all of them.

    kept: they had a translation, fuzzy or not. translated: from exact matches.
    guessed: to be reviewed, or filled only in part. locked: untranslated, and not to be touched.
    withheld: those of the `untranslated` that have a guess, which their format cannot mark.
    unmarked: the guesses that were written all the same.
    """

    kept: int = 0
    translated: int = 0
    guessed: int = 0
    untranslated: int = 0
    locked: int = 0
    withheld: int = 0
    unmarked: list[Proposal] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        counts = {
            "translated from exact matches": self.translated,
            "to review": self.guessed,
            "left untranslated": self.untranslated,
            "had a translation": self.kept,
            "locked": self.locked,
        }
        told = [f"{n:,} {name}" for at, (name, n) in enumerate(counts.items()) if n or at < 3]
        return f"{counted(sum(counts.values()), 'unit')}: {', '.join(told)}."


def translate_pairs(
    pairs: Iterable[Pair | Sequence[str] | str],
    model: TranslationModel,
    *,
    min_similarity: float = LEAST_SIMILARITY,
) -> list[Pair]:
    """The pairs, with targets for those that had none. A bare string is a source.

    A new target's `state` is "translated" or "fuzzy", and a fuzzy one's last note is its origin.

    >>> model = TranslationModel.train([("Open the file", "Ouvrir le fichier")])
    >>> [(p.target, p.state) for p in translate_pairs(["Open the file", "Quit"], model)]
    [('Ouvrir le fichier', 'translated'), ('', None)]
    """
    check_share("least similarity", min_similarity)
    if isinstance(pairs, Corpus):
        done = list(corpus_for(model, pairs))
    else:
        given = [pairs] if isinstance(pairs, str) else pairs
        done = listed((one, "") if isinstance(one, str) else one for one in given)
    for languages in {Languages(pair.source_lang, pair.target_lang) for pair in done}:
        check_languages(languages_of(model), languages, "that of the pairs")
    for own in list(messages_in(done)):
        entry = Entry(range(0), [done[index] for index in own])
        for at, one in entry_proposals(model, min_similarity, entry, Filling(), bool).items():
            notes = one.pair.notes + (one.provenance.note,) * (not one.is_sure)
            done[own[at]] = replace(one.pair, notes=notes)
    return done


def translate_corpus(
    corpus: Corpus,
    model: TranslationModel,
    path: PathLike,
    *,
    min_similarity: float = LEAST_SIMILARITY,
    unmarked: bool = False,
) -> Pretranslation:
    """Write a corpus's own file with its untranslated units filled. All else stays as it is.

    For a folder or several files, `path` is a new folder. docs/translating.md has the rules.

    unmarked: write guesses even where the format has no way to ask for a review.
    """
    check_share("least similarity", min_similarity)
    check_rewrite(corpus, [path])
    corpus, result = corpus_for(model, corpus, path), Pretranslation()
    filling = Filling()
    holds: Callable[[str], bool] = bool

    def begin(file: CorpusFile, own: Filling) -> None:
        nonlocal filling, holds
        filling, holds = own, partial(own.holds, file)

    def decide(entry: Entry) -> Edit:
        advance(1)
        found = entry_proposals(model, min_similarity, entry, filling, holds)
        return _counted_edit(entry, found, filling, result, unmarked=unmarked)

    with progress("Translating") as advance:
        rewrite(corpus, decide, [path], lambda: None, begin)
    return result


def entry_proposals(
    model: TranslationModel,
    least: float,
    entry: Entry,
    filling: Filling,
    holds: Callable[[str], bool],
) -> dict[int, Proposal]:
    positions = awaited(entry, filling)
    pairs = [entry.pairs[position] for position in positions]
    found = propose(model, pairs, min_similarity=least, holds=holds)
    if filling.is_whole and not all(
        o or not has_text(p) for o, p in zip(found, pairs, strict=True)
    ):
        return {}
    return {position: one for position, one in zip(positions, found, strict=True) if one}


def _counted_edit(
    entry: Entry,
    found: dict[int, Proposal],
    filling: Filling,
    result: Pretranslation,
    *,
    unmarked: bool,
) -> Edit:
    guesses = {position: one for position, one in found.items() if not one.is_sure}
    if not found or (guesses and not (unmarked or filling.has_states(entry))):
        own = worded(entry)
        if awaited(entry, filling):
            result.untranslated += 1
            result.withheld += bool(guesses)
        elif any(entry.pairs[position].target.strip() for position in own):
            result.kept += 1
        else:
            result.locked += bool(own)
        return Edit()
    is_partial = not filling.is_whole and len(found) < len(awaited(entry, filling))
    result.guessed += bool(guesses or is_partial)
    result.translated += not (guesses or is_partial)
    new = {position: one.pair for position, one in found.items()}
    if filling.has_states(entry):
        provenances = {position: one.provenance for position, one in guesses.items()}
        return edit_of(entry, new)._replace(provenances=provenances)
    result.unmarked += guesses.values()
    old = entry.pairs
    return Edit(pairs={at: replace(pair, state=old[at].state) for at, pair in new.items()})
