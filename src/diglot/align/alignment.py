"""The alignment of one pair as users see it, and its JSON form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from diglot.align.bitext import Bitext
from diglot.align.links.arrays import Link
from diglot.align.links.decoding import Decoded
from diglot.core.columns import take
from diglot.core.printing import json_text, printable
from diglot.core.token_store import TokenStore
from diglot.core.tokens import Sentences
from diglot.corpus.pairs import Pair
from diglot.text.tokenizer import Token, locate

if TYPE_CHECKING:
    from diglot.align.pictures.drawing import Grid

_SHOWN_LINKS = 12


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

    def __repr__(self) -> str:
        links = [f"{self.source[i].text}–{self.target[j].text}" for i, j in self.links]
        shown = " ".join(links[:_SHOWN_LINKS] + ["…"] * (len(links) > _SHOWN_LINKS))
        return f"<Alignment: {printable(shown) or 'no links'}; score {self.score:.2f}>"

    def _repr_svg_(self) -> str:
        from diglot.align.pictures.drawing import draw_grids

        return draw_grids([grid_of(self)], "svg")


def grid_of(alignment: Alignment) -> "Grid":
    from diglot.align.pictures.drawing import Grid  # it loads rich, which aligning has no use for

    source, target = ([t.text for t in side] for side in (alignment.source, alignment.target))
    guessed = dict(zip(alignment.links, alignment.confidences, strict=True))
    return Grid(f"Score {alignment.score:.2f}", source, target, guessed)


def alignments_of(bitext: Bitext, results: Iterable[Decoded]) -> Iterator[Alignment]:
    """`bitext` must have kept its text."""
    pairs = bitext.pairs()
    stores = bitext.pieces.sides if bitext.pieces else bitext.sides
    cuts = pairwise(bitext.cuts.tolist())
    for (links, confidences, scores), cut in zip(results, cuts, strict=True):
        sources, targets = (_spelt(store, store.window(*cut)) for store in stores)
        for index, (score, pair) in enumerate(zip(scores.tolist(), pairs, strict=False)):
            yield Alignment(
                pair,
                _tokens(sources[index], pair.source, bitext),
                _tokens(targets[index], pair.target, bitext),
                links.of_pair(index),
                confidences[links.offsets[index] : links.offsets[index + 1]].tolist(),
                score,
            )


def _spelt(store: TokenStore, sentences: Sentences) -> list[list[str]]:
    words = take(store.vocabulary.column, sentences.ids).to_pylist()
    return [words[start:stop] for start, stop in pairwise(sentences.offsets.tolist())]


def _tokens(words: list[str], text: str, bitext: Bitext) -> list[Token]:
    # The bitext has no tokens for a pair that was skipped.
    is_raw = bitext.tokenized and not bitext.pieces
    return locate(words or (bitext.rules.split(text) if is_raw else text.split()), text)


def json_line(alignment: Alignment) -> str:
    record: dict[str, object] = {"source": alignment.pair.source, "target": alignment.pair.target}
    for side, tokens in (("source", alignment.source), ("target", alignment.target)):
        record[f"{side}_tokens"] = [token.text for token in tokens]
        record[f"{side}_spans"] = [token[1:] for token in tokens]
    record["links"] = alignment.links
    record["confidences"] = [round(confidence, 4) for confidence in alignment.confidences]
    record["score"] = round(alignment.score, 4)
    return json_text(record)
