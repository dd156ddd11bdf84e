"""A model applied to a text: whole, or part by part as it is read."""

from collections.abc import Iterable, Iterator

import numpy as np

from diglot.align.alignment import alignments_of, json_line
from diglot.align.bitext import Bitext, BitextReader, pairs_summary
from diglot.align.links.arrays import pharaoh
from diglot.align.links.decoding import Decoded
from diglot.align.links.pieces import PieceMap, over_pieces
from diglot.align.model import AlignmentModel, Decoding
from diglot.core.files import PathLike, open_output
from diglot.core.progress import counted, log
from diglot.corpus.pairs import Batch, batches_of
from diglot.corpus.reading import Corpus, Pairs, corpus_batches, corpus_pairs
from diglot.corpus.streaming import arriving_batches


def parts_of(reader: BitextReader, *, at_once: bool) -> Iterator[Bitext]:
    """at_once: no part waits for a pair that has yet to come."""
    if reader.place.cluster and not at_once:  # its workers get the model once
        yield reader.whole()
        return
    for batch in (_ready_batches if at_once else corpus_batches)(reader.pairs):
        yield reader.read([batch])
    reader.check_not_empty()


def _ready_batches(pairs: Pairs) -> Iterator[Batch]:
    if isinstance(pairs, Corpus):
        return arriving_batches(pairs)
    return (batch for pair in corpus_pairs(pairs) for batch in batches_of([pair]))


def decoded(model: AlignmentModel, bitext: Bitext, wanted: Decoding) -> Iterator[Decoded]:
    """The links of each shard, over the tokens that the user gave."""
    results = model.decode(bitext, wanted)
    if not bitext.pieces:
        yield from results
        return
    subwords, sides = bitext.pieces
    maps = [PieceMap(*both, subwords) for both in zip(bitext.sides, sides, strict=True)]
    for number, (links, confidences, scores) in enumerate(results):
        source, target = (side.cover(*bitext.cuts[number : number + 2].tolist()) for side in maps)
        links, origins, starts = over_pieces(links, source, target)
        yield Decoded(links, np.maximum.reduceat(confidences[origins], starts), scores)


def write_answers(
    model: AlignmentModel, parts: Iterable[Bitext], wanted: Decoding, path: PathLike
) -> None:
    """As JSON if the parts have kept their text. Each is sent on before the next is read."""
    links = pairs = empty = overlong = 0
    with open_output(path) as stream:
        for bitext in parts:
            results = decoded(model, bitext, wanted)
            if bitext.text:
                for alignment in alignments_of(bitext, results):
                    stream.write(f"{json_line(alignment)}\n".encode())
                    links += len(alignment.links)
            else:
                for shard in results:
                    stream.write(pharaoh(shard.links))
                    links += len(shard.links.keys)
            stream.flush()
            pairs += len(bitext)
            empty, overlong = empty + bitext.empty_pairs, overlong + bitext.overlong_pairs
    log.info(f"Found {counted(links, 'link')} in {pairs_summary(pairs, empty, overlong)}.")
