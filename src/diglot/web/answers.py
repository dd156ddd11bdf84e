"""What the API answers. Most are filled from the library's results, attribute by attribute."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from diglot.memory.results import Side
from diglot.text.messages.message import Span


class _Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Refusal(_Answer):
    detail: str
    """The cause."""


class ModelInfo(_Answer):
    name: str
    """Choose it with `?model=NAME`."""
    kind: Literal["translation", "language"]
    source_lang: str | None
    target_lang: str | None
    spaced: bool
    folder: str
    """What the paths of all its files begin with."""


class Info(_Answer):
    """The name, kind and spacing are the first model's."""

    name: str
    kind: Literal["translation", "language"]
    version: str
    spaced: bool
    """Whether the target language puts spaces between words."""
    quality: bool
    limits: dict[str, int]
    models: list[ModelInfo]


class Pair(_Answer):
    source: str
    target: str
    file: str | None
    line: int | None
    unit: str | None
    context: str | None


class Suggestion(_Answer):
    word: str
    score: float
    start: int
    """To accept, keep this many of the typed characters and add `text`."""
    text: str
    source_spans: list[Span] = []
    """The source words that it translates."""


class Predictions(_Answer):
    suggestions: list[Suggestion]
    confident: bool
    """The best one is likely, and likelier than the sentence's end: worth showing in the text."""
    gaps: dict[str, str] | None
    """If `accepted`: what goes before a character that is typed next. "" is for any other."""


class Completions(Predictions):
    continuation: Suggestion | None


class Match(_Answer):
    pair: Pair
    similarity: float
    copies: int
    confirmed: bool
    query_spans: list[Span]
    """What the match lacks, in the source that was sent."""
    source_spans: list[Span]
    """What that source lacks, in the match's."""
    target_spans: list[Span]
    """The words that translate `source_spans`."""


class Matches(_Answer):
    matches: list[Match]


class Token(_Answer):
    text: str
    start: int
    end: int


class Alignment(_Answer):
    source: list[Token]
    target: list[Token]
    links: list[tuple[int, int]]
    """The numbers of a source token and a target token, from 0."""
    confidences: list[float]
    """One for each link."""


class Translation(_Answer):
    word: str
    probability: float
    links: float
    """The expected number of links between the two words in the memory."""


class Translations(_Answer):
    translations: list[Translation]


class Hit(_Answer):
    pair: Pair
    confirmed: bool
    source_span: Span | None
    target_span: Span | None


class HitGroup(_Answer):
    side: Side
    """Where the phrase was found."""
    translation: str
    """Empty if no word is linked."""
    count: int
    examples: list[Hit]


class Concordance(_Answer):
    hits: int
    groups: list[HitGroup]


class Targets(_Answer):
    targets: list[str]


class Reason(_Answer):
    kind: str
    message: str
    risk: float
    source_spans: list[Span]
    target_spans: list[Span]


class Finding(_Answer):
    risk: float
    flagged: bool
    reasons: list[Reason]


class Audit(_Answer):
    threshold: float
    findings: list[Finding]
    """One for each pair, in order."""


class SegmentScore(_Answer):
    score: float
    sigma: float | None
    low: float | None
    high: float | None
    flags: list[str]


class Quality(_Answer):
    score: float
    low: float | None
    high: float | None
    level: float
    segments: list[SegmentScore]
    signature: str
