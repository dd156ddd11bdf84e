"""`transfer_tags`, and the order of its steps."""

from collections.abc import Iterator

import numpy as np

from diglot.align.aligner import Aligner, model_of
from diglot.align.bitext import read_bitext
from diglot.align.encoder.similarity import Guidance
from diglot.align.model import AlignmentModel, Training
from diglot.core.arrays import Float32s
from diglot.core.progress import counted, log, progress, quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Pair
from diglot.corpus.reading import Pairs, listed
from diglot.memory.model import TranslationModel
from diglot.tags.evidence import Sides, item_links, warn_of_few_pairs
from diglot.tags.items import written
from diglot.tags.matching import find_twins, without_halves
from diglot.tags.singles import place_singles
from diglot.tags.spacing import with_singles
from diglot.tags.spans import with_spans
from diglot.tags.stretches import Unfinished, put_together, unfinished_stretches
from diglot.text.codes import Codes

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
    saved = None if model is None else model_of(model)
    place = Workplace(threads)
    guidance = Guidance(encoder, method=saved.method if saved else "joint")
    done = listed(pairs)
    work = {index: own for index, pair in enumerate(done) if (own := unfinished_stretches(pair))}
    alignment = saved or _learned(done, work, guidance, place)
    every = [stretch.sides for own in work.values() for stretch in own]
    evidence = item_links(every, alignment, guidance, place)
    with progress("Placing tags", len(work)) as advance:
        for index, own in work.items():
            marked = [tagged(stretch.sides, next(evidence)) for stretch in own]
            done[index] = put_together(done[index], own, marked)
            advance(1)
    log.info(f"Placed tags in {len(work):,} of {counted(len(done), 'pair')}.")
    return done


def _learned(
    pairs: list[Pair], work: dict[int, list[Unfinished]], guidance: Guidance, place: Workplace
) -> AlignmentModel | None:
    if not any(all(one.sides.aligned) for own in work.values() for one in own):
        return None
    warn_of_few_pairs(len(pairs), guidance, "tags")

    def plain_pairs() -> Iterator[Pair]:
        # Words would be linked to marks that the other side lacks.
        for index, pair in enumerate(pairs):
            for _, _, sides in work.get(index, ()):
                yield Pair(" ".join(sides.words(0)), " ".join(sides.words(1)), pair.file, pair.line)
            if index not in work:
                yield pair

    with quietly():
        return Training().run(
            guidance.for_training(read_bitext(plain_pairs(), place, tokenize=True))
        )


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
