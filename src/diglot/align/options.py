"""The choices that alignment offers. The command line imports this, so it loads nothing heavy."""

from typing import Literal, TypeAlias, get_args

Method: TypeAlias = Literal["joint", "hmm", "diagonal", "ibm1", "ibm2", "merge"]
Direction: TypeAlias = Literal["forward", "reverse", "both"]
OneWay: TypeAlias = Literal["forward", "reverse"]
Heuristic: TypeAlias = Literal[
    "intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and"
]
Subwords: TypeAlias = Literal["sentencepiece", "bpe"]
Average: TypeAlias = Literal["corpus", "sentence"]
TableFormat: TypeAlias = Literal["tsv", "fast_align", "marian"]
PictureFormat: TypeAlias = Literal["text", "html", "svg"]

METHODS = get_args(Method)
TEXTBOOK_METHODS = ("ibm1", "ibm2", "merge")
DIRECTIONS = get_args(Direction)
HEURISTICS = get_args(Heuristic)
SUBWORDS = get_args(Subwords)
AVERAGES = get_args(Average)
TABLE_FORMATS = get_args(TableFormat)
PICTURE_FORMATS = get_args(PictureFormat)

PHRASE_LENGTH, LONGEST_PHRASE = 7, 20  # words: the default, and the limit
ENCODER_SAMPLE = 5000  # pairs
LEAST_CONFIDENCE = 0.5  # of a span that is projected
LEAST_TERM_COUNT = 3
LEAST_PROBABILITY = 0.001  # of the entries that a lexicon lists by default

# A direction as an index. It is also the index of the side that is given: in the forward
# direction the source (side 0) is given, and the target (side 1) is emitted.
FORWARD, REVERSE = 0, 1


def ways_of(direction: Direction) -> tuple[int, ...]:
    return {"forward": (FORWARD,), "reverse": (REVERSE,), "both": (FORWARD, REVERSE)}[direction]
