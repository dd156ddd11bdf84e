"""`QualityModel`: scoring, comparing, training, calibrating and evaluating."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from diglot import __version__
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.neural import int8
from diglot.core.neural.encoders import PRECISIONS, choose_device, load_encoder, memory_of
from diglot.core.progress import counted, log
from diglot.core.store import Bundle, save_bundle
from diglot.quality import fitting, measures, scoring, storage
from diglot.quality.calibration import METHODS, MIN_PAIR_ROWS, MIN_ROWS, Calibration
from diglot.quality.comet.config import Config, read_config
from diglot.quality.loading import load_models
from diglot.quality.network.embedding import Passes
from diglot.quality.network.estimator import Network
from diglot.quality.predicted_errors import SCALE, predicted_errors
from diglot.quality.record import ModelRecord, seen_sample
from diglot.quality.results import QualityComparison, QualityEvaluation, QualityScores
from diglot.quality.scoring import Judged, References
from diglot.quality.segments import Data, Labelled, Segment, read_labelled
from diglot.quality.settings import DEFAULT_ENCODER, TrainingSettings, check_level, number

MAX_PASSES = 1000
MAX_RESAMPLES = 1_000_000

_F1_CHECK_ROWS = 32


class QualityModel:
    """Scores translations, with error bars. Make one with `load` or `train`.

    A model never changes: `calibrate` and `train_dup` return a new one. Use it from one thread at
    a time.
    """

    def __init__(self, network: Network, record: ModelRecord, name: str) -> None:
        self._network, self._record, self._name = network, record, name

    @classmethod
    def load(
        cls,
        model: PathLike | Iterable[PathLike] | None = None,
        *,
        encoder: PathLike | None = None,
        device: str | None = None,
        precision: str = "float32",
    ) -> Self:
        """Load a saved model, a COMET checkpoint or hub name, or by default the built-in model.

        Several models make an ensemble. `encoder` is a folder to use in place of the pretrained
        encoder that the model names. "bfloat16" and "int8" are faster on a CPU, and less exact.
        "auto" is int8 for the built-in model on a CPU that gains by it, and else float32.
        """
        check_choice("precision", precision, ("auto", *PRECISIONS))
        chosen = choose_device(device)
        paths = [model] if isinstance(model, str | os.PathLike) else model or []
        names = [os.fspath(path) for path in paths]
        network, record = load_models(names, None if encoder is None else os.fspath(encoder))
        if precision == "auto":  # only the built-in model is known to bear the rounding
            gains = chosen.type == "cpu" and int8.is_fast()
            precision = "int8" if gains and not names else "float32"
        network.place(chosen, precision)
        return cls(network, record, "+".join(names) or "built-in")

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model as a folder. `path` holds the old model or the new one throughout.

        force: replace a model of another kind too.
        """
        save_bundle(storage.to_bundle(self._network, self._record), path, force=force)

    def __reduce__(self) -> tuple[Any, ...]:
        """As it is saved, since a network that has run holds hooks that cannot be pickled."""
        encoder = self._network.estimators[0].encoder
        bundle = storage.to_bundle(self._network, self._record)
        return self._unpickled, (bundle, self._name, str(encoder.device), encoder.precision)

    @classmethod
    def _unpickled(cls, bundle: Bundle, name: str, device: str, precision: str) -> Self:
        network, record = storage.from_bundle(bundle, name)
        network.place(choose_device(device), precision)
        return cls(network, record, name)

    def __repr__(self) -> str:
        members, dup = self._network.members, self._network.dup
        heads = [member.design.loss for member in members] + ["DUP"] * bool(dup)
        reference = "needs a reference" if self.needs_reference else "no reference"
        calibrated = "calibrated" if self._record.calibrations else "not calibrated"
        return f"<QualityModel: {self._name}, {' + '.join(heads)}, {reference}, {calibrated}>"

    @property
    def predicts_error(self) -> bool:
        """Whether it is a DUP model by itself, whose `score` is another model's expected error."""
        return not self._network.members

    @property
    def needs_reference(self) -> bool:
        """Whether each translation must come with a reference."""
        return self._network.reference

    @property
    def description(self) -> str:
        """What the scale is, and on which language pairs the model was checked."""
        return (
            replace(self._record, scale=SCALE) if self.predicts_error else self._record
        ).describe()

    def score(
        self,
        sources: Iterable[str],
        translations: Iterable[str],
        references: References | None = None,
        *,
        level: float = 0.9,
        threshold: float | None = None,
        source_lang: str | None = None,
        target_lang: str | None = None,
        mc_dropout: int = 0,
        batch_size: int | None = None,
        seed: int = 0,
        f1: Iterable[float] | None = None,
    ) -> QualityScores:
        """Score each translation, and the system that made them. Higher is better.

        `references` is a list of texts, or several such lists. Intervals hold the true score with
        the chance `level`, and `threshold` asks for the chance that it is under that value.
        `f1` is for a model that `predicts_error`: the other model's score of each translation.
        """
        if self.predicts_error and not mc_dropout and threshold is None:
            level, passes = check_level(level), _passes(0, seed, batch_size)
            groups = self._line_up(sources, {"translations": translations}, references)
            signature = self._signature(passes, "", level)
            return predicted_errors(
                self._network.estimators[0], groups, f1, passes, level, signature
            )
        if f1 is not None and not self.predicts_error:
            raise InputError(
                "f1 is only for a DUP model by itself, and this model has its own scores"
            )
        systems = self._score(
            sources,
            {"translations": translations},
            references,
            level,
            threshold,
            (source_lang, target_lang),
            _passes(mc_dropout, seed, batch_size),
        )
        return systems["translations"]

    def compare(
        self,
        sources: Iterable[str],
        systems: Mapping[str, Iterable[str]],
        references: References | None = None,
        *,
        resamples: int = 1000,
        level: float = 0.9,
        threshold: float | None = None,
        source_lang: str | None = None,
        target_lang: str | None = None,
        mc_dropout: int = 0,
        batch_size: int | None = None,
        seed: int = 0,
    ) -> QualityComparison:
        """Score named systems as `score` does, and test each two by a paired bootstrap."""
        resamples = number(1, MAX_RESAMPLES, whole=True)("resamples", resamples)
        if not isinstance(systems, Mapping):
            raise InputError("systems must map each system's name to its translations")
        languages, passes = (source_lang, target_lang), _passes(mc_dropout, seed, batch_size)
        scored = self._score(sources, systems, references, level, threshold, languages, passes)
        ranked = dict(sorted(scored.items(), key=lambda item: -item[1].score))
        scores = {name: np.array([s.score for s in ranked[name].segments]) for name in ranked}
        differences = measures.paired_bootstrap(scores, resamples, level, passes.seed)
        return QualityComparison(systems=ranked, differences=differences)

    def calibrate(
        self, data: Data, *, method: str = "conformal", mc_dropout: int = 0, encoding: str = "utf-8"
    ) -> Self:
        """Fit σ and the intervals to rated rows that the model was not trained on.

        Scoring with and without `mc_dropout` is calibrated apart.
        """
        check_choice("calibration method", method, METHODS)
        passes = _passes(mc_dropout)
        rows = read_labelled(data, reference=self.needs_reference, encoding=encoding)
        if len(rows) < MIN_ROWS:
            raise InputError(
                f"calibration needs at least {MIN_ROWS} rows, and there are {len(rows)}"
            )
        self._record.warn_if_seen(rows)
        return self._calibrated(rows, method, passes)

    def evaluate(
        self, data: Data, *, level: float = 0.9, mc_dropout: int = 0, encoding: str = "utf-8"
    ) -> QualityEvaluation:
        """Measure scores and error bars against rated rows, and each `lp` of them by itself.

        As in scoring with no language named, all rows get their intervals in the same way.
        """
        level, passes = check_level(level), _passes(mc_dropout)
        rows = read_labelled(data, reference=self.needs_reference, encoding=encoding)
        if not np.isnan(rows.predictions).all():
            raise InputError(
                "beside a column f1, score is an error; evaluation needs people's scores"
            )
        log.info(self.description)
        self._record.warn_if_seen(rows)
        judged = self._judge(rows, passes)
        scoring.report_flags("The rated rows", judged.flags)
        calibration = self._calibration(passes, level, "")
        sigmas = calibration.sigma(judged.moments.sigma, judged.scripts) if calibration else None
        shape = self._record.calibration(passes.number > 0).shape("")
        return measures.evaluate(
            rows.scores, judged.moments.score, sigmas, rows.pairs, shape, level
        )

    @classmethod
    def train(
        cls,
        data: Data | None = None,
        *,
        validation: Data | None = None,
        encoding: str = "utf-8",
        config: PathLike | None = None,
        checkpoints: PathLike | None = None,
        device: str | None = None,
        precision: str = "float32",
        **settings: Any,
    ) -> Self:
        """Train on tables or rows with `src`, `mt` and `score`, and calibrate on `validation`.

        `config` is a COMET YAML file, which the other arguments override; docs/quality-training.md
        lists the `settings`. With a folder for `checkpoints`, an interrupted run resumes.
        """
        given = read_config(config) if config else Config(TrainingSettings(), [], [])
        chosen = given.settings.updated(settings)
        chosen.design()  # refuses a wrong loss before anything is loaded
        data = (given.train_data or None) if data is None else data
        validation = (given.validation_data or None) if validation is None else validation
        if data is None:
            raise InputError("there is no training data: name a table, or set train_data")
        start = None
        if chosen.load_from_checkpoint:
            start = cls.load(chosen.load_from_checkpoint, device=device, precision=precision)
            if len(start._network.members) != 1 or chosen.feature_size:
                raise InputError(
                    "load_from_checkpoint is for one estimator, not an ensemble or DUP"
                )
            chosen = replace(chosen, reference=start.needs_reference)
        splits = fitting.read_splits(data, validation, chosen, encoding)
        if {fitting.has_errors(rows) for rows in splits} != {bool(chosen.feature_size)}:
            raise InputError(
                "feature_size: 1 and a column f1 go together, and make a DUP model; "
                "`diglot quality dup` computes f1 for you"
            )
        if start:
            (first,) = start._network.members
            encoder, name, head = first.encoder, first.encoder_name, first.head
        else:
            place = choose_device(device)
            name, head = chosen.pretrained_model or DEFAULT_ENCODER, None
            encoder = load_encoder(name).to(place)
            encoder.set_precision(precision)
        estimators = fitting.fit_estimators(encoder, name, chosen, splits, _path(checkpoints), head)
        record = fitting.record_of(splits[0], start._record if start else None)
        model = cls(Network.of(estimators), record, "trained")
        return model if chosen.feature_size else model._calibrated_if_possible(splits[1])

    def train_dup(
        self,
        data: Data,
        *,
        validation: Data | None = None,
        encoding: str = "utf-8",
        checkpoints: PathLike | None = None,
        **settings: Any,
    ) -> Self:
        """This model with a second head that predicts its error, as σ (Zerva et al. 2022).

        The rows must be new to this model. If `f1` holds its score, then `score` is its error.
        """
        network = self._network.scorers()
        first = network.members[0]
        chosen = fitting.dup_settings(first.design, settings)
        splits = fitting.read_splits(data, validation, chosen, encoding)
        alone = type(self)(network, replace(self._record, calibrations={}), self._name)
        train, held_out = (alone._with_errors(rows) for rows in splits)
        encoder, name = first.encoder, first.encoder_name
        if chosen.pretrained_model not in (None, name):
            name = str(chosen.pretrained_model)
            encoder = load_encoder(name).to(first.encoder.device)
        (dup,) = fitting.fit_estimators(
            encoder, name, chosen, (train, held_out), _path(checkpoints)
        )
        record = replace(alone._record, seen=seen_sample(train.segments, self._record.seen))
        model = type(self)(replace(network, dup=dup), record, f"{self._name}+dup")
        return model._calibrated_if_possible(splits[1])

    def _score(
        self,
        sources: Iterable[str],
        systems: Mapping[str, Iterable[str]],
        references: References | None,
        level: float,
        threshold: float | None,
        languages: tuple[str | None, str | None],
        passes: Passes,
    ) -> dict[str, QualityScores]:
        level = check_level(level)
        threshold = None if threshold is None else number(-1e9)("threshold", threshold)
        self._network.scorers()
        groups = self._line_up(sources, systems, references)
        pair = self._record.check_languages(*languages)
        calibration = self._calibration(passes, level, pair)
        if calibration is None and threshold is not None:
            raise InputError("a threshold needs a σ: calibrate the model, or use mc_dropout")
        judged = scoring.judge(self._network, self._record, groups, passes)
        judged = scoring.with_language_marks(judged, groups, languages)
        shape = self._record.calibration(passes.number > 0).shape(pair)
        sampled = passes.number > 0 or len(self._network.members) > 1
        signature = self._signature(passes, pair, level)
        results, count = {}, len(groups) // len(systems)
        for place, name in enumerate(systems):
            part = judged.part(slice(place * count, (place + 1) * count))
            scoring.report_flags(name, part.flags)
            sigmas = calibration.sigma(part.moments.sigma, part.scripts) if calibration else None
            results[name] = scoring.summarise(
                part, sigmas, shape, level, threshold, sampled, signature
            )
        return results

    def _line_up(
        self,
        sources: Iterable[str],
        systems: Mapping[str, Iterable[str]],
        references: References | None,
    ) -> list[list[Segment]]:
        if self.needs_reference and references is None:
            raise InputError("this model needs a reference for each segment (-r), and got none")
        if not self.needs_reference and references is not None:
            log.warning("This model reads no reference, so the references are not used.")
        groups = scoring.line_up(sources, systems, references if self.needs_reference else None)
        log.info(self.description)
        return groups

    def _signature(self, passes: Passes, pair: str, level: float) -> str:
        precision = self._network.estimators[0].encoder.precision
        return (
            f"diglot:{__version__}|model:{self._name}|precision:{precision}"
            f"|mc_dropout:{passes.number}|seed:{passes.seed}|lp:{pair or 'any'}|level:{level:g}"
        )

    def _calibration(self, passes: Passes, level: float, pair: str) -> Calibration | None:
        """None if there is no σ at all. Says how far the intervals can be trusted."""
        fitted, dropout = self._record.calibrations, passes.number > 0
        if not fitted and not self._network.gives_sigma(passes):
            log.info("The model has no σ; `diglot quality calibrate` or `dup` gives it one.")
            return None
        if dropout not in fitted:
            way = f" for scoring {'with' if dropout else 'without'} mc_dropout" if fitted else ""
            log.warning(
                f"The model is not calibrated{way}, so its intervals may not hold; "
                "`diglot quality calibrate` fits them to rated rows."
            )
        calibration = self._record.calibration(dropout)
        if not calibration.shape(pair).reaches(level):
            log.warning(f"The model was calibrated on too few rows to promise the level {level:g}.")
        return calibration

    @property
    def _size(self) -> int:
        """The memory that scoring takes."""
        parts = [*self._network.members, *filter(None, [self._network.dup])]
        return memory_of({part.encoder for part in parts})

    def _judge(self, rows: Labelled, passes: Passes) -> Judged:
        groups = [[segment] for segment in rows.segments]
        return scoring.judge(self._network, self._record, groups, passes, cached=True)

    def _calibrated(self, rows: Labelled, method: str, passes: Passes) -> Self:
        moments, _, scripts = self._judge(rows, passes)
        errors = rows.scores if fitting.has_errors(rows) else rows.scores - moments.score
        if not fitting.has_errors(rows) and abs(errors.mean()) > 2 * errors.std():
            log.warning(
                f"The ratings average {rows.scores.mean():.3g} and the model's scores "
                f"{moments.score.mean():.3g}. Are they on one scale? Calibration moves no score."
            )
        calibration = Calibration.fit(errors, moments.sigma, rows.pairs, scripts, method)
        log.info(f"Calibrated on {counted(len(rows), 'row')}.")
        if len(rows) < MIN_PAIR_ROWS:
            log.warning(
                f"With under {MIN_PAIR_ROWS} rows to calibrate on, the intervals are rough."
            )
        record = replace(
            self._record,
            pairs=tuple(sorted(set(rows.pairs) - {""})),
            calibrations={**self._record.calibrations, passes.number > 0: calibration},
        )
        return type(self)(self._network, record, self._name)

    def _calibrated_if_possible(self, rows: Labelled) -> Self:
        if len(rows) < MIN_ROWS:
            log.warning(f"The model is not calibrated: that needs {MIN_ROWS} validation rows.")
            return self
        self._record.warn_if_seen(rows)
        return self._calibrated(rows, "conformal", Passes())

    def _with_errors(self, rows: Labelled) -> Labelled:
        """The rows as a DUP head learns from them: this model's scores, and their errors."""
        self._record.warn_if_seen(rows)
        if not fitting.has_errors(rows):
            scores = self._judge(rows, Passes()).moments.score
            return replace(rows, scores=np.abs(rows.scores - scores), predictions=scores)
        sample = rows.take(range(min(len(rows), _F1_CHECK_ROWS)))
        gap = np.abs(self._judge(sample, Passes()).moments.score - sample.predictions).mean()
        if gap > rows.scores.mean() / 4:
            log.warning(f"The column f1 differs from this model's scores by {gap:.3g} on average.")
        return rows


def _passes(mc_dropout: int, seed: int = 0, batch_size: int | None = None) -> Passes:
    count = number(0, MAX_PASSES, whole=True)("mc_dropout", mc_dropout or 0)
    if count == 1:
        raise InputError("mc_dropout is a number of passes, and a variance needs at least 2")
    size = None if batch_size is None else number(1, whole=True)("batch_size", batch_size)
    return Passes(count, number(0, 1 << 53, whole=True)("seed", seed), size)


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
