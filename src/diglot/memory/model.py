"""`TranslationModel`: all that diglot learns from one translation memory."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Lock
from typing import Self, TypeAlias

from diglot.align import storage as aligner_storage
from diglot.align.aligner import Aligner
from diglot.align.bitext import Bitext, read_bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.lexicon import Translation as Entry
from diglot.align.links.arrays import join_links
from diglot.align.model import AlignmentModel, Decoding, Training
from diglot.core.arrays import Int64s
from diglot.core.errors import InputError, ModelError, check_choice
from diglot.core.files import PathLike
from diglot.core.journal import Journal
from diglot.core.progress import counted, log
from diglot.core.runtime.workplace import Memory, Scheduler, Workplace
from diglot.core.store import Bundle, load_bundle, save_bundle
from diglot.corpus.pairs import Batch, Languages, Pair
from diglot.corpus.reading import Pairs
from diglot.lm.ngrams import Ngrams
from diglot.memory.completion.completer import Completer, NewWords
from diglot.memory.completion.evidence import SourceReader
from diglot.memory.completion.predictor import Predictor, train_predictor, train_target_ngrams
from diglot.memory.completion.spelling import Habits
from diglot.memory.concordance import concordance
from diglot.memory.confirmed import ConfirmedIndex, not_withdrawn, open_journal
from diglot.memory.look_up import look_up
from diglot.memory.matches import find_matches
from diglot.memory.repair.translations import Translation, translations
from diglot.memory.results import (
    Concordance,
    Match,
    SearchSide,
    Side,
    Suggestion,
    Suggestions,
    check_count,
    check_share,
    check_text,
)
from diglot.memory.stored_pairs import StoredPairs
from diglot.text.folding import composed

KIND = "translation"
FORMAT_VERSION = 2

_TOKEN_BYTES, _PAIR_BYTES = 120, 200  # of memory, at the peak of training
_PREDICTOR_BYTES = 180_000_000  # for the sample that completion is fitted on
_CONFIDENCE = 0.5
_SEARCHED = {"source": [0], "target": [1], "both": [0, 1]}

_State: TypeAlias = tuple[Bundle, PathLike | None, list[Pair]]


class TranslationModel:
    """A model of raw translations, as `diglot train` makes it. Threads can share it.

    >>> pairs = [("Open the file", "Ouvrir le fichier"), ("Save the form", "Garder le formulaire")]
    >>> TranslationModel.train(pairs).complete("Save the file", "Garder le f", k=1)[0].word
    'fichier'
    """

    def __init__(
        self,
        alignment: AlignmentModel,
        store: StoredPairs,
        cased: Ngrams,
        predictor: Predictor,
        languages: Languages,
    ) -> None:
        """Not for direct use: see `train` and `load`."""
        self._alignment = alignment
        self._aligner = Aligner(alignment)
        self._store = store
        self._ngrams = cased
        self._languages = languages
        self._predictor = predictor
        self._habits = Habits(cased, store)
        self._lock = Lock()
        self._path: PathLike | None = None
        self._journal: Journal[Pair] | None = None
        self._confirmed: list[Pair] = []  # the journal's own list, once there is one
        self._index: ConfirmedIndex | None = None
        self._completer: Completer | None = None

    def __repr__(self) -> str:
        parts = [" to ".join(tag or "?" for tag in self._languages)] if any(self._languages) else []
        parts.append(counted(len(self._store), "pair"))
        parts += [f"{count:,} confirmed"] if (count := len(self.confirmed)) else []
        return f"<TranslationModel: {', '.join(parts)}>"

    def __getstate__(self) -> _State:
        """A copy shares the journal if there is one, and else takes the confirmed pairs along."""
        with self._lock:
            return self._bundle(), self._path, [] if self._journal else list(self._confirmed)

    def __setstate__(self, state: _State) -> None:
        bundle, path, confirmed = state
        TranslationModel.__init__(self, *_parts_of(bundle))
        self._path, self._confirmed = path, confirmed
        self._journal = open_journal(path) if path else None

    @classmethod
    def train(
        cls,
        pairs: Pairs,
        *,
        prune: float | None = None,
        encoder: str | None = None,
        encoder_sample: int | None = None,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> Self:
        """Learn from what `read_corpus` returns, or from any (source, target) strings.

        prune, encoder, encoder_sample: as in `Aligner.train`.
        memory, temp_dir, scheduler: see docs/large-corpora.md.
        """
        training, guidance = Training(prune=prune), Guidance(encoder, encoder_sample)
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            bitext = guidance.for_training(read_bitext(pairs, place, tokenize=True, keep_text=True))
            size = bitext.working_bytes + _TOKEN_BYTES * bitext.tokens + _PAIR_BYTES * len(bitext)
            size += min(size, _PREDICTOR_BYTES)
            advice = "use diglot align --tokenize --save, whose model does not hold the text"
            place.require(size, f"a translation model of {bitext.name}", advice)
            alignment = training.run(bitext)
            links = join_links([part.links for part in alignment.decode(bitext, Decoding())])
            source, target = (side.whole() for side in bitext.sides)
            store = StoredPairs.build(bitext.batches(), (source, target), links, bitext.rules)
            languages = _commonest_languages(bitext)
            cased = train_target_ngrams(target, place)
            predictor = train_predictor(store, target, Aligner(alignment), place)
        log.info(f"Learned from {bitext.summary()}.")
        return cls(alignment, store, cased, predictor, languages)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved model, with the confirmed translations in the journal beside it."""
        bundle = load_bundle(path, KIND, FORMAT_VERSION)
        if len(bundle.parts) != 3:
            raise ModelError(f"{path} lacks parts of a translation model; train it again")
        model = cls(*_parts_of(bundle))
        model._path, model._journal = Path(path).resolve(), open_journal(path)
        return model

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """A journal beside `path` is kept, and gains the confirmed translations that it lacks.

        force: replace a model of another kind too.
        """
        save_bundle(self._bundle(), path, force=force)
        if os.path.ismount(Path(path).resolve()):
            log.warning(
                f"{path} is a mount point, so confirmations and review decisions would be kept "
                f"outside it; to keep them on it, save the model as {Path(path, 'model')}"
            )
        with self._lock:
            self._catch_up()
            journal = open_journal(path)
            if self._confirmed:
                journal.refresh()
            held = Counter((pair.source, pair.target) for pair in not_withdrawn(journal.items))
            for pair in not_withdrawn(self._confirmed):
                held[pair.source, pair.target] -= 1
                if held[pair.source, pair.target] < 0:
                    journal.append({"source": pair.source, "target": pair.target})
            self._path, self._journal = Path(path).resolve(), journal
            self._catch_up()

    @property
    def aligner(self) -> Aligner:
        """Aligns raw text, and holds the lexicon."""
        return self._aligner

    @property
    def source_lang(self) -> str | None:
        """The commonest source language of its pairs, if they had one. Format 1 has none."""
        return self._languages[0]

    @property
    def target_lang(self) -> str | None:
        """The commonest target language of its pairs, if they had one. Format 1 has none."""
        return self._languages[1]

    @property
    def spaced(self) -> bool:
        """Whether the target language puts spaces between its words."""
        return self._habits.spacing.spaced

    @property
    def confirmed(self) -> list[Pair]:
        """All that are not withdrawn, oldest first, those of other processes included."""
        with self._lock:
            self._catch_up()
            return not_withdrawn(self._confirmed)

    def pairs(self) -> Iterator[Pair]:
        """The pairs that the model was trained on, in order, with all their fields.

        A model of format 1 has only their text and their place.
        """
        return map(self._store.pair, range(len(self._store)))

    def complete(self, source: str, typed: str = "", k: int = 3) -> list[Suggestion]:
        """The k best ways to finish the word in hand, or else to go on with another. Best first."""
        check_text("source", source)
        check_text("typed text", typed)
        return self._current().of_source(source).complete(typed, check_count("k", k))

    def continuation(
        self, source: str, typed: str = "", *, confidence: float = _CONFIDENCE
    ) -> Suggestion | None:
        """The best word and one or more after it, if all of them together are this likely."""
        check_text("source", source)
        check_text("typed text", typed)
        check_share("confidence", confidence)
        return self._current().of_source(source).continuation(typed, confidence)

    def suggest(
        self,
        source: str,
        typed: str = "",
        k: int = 3,
        *,
        accepted: bool = False,
        continuation: bool = False,
    ) -> Suggestions:
        """`complete` and `continuation` for an editor, with what it needs to show and space them.

        accepted: `typed` ends with a suggestion that was just taken, so its last word is whole.
        """
        check_text("source", source)
        check_text("typed text", typed)
        completer, confidence = (
            self._current().of_source(source),
            _CONFIDENCE if continuation else None,
        )
        return completer.suggest(typed, check_count("k", k), accepted, confidence)

    def matches(self, source: str, k: int = 3, *, min_similarity: float = 0.5) -> list[Match]:
        """The k distinct pairs whose source is closest, by edit distance over words.

        Of equally close ones, the confirmed come first, then the newest, then the commonest.
        """
        check_text("source", source)
        check_share("least similarity", min_similarity)
        stores = self._current().reader.stores
        return find_matches(stores, source, check_count("k", k), min_similarity)

    def translate(self, source: str, *, min_similarity: float = 0.6) -> Translation | None:
        """The closest match's translation, repaired where the sources differ, or None."""
        return next(self._translations(source, min_similarity), None)

    def concordance(
        self,
        phrase: str,
        *,
        side: SearchSide = "both",
        k: int = 10,
        examples: int = 5,
        skip: tuple[int, int] = (0, 0),
    ) -> Concordance:
        """The k commonest translations of a word or phrase, in any case, each with examples.

        skip: how many translations, and how many examples of each, come before these.
        """
        check_text("phrase", phrase)
        check_choice("side", side, _SEARCHED)
        if not phrase.strip():
            raise InputError("the phrase is blank")
        if min(skip) < 0:
            raise InputError(f"skip must be 0 or more, not {min(skip)}")
        counts = check_count("k", k), check_count("examples", examples, least=0)
        groups, hits = (slice(n, n + count) for n, count in zip(skip, counts, strict=True))
        return concordance(self._current().reader.stores, phrase, _SEARCHED[side], groups, hits)

    def look_up(self, word: str, *, side: Side = "source", k: int = 10) -> list[Entry]:
        """The lexicon for a word as it is typed, such as "file." or "read-only".

        Unlike `aligner.translations`, it counts the confirmed pairs too.
        """
        check_text("word", word)
        check_choice("side", side, ("source", "target"))
        stores = self._current().reader.stores
        return look_up(self._aligner, stores, word, _SEARCHED[side][0], check_count("k", k))

    def confirm(self, source: str, target: str) -> None:
        """Add a translation. It counts at once, and is in the journal when this returns.

        It takes the place of one that was confirmed for this source before.
        A model that was neither loaded nor saved has no journal until `save`.
        """
        for name, text in (("source", source), ("translation", target)):
            check_text(name, text)
            if not text.strip():
                raise InputError(f"the {name} is blank")
        self._record(source, target)

    def withdraw(self, source: str) -> None:
        """Take back what was confirmed for a source. The pairs that were trained on stay."""
        check_text("source", source)
        if all(composed(pair.source) != composed(source) for pair in self.confirmed):
            raise InputError("no translation of this source is confirmed")
        self._record(source, "")

    def _record(self, source: str, target: str) -> None:
        with self._lock:
            pair = Pair(source, target, line=len(self._confirmed) + 1)
            if self._journal:
                self._journal.append({"source": source, "target": target})
            else:
                self._confirmed.append(pair)
            self._catch_up()

    def _bundle(self) -> Bundle:
        parts = (
            aligner_storage.to_bundle(self._alignment),
            self._ngrams.to_bundle(),  # the first language model, so the one that users open
            self._predictor.to_bundle(),
        )
        settings = {"files": self._store.files, "languages": self._languages}
        return Bundle(KIND, FORMAT_VERSION, settings, self._store.to_arrays(), parts)

    def _translations(self, source: str, least: float) -> Iterator[Translation]:
        """Best first. Each is worked out only when it is asked for."""
        check_text("source", source)
        check_share("least similarity", least)
        return translations(self._current(), source, least)

    def _training_copies(self, batches: Iterable[Batch]) -> Int64s:
        """How often each pair occurred in the training text, letter for letter."""
        return self._store.copies_of(batches)

    def _current(self) -> Completer:
        completer = self._completer
        if completer and not (self._journal and self._journal.is_stale()):
            return completer
        with self._lock:
            self._catch_up()
            if self._completer is None:
                self._completer = self._new_completer()
            return self._completer

    def _new_completer(self) -> Completer:
        known = self._predictor.ngrams.vocabulary.ids
        self._index = index = self._index or ConfirmedIndex(self._aligner, self._store.rules, known)
        if added := self._confirmed[index.count :]:
            index.add(added)
        stores = [self._store, *(one.store for one in index.indexed)]
        counts = [self._predictor.glossary, *(one.counts for one in index.indexed)]
        new_words = NewWords(index.new_words, index.sorted_new_words)
        return Completer(self._predictor, self._habits, SourceReader(stores, counts), new_words)

    def _catch_up(self) -> None:
        if self._journal:
            if self._journal.is_stale():
                self._completer = None  # first, so that no other thread takes it for current
                self._journal.refresh()
            if self._journal.items is not self._confirmed:
                self._confirmed, self._index = self._journal.items, None
        if not self._index or self._index.count != len(self._confirmed):
            self._completer = None


def _parts_of(bundle: Bundle) -> tuple[AlignmentModel, StoredPairs, Ngrams, Predictor, Languages]:
    aligner, cased, predictor = bundle.parts
    alignment = aligner_storage.from_bundle(aligner)
    return (
        alignment,
        StoredPairs.from_arrays(bundle.arrays, bundle.settings["files"], alignment.rules),
        Ngrams.from_bundle(cased),
        Predictor.from_bundle(predictor),
        Languages(*bundle.settings.get("languages", ())),
    )


def _commonest_languages(bitext: Bitext) -> Languages:
    tags: list[Counter[str]] = [Counter(), Counter()]
    for batch in bitext.batches():
        for counter, name in zip(tags, ("source_lang", "target_lang"), strict=True):
            counter.update(filter(None, batch.column(name)))
    return Languages(*(counter.most_common(1)[0][0] if counter else None for counter in tags))
