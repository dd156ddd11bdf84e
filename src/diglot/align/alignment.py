"""The alignment of one pair as users see it, and its JSON form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from diglot.align.bitext import Bitext
from diglot.align.decoding import Decoded
from diglot.align.links import Link
from diglot.core.text import json_text
from diglot.corpus.pairs import Pair
from diglot.corpus.tokenizer import Token, locate, split_words


@dataclass(frozen=True)
class Alignment:
    """A link (i, j) joins `source[i]` and `target[j]`. `str` gives the links in Pharaoh's format.

    `confidences` has the posterior probability of each link. `score` is the mean, over the tokens
    of both sides, of the confidence of the token's best link, or 0 for a token without one.
    """

    pair: Pair
    source: list[Token]
    target: list[Token]
    links: list[Link]
    confidences: list[float]
    score: float

    def __str__(self) -> str:
        return " ".join(f"{i}-{j}" for i, j in self.links)


def alignments_of(bitext: Bitext, shards: Iterable[Decoded]) -> Iterator[Alignment]:
    """`bitext` must have kept its text."""
    number = 0
    for links, confidences, scores in shards:
        for index, score in enumerate(scores.tolist()):
            pair = bitext.pairs[number]
            yield Alignment(
                pair,
                _tokens(bitext, 0, number, pair.source),
                _tokens(bitext, 1, number, pair.target),
                links.of_pair(index),
                confidences[links.offsets[index] : links.offsets[index + 1]].tolist(),
                score,
            )
            number += 1


def _tokens(bitext: Bitext, side: int, number: int, text: str) -> list[Token]:
    vocabulary, (ids, offsets) = bitext.sides[side]
    words = [vocabulary.words[n] for n in ids[offsets[number] : offsets[number + 1]].tolist()]
    # The bitext has no tokens for a pair that was skipped.
    return locate(words or (split_words(text) if bitext.tokenized else text.split()), text)


def json_line(alignment: Alignment) -> str:
    record: dict[str, object] = {"source": alignment.pair.source, "target": alignment.pair.target}
    for side, tokens in (("source", alignment.source), ("target", alignment.target)):
        record[f"{side}_tokens"] = [token.text for token in tokens]
        record[f"{side}_spans"] = [token[1:] for token in tokens]
    record["links"] = alignment.links
    record["confidences"] = [round(confidence, 4) for confidence in alignment.confidences]
    record["score"] = round(alignment.score, 4)
    return json_text(record)
