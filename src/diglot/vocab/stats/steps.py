"""What each step buys on a corpus, and the curves from which to choose settings."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from diglot.core.arrays import Array, Bools, Int64s
from diglot.core.errors import DiglotError
from diglot.core.files import PathLike
from diglot.core.progress import log, progress
from diglot.vocab.bpe.merging import Merges
from diglot.vocab.encoder import TextEncoder, may_be_rare
from diglot.vocab.languages import check_language
from diglot.vocab.learning import Learner, check_kept, in_style, make_finder
from diglot.vocab.markers import FIRST_ENTRY, UNK
from diglot.vocab.reading.sources import Source, Tree, check_held_out, choose_held_out
from diglot.vocab.settings import DEFAULT_MERGES, STYLES, CodecSettings, NonEnglish, check_count
from diglot.vocab.splitting.alphabet import UNDERSCORE, current_alphabet
from diglot.vocab.splitting.lexicon import WordCosts, usage_in
from diglot.vocab.splitting.non_english import are_foreign, foreign_words
from diglot.vocab.stats.plots import draw_curves
from diglot.vocab.stats.survey import Survey, take_survey
from diglot.vocab.strings import Counts, StringIndex

Curve = dict[str, list[float]]

_NO_STEPS = CodecSettings(
    case=False, camel=False, snake=False, digits=False, numbers=False, same_case="off", bpe=False
)
_STEPS: dict[str, dict[str, Any]] = {
    "whole words": {},
    "+ case markers": {"case": True},
    "+ camelCase": {"camel": True},
    "+ snake_case": {"snake": True},
    "+ digits": {"digits": True},
    "+ numbers": {"numbers": True},
    "+ same-case": {"same_case": "frequency"},
}
# The steps whose curves are drawn.
_UNSPLIT, _CONVENTIONS, _SPLIT = "whole words", "+ numbers", "+ same-case"
_POINTS = 40


@dataclass(frozen=True)
class Step:
    """The corpus after one more step. Only `unknown_rate` is from the held-out files."""

    name: str
    vocabulary: int
    tokens: int
    word_tokens: int  # the tokens of words and numbers, with their markers
    unknown_rate: float | None  # None if no file could be held out
    lossy: bool


@dataclass(frozen=True)
class VocabularyStats:
    """What each of a codec's `steps` buys on a corpus, and the `curves` to choose settings by."""

    files: int
    held_out_files: int
    steps: tuple[Step, ...]
    # By plot, then by line: {"x": [...], "y": [...]}
    curves: dict[str, dict[str, Curve]] = field(repr=False)

    def plot(self, path: PathLike) -> None:
        """Draw the curves on one page: a `.png`, `.svg` or `.pdf`."""
        draw_curves(self.curves, path)

    def to_json(self) -> dict[str, Any]:
        """The figures as plain data, as `diglot vocab stats --json` prints them."""
        return asdict(self)

    def __str__(self) -> str:
        lines = [f"{'step':<34}{'vocabulary':>11}{'tokens':>14}{'in words':>14}{'unknown':>10}"]
        for step in self.steps:
            name = step.name + (" (LOSSY)" if step.lossy else "")
            rate = "n/a" if step.unknown_rate is None else f"{step.unknown_rate:.3%}"
            sizes = f"{step.vocabulary:>11,}{step.tokens:>14,}{step.word_tokens:>14,}"
            lines.append(f"{name:<34}{sizes}{rate:>10}")
        return "\n".join(lines)


def vocabulary_stats(
    source: Source,
    *,
    merges: int = DEFAULT_MERGES,
    style: str = "separators",
    min_freq: int = 5,
    held_out: float = 0.1,
    curves: bool = True,
    keywords: bool = True,
    keep: Iterable[str] = (),
    language: str | None = None,
    include: Sequence[str] = (),
    threads: int | None = None,
) -> VocabularyStats:
    """Measure each step on a source, with a share of its files `held_out`.

    Without `curves` this is much faster. Other arguments are as for `Codec.train`.
    """
    check_count("merges", merges)
    check_held_out(held_out)
    start = replace(_NO_STEPS, style=style, min_freq=min_freq)  # checks both before the long part
    kept, foreign = check_kept(keep), _can_find_foreign_words()
    tree = Tree(source, include)
    survey = take_survey(tree, language and check_language(language), curves and foreign, threads)
    if keywords:
        kept |= survey.languages.keywords()
    study = _Study(survey, choose_held_out(survey.fingerprints, held_out), kept, curves)
    with progress("Measuring"):
        study.add_lossless_steps(replace(start, min_freq=0), merges)
        study.add_lossy_steps(min_freq, foreign)
    return VocabularyStats(tree.files, int(study.held.sum()), tuple(study.steps), study.curves)


def _can_find_foreign_words() -> bool:
    try:
        foreign_words()
    except DiglotError as error:
        log.warning(f"leaving out the non-English figures: {error}")
        return False
    return True


class _Trial(NamedTuple):
    """An encoder, with the id of each token of each training chunk."""

    learner: Learner
    encoder: TextEncoder
    ids: Array
    lengths: Int64s


class _Study:
    def __init__(self, survey: Survey, held: Bools, kept: set[str], draws: bool) -> None:
        self.held = held
        self.steps: list[Step] = []
        self.curves: dict[str, dict[str, Curve]] = {}
        self._survey, self._kept, self._draws = survey, kept, draws
        training, held_out = survey.counts(~held), survey.counts(held)
        self._in_training = training.counts > 0
        self._training = training.where(self._in_training)
        self._held_out = held_out.where(held_out.counts > 0)
        self._lexicon = WordCosts.build(usage_in(self._training, current_alphabet()))
        self._split = _NO_STEPS
        chunks = self._training.strings
        self._is_word = (
            current_alphabet().kinds[chunks.points[chunks.offsets[1:] - 1]] >= UNDERSCORE
        )

    def add_lossless_steps(self, settings: CodecSettings, most_merges: int) -> None:
        for name, change in _STEPS.items():
            settings = replace(settings, **change)
            trial = self._add_step(name, self._learner(settings))
            if self._draws and name in (_UNSPLIT, _CONVENTIONS, _SPLIT):
                self._add_growth(name, trial)
                self._add_coverage(name, trial.learner.words.counts)
            if self._draws and name == _SPLIT:
                self._add_min_freq(trial.learner)
        self._split = settings
        learner = self._learner(replace(settings, bpe=True))
        merges = learner.learn_merges(most_merges)
        trial = self._add_step(f"+ BPE, {len(merges.learned):,} merges", learner, merges)
        if self._draws:
            self._add_growth("+ BPE", trial)
            self._add_styles(learner, merges)

    def add_lossy_steps(self, min_freq: int, foreign: bool) -> None:
        """Each takes the place of BPE, which leaves them little to save."""
        if min_freq:
            learner = self._learner(replace(self._split, min_freq=min_freq))
            self._add_step(f"min-freq {min_freq}, no BPE", learner)
        if foreign:
            learner = self._learner(replace(self._split, non_english=NonEnglish(words=True)))
            self._add_step("non-English words, no BPE", learner)
        if foreign and self._draws:
            trial = self._trial(self._learner(self._split), Merges([]))
            self._add_file_filter(trial)
            self._add_foreign_shares(trial.learner.words)

    def _learner(self, settings: CodecSettings) -> Learner:
        finder = make_finder(self._training, settings, self._kept, self._lexicon)
        return Learner(self._training, finder)

    @staticmethod
    def _trial(learner: Learner, merges: Merges) -> _Trial:
        encoder = learner.encoder(merges)
        by_chunk, _ = encoder.write(learner.analysis)
        return _Trial(learner, encoder, by_chunk.ids, np.diff(by_chunk.offsets))

    def _add_step(self, name: str, learner: Learner, merges: Merges | None = None) -> _Trial:
        trial = self._trial(learner, merges or Merges([]))
        tokens = trial.lengths * self._training.counts
        step = Step(
            name,
            int(np.count_nonzero(learner.entry_counts(trial.encoder))),
            int(tokens.sum()),
            int(tokens[self._is_word].sum()),
            self._unknown_rate(trial.encoder),
            bool(learner.finder.settings.lossy_steps),
        )
        self.steps.append(step)
        return trial

    def _unknown_rate(self, encoder: TextEncoder) -> float | None:
        if not self._held_out.strings.size:
            return None
        by_chunk, _ = encoder.write(encoder.finder.analyse(self._held_out.strings))
        uses = np.repeat(self._held_out.counts, np.diff(by_chunk.offsets))
        unknown = (by_chunk.ids == UNK) | (by_chunk.ids >= len(encoder.tokens))
        return float(uses[unknown].sum() / uses.sum())

    def _add_curve(self, plot: str, line: str, x: Array, y: Array) -> None:
        self.curves.setdefault(plot, {})[line] = {"x": x.tolist(), "y": y.tolist()}

    def _least_by_entry(self, trial: _Trial, by_document: Array) -> Array:
        """For each entry in use, the least value of a training document that uses it, sorted."""
        by_chunk = self._survey.least_by_chunk(np.where(self.held, np.inf, by_document))
        least = np.full(len(trial.encoder.tokens), np.inf)
        np.minimum.at(least, trial.ids, np.repeat(by_chunk[self._in_training], trial.lengths))
        return np.sort(least[FIRST_ENTRY:][least[FIRST_ENTRY:] < np.inf])

    def _add_growth(self, name: str, trial: _Trial) -> None:
        """Files are added in the order of their fingerprints, which is as good as random."""
        order = np.argsort(self._survey.fingerprints, kind="stable")
        order = order[~self.held[order]]
        sizes = np.zeros(len(self.held))
        sizes[order] = np.cumsum(self._survey.original_tokens[order])
        x = np.unique(sizes[order][_log_spaced(len(order)) - 1])
        y = np.searchsorted(self._least_by_entry(trial, sizes), x, "right")
        self._add_curve("growth", name, x, y)

    def _add_coverage(self, name: str, counts: Int64s) -> None:
        x = _log_spaced(len(counts))
        self._add_curve("coverage", name, x, np.sort(counts)[::-1].cumsum()[x - 1] / counts.sum())

    def _add_min_freq(self, learner: Learner) -> None:
        x = _log_spaced(100)
        words, finder = learner.words, learner.finder

        def spared(counted: Counts) -> Bools:
            strings = counted.strings
            return ~may_be_rare(strings, finder.alphabet) | finder.kept_index.holds(strings)

        def add_unknown(line: str, counted: Counts, in_training: Int64s) -> None:
            frequency = np.where(spared(counted), np.inf, in_training)
            lost = np.array([counted.counts[frequency < least].sum() for least in x])
            self._add_curve("min_freq_unknown", line, x, lost / max(counted.counts.sum(), 1))

        frequency = np.where(spared(words), np.inf, words.counts)
        sizes = np.array([np.count_nonzero(frequency >= least) for least in x])
        self._add_curve("min_freq_vocabulary", _SPLIT, x, sizes)
        add_unknown("training files", words, words.counts)
        if self._held_out.strings.size:
            held = Learner(self._held_out, finder).words
            places = StringIndex(words.strings).find(held.strings)
            add_unknown("held-out files", held, np.append(words.counts, 0)[places])

    def _add_styles(self, learner: Learner, merges: Merges) -> None:
        counts = np.unique(np.geomspace(1, 64, 7) * len(merges.learned) // 64).astype(int)
        encoders = [learner.encoder(merges.first(count)) for count in counts]
        sizes = np.array([np.count_nonzero(learner.entry_counts(e)) for e in encoders])
        for style in STYLES:
            offsets = (in_style(e, style).write(learner.analysis)[0].offsets for e in encoders)
            lengths = [np.diff(ends) @ self._training.counts for ends in offsets]
            self._add_curve("styles", style, sizes, np.array(lengths))

    def _add_file_filter(self, trial: _Trial) -> None:
        """One point for each limit at which the filter would drop one more file."""
        tokens = self._survey.original_tokens * ~self.held
        for kind, shares in self._survey.foreign_shares.items():
            limits = np.unique(np.append(shares[~self.held], 0))[::-1]
            limits = limits[np.linspace(0, len(limits) - 1, 5 * _POINTS).astype(int)]
            least = self._least_by_entry(trial, shares)
            saved = len(least) - np.searchsorted(least, limits, "right")
            lost = np.array([tokens[shares > limit].sum() for limit in limits])
            self._add_curve("filter", kind, lost / max(tokens.sum(), 1), saved / max(len(least), 1))
            self.curves["filter"][kind]["limit"] = limits.tolist()

    def _add_foreign_shares(self, words: Counts) -> None:
        order = np.argsort(-words.counts, kind="stable")
        foreign, counts = are_foreign(words.strings)[order], words.counts[order]
        x = _log_spaced(len(order))
        self._add_curve("foreign_words", "of those words", x, foreign.cumsum()[x - 1] / x)
        uses = (foreign * counts).cumsum() / counts.cumsum()
        self._add_curve("foreign_words", "of their uses", x, uses[x - 1])
        limits = np.geomspace(0.001, 1, _POINTS)
        for kind, shares in self._survey.foreign_shares.items():
            self._add_curve("foreign", kind, limits, (shares > limits[:, None]).mean(axis=1))


def _log_spaced(most: int) -> Int64s:
    """Whole numbers from 1 to `most`."""
    return np.unique(np.geomspace(1, max(most, 1), _POINTS).round().astype(np.int64))[:most]
