"""`project_spans`, and its results."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diglot.align.aligner import Aligner, model_of
from diglot.align.bitext import read_bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.model import Training
from diglot.align.options import LEAST_CONFIDENCE
from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.progress import counted, log, quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Pairs, listed
from diglot.memory.model import TranslationModel
from diglot.tags.evidence import warn_of_few_pairs
from diglot.tags.projection.label_files import Labels, read_label_file
from diglot.tags.projection.labels import (
    LabelledSpan,
    checked_span,
    spans_of_tags,
    tags_of_spans,
    tokens_in,
)
from diglot.tags.projection.placing import Placed, SideView, pair_views, place
from diglot.text.folding import composed
from diglot.text.tokenizer import Token, locate
from diglot.text.word_rules import CURRENT


@dataclass(frozen=True, slots=True)
class ProjectedSpan:
    """`text` is `target[start:end]`, and translates the span `source`.

    `confidence`, from 0 to 1, estimates how much of it is right.
    """

    start: int
    end: int
    label: str
    text: str
    confidence: float
    source: LabelledSpan


@dataclass(frozen=True, slots=True)
class Projection:
    """`spans` are in the target's order. Those `dropped` from the source have no counterpart."""

    pair: Pair
    spans: list[ProjectedSpan]
    dropped: list[LabelledSpan]

    @property
    def tags(self) -> list[str]:
        """A BIO tag for each of the target's tokens, split at whitespace."""
        spans = [LabelledSpan(one.start, one.end, one.label) for one in self.spans]
        return tags_of_spans(spans, _spaced_tokens(self.pair.target))


def project_spans(
    pairs: Pairs,
    labels: PathLike | Iterable[Sequence[Any]],
    model: TranslationModel | Aligner | None = None,
    *,
    min_confidence: float = LEAST_CONFIDENCE,
    encoder: str | None = None,
    threads: int | None = None,
) -> list[Projection]:
    """Carry the labelled spans of each source onto its target, and drop those that it lacks.

    labels: for each pair, spans as (start, end, label) in characters, or else a BIO tag for each
        of the source's tokens, split at whitespace. Or a file of them; see docs/projection.md.
    model: without one, it is learned from the pairs. An `encoder` is as in `Aligner.align`.

    >>> pairs = [("the house", "la maison"), ("a flower", "une fleur"), ("the flower", "la fleur")]
    >>> project_spans([("a house", "une maison")], [["O", "B-LOC"]], Aligner.train(pairs))[0].tags
    ['O', 'B-LOC']
    """
    if not 0 <= min_confidence <= 1:
        raise InputError(f"the least confidence must be from 0 to 1, not {min_confidence}")
    saved = None if model is None else model_of(model)
    guidance = Guidance(encoder, method=saved.method if saved else "joint")
    every = listed(pairs)
    spans, are_tags = _source_spans(every, labels)
    rules = saved.rules if saved else CURRENT
    bitext = read_bitext(every, Workplace(threads), tokenize=not are_tags, rules=rules)
    results = [Projection(pair, [], own) for pair, own in zip(every, spans, strict=True)]
    if bitext.tokens and any(spans):
        if not saved:
            warn_of_few_pairs(len(every), guidance, "labels")
            with quietly():
                saved = Training().run(guidance.for_training(bitext))
        split = _spaced_tokens if are_tags else rules.tokenize
        seen = pair_views(saved, guidance.for_all(bitext), is_learned=model is None)
        for number, views in enumerate(seen):
            if views and spans[number]:
                pair = every[number]
                tokens = split(pair.source), split(pair.target)
                results[number] = _projection(pair, spans[number], tokens, views, min_confidence)
    kept, dropped = (sum(len(getattr(r, name)) for r in results) for name in ("spans", "dropped"))
    log.info(f"Projected {counted(kept, 'span')}, and dropped {dropped:,} with no counterpart.")
    return results


def _spaced_tokens(text: str) -> list[Token]:
    return locate(text.split(), text)


def _source_spans(
    pairs: list[Pair], labels: PathLike | Iterable[Sequence[Any]]
) -> tuple[list[list[LabelledSpan]], bool]:
    """Also whether they came as tags."""
    if isinstance(labels, str | os.PathLike):
        labels = read_label_file(labels).labels
    given = [own if isinstance(own, Labels) else Labels(own) for own in labels]
    while len(given) > len(pairs) and not given[-1].items:  # blank lines at a file's end
        given.pop()
    if len(given) != len(pairs):
        last = f"{given[-1].place}: " if given and given[-1].place else ""
        raise InputError(
            f"{last}there are labels for {counted(len(given), 'pair')}, and the corpus has "
            f"{len(pairs):,}; each pair needs its own, even if they are none"
        )
    for pair, (items, where, _) in zip(pairs, given, strict=True):
        if isinstance(items, str | Mapping) or not isinstance(items, Collection):
            raise InputError(
                f"{where or pair.place}: expected a list of labels, not {str(items)[:40]!r}"
            )
    are_tags = any(isinstance(one, str) for own in given for one in own.items)
    return [_spans(pair, own, are_tags) for pair, own in zip(pairs, given, strict=True)], are_tags


def _spans(pair: Pair, labels: Labels, are_tags: bool) -> list[LabelledSpan]:
    items, where, text = labels
    if not (pair.source or pair.target):  # as for a line that was skipped
        return []
    try:
        if text is not None:
            _check_same(text, pair.source, are_tags=are_tags)
        if are_tags:
            return spans_of_tags(items, _spaced_tokens(pair.source))
        return [checked_span(one, pair.source) for one in items]
    except ValueError as error:
        raise InputError(f"{where or pair.place}: {error}") from error


def _check_same(text: str, source: str, *, are_tags: bool) -> None:
    """Offsets count characters, and tags only tokens."""
    own, other = (" ".join(composed(t).split()) if are_tags else t.rstrip() for t in (text, source))
    if own == other:
        return
    if composed(own) == composed(other):
        raise ValueError("its accents are not composed as the source's are, so its offsets differ")
    start = max(len(os.path.commonprefix([own, other])) - 20, 0)  # noqa: RUF071 (not paths)
    own, other = ("…" * bool(start) + t[start : start + 40] for t in (own, other))
    raise ValueError(f"these labels are for {own!r}, and the source is {other!r}")


def _projection(
    pair: Pair,
    spans: list[LabelledSpan],
    tokens: tuple[list[Token], list[Token]],
    views: tuple[SideView, SideView],
    least: float,
) -> Projection:
    """The surest span goes first. Spans that are apart in the source stay apart."""
    words = [tokens_in(span, tokens[0]) for span in spans]
    free = [place(*views, own, np.zeros(len(tokens[1]), bool)) for own in words]
    placed: dict[int, Placed] = {}
    for number in sorted(range(len(spans)), key=lambda n: -free[n].confidence):
        span, found, taken = spans[number], free[number], np.zeros(len(tokens[1]), bool)
        for other, (first, stop, _) in placed.items():
            taken[first:stop] |= spans[other].end <= span.start or span.end <= spans[other].start
        if taken.all():
            continue
        if taken[found.first : found.stop].any():
            found = place(*views, words[number], taken)
        if found.confidence >= least:
            placed[number] = found
    projected = []
    for number, (first, stop, confidence) in sorted(placed.items(), key=lambda one: one[1][:2]):
        start, end, span = tokens[1][first].start, tokens[1][stop - 1].end, spans[number]
        text = pair.target[start:end]
        projected.append(ProjectedSpan(start, end, span.label, text, confidence, span))
    return Projection(pair, projected, [s for n, s in enumerate(spans) if n not in placed])
