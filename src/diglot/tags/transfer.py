"""`transfer_tags`, and the order of its steps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from diglot.align.aligner import Aligner
from diglot.align.bitext import MAX_TOKENS, read_bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.model import AlignmentModel, Training
from diglot.core.arrays import Float32s
from diglot.core.errors import InputError
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Codes, Pair
from diglot.corpus.reading import Pairs, corpus_batches
from diglot.memory.model import TranslationModel
from diglot.tags.evidence import Sides, item_links
from diglot.tags.items import marks_in, read_row, written
from diglot.tags.matching import find_twins, lacking, without_halves
from diglot.tags.singles import place_singles
from diglot.tags.spacing import with_singles
from diglot.tags.spans import with_spans

_FEW_PAIRS = 1000
_TWIN = 2.0  # the link between a mark and its twin, which is surer than any between words


def transfer_tags(
    pairs: Pairs,
    model: TranslationModel | Aligner | None = None,
    *,
    encoder: str | None = None,
    threads: int | None = None,
) -> list[Pair]:
    """The pairs, each target with the tags, placeholders and inline codes that its source has.

    Without a model, one is learned from the pairs. An `encoder`, as in `Aligner.align`, reads
    every pair that lacks a mark. docs/tags.md gives the rules.

    >>> pairs = [("the house", "la maison"), ("a flower", "une fleur"), ("the flower", "la fleur")]
    >>> transfer_tags([("a <b>house</b>", "une maison")], Aligner.train(pairs))[0].target
    'une <b>maison</b>'
    """
    if not isinstance(model, TranslationModel | Aligner | None):
        raise InputError(f"expected a TranslationModel or an Aligner, and got {str(model)[:80]}")
    place = Workplace(threads)
    aligner = model.aligner if isinstance(model, TranslationModel) else model
    guidance = Guidance(encoder, method=aligner.method if aligner else "joint")
    done = [pair for batch in corpus_batches(pairs) for pair in batch.pairs()]
    work = {index: sides for index, pair in enumerate(done) if (sides := _unfinished(pair))}
    alignment = aligner._model if aligner else _learned(done, work, guidance, place)
    evidence = item_links(list(work.values()), alignment, guidance, place)
    with progress("Placing tags", len(work)) as advance:
        for (index, sides), links in zip(work.items(), evidence, strict=True):
            target, codes = tagged(sides, links)
            done[index] = replace(done[index], target=target, target_codes=codes)
            advance(1)
    log.info(f"Placed tags in {len(work):,} of {counted(len(done), 'pair')}.")
    return done


def _unfinished(pair: Pair) -> Sides | None:
    """The pair's sides, if the target lacks a mark."""
    if not pair.source_codes:
        source, target = (Counter(m[0] for m in marks_in(t)) for t in (pair.source, pair.target))
        if source <= target:
            return None
    sides = Sides(
        read_row(pair.source, pair.source_codes), read_row(pair.target, pair.target_codes)
    )
    if not lacking(sides.source, find_twins(sides.source, sides.target)):
        return None
    if (length := max(len(sides.source), len(sides.target)) - 2) > MAX_TOKENS:
        raise InputError(
            f"{pair.place}: a side has {length:,} words and tags, and the limit is {MAX_TOKENS:,}; "
            "split the segment"
        )
    return sides


def _learned(
    pairs: list[Pair], work: dict[int, Sides], guidance: Guidance, place: Workplace
) -> AlignmentModel | None:
    if not any(all(sides.aligned) for sides in work.values()):
        return None
    if len(pairs) < _FEW_PAIRS and not guidance.encoder:
        log.warning(
            f"{counted(len(pairs), 'pair')} cannot teach much; "
            "a model of a larger memory would place tags better"
        )

    def plain_pairs() -> Iterator[Pair]:
        # Words would be linked to marks that the other side lacks.
        for index, pair in enumerate(pairs):
            if sides := work.get(index):
                yield replace(
                    pair, source=" ".join(sides.words(0)), target=" ".join(sides.words(1))
                )
            else:
                yield pair

    return Training().run(guidance.for_training(read_bitext(plain_pairs(), place, tokenize=True)))


def tagged(sides: Sides, links: Float32s) -> tuple[str, Codes]:
    """Marks that stand alone go in first, so that pairs of tags can gather round them."""
    source = sides.source
    target, twins = without_halves(source, sides.target, find_twins(source, sides.target, links))
    links = links.copy()
    links[list(twins)] = 0
    links[list(twins), list(twins.values())] = _TWIN
    target, moved, placed = with_singles(
        source, target, place_singles(source, target, links, twins)
    )
    if source.closings.keys() <= twins.keys():
        return written(target.items)
    widened = np.zeros((len(source), len(target)), np.float32)
    widened[:, moved] = links
    twins = {at: moved[twin] for at, twin in twins.items()} | placed
    return written(with_spans(source, target, widened, twins))
