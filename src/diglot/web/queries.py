"""What the API is asked. The examples fill the forms of its reference page."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from diglot.memory.results import MAX_CHARACTERS, SearchSide, Side

MAX_K = 100
MAX_PAIRS = 1000
WRITES = {"x-writes": True}  # marks a POST that changes something, so that the reference warns

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Source = Annotated[Text, Field(examples=["Save the file"])]
Count = Annotated[int, Field(ge=1, le=MAX_K, strict=True)]
Language = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,35}$")]


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class PredictQuery(_Query):
    typed: Text = ""
    """The sentence so far. Unless it ends in a space, its last word is completed."""
    k: Count = 3
    accepted: bool = False
    """`typed` ends with a suggestion that was just taken, so its last word is whole."""


class CompleteQuery(_Query):
    source: Source
    typed: Text = ""
    """The translation so far."""
    k: Count = 3
    continuation: bool = False
    """Also look for a likely run of several words."""
    accepted: bool = False
    """`typed` ends with a suggestion that was just taken, so its last word is whole."""


class MatchesQuery(_Query):
    source: Source
    k: Count = 3
    min_similarity: Annotated[float, Field(gt=0, le=1)] = 0.5


class PairQuery(_Query):
    source: Source
    target: Annotated[Text, Field(examples=["Enregistrer le fichier"])]


class SourceQuery(_Query):
    source: Source


class WithdrawQuery(_Query):
    source: Text


class ConfirmQuery(WithdrawQuery):
    target: Text


class PairsQuery(_Query):
    pairs: Annotated[list[PairQuery], Field(min_length=1, max_length=MAX_PAIRS)]

    def texts(self) -> list[tuple[str, str]]:
        return [(pair.source, pair.target) for pair in self.pairs]


class QualityQuery(PairsQuery):
    references: Annotated[list[Text], Field(max_length=MAX_PAIRS)] | None = None
    """One for each pair, if the model reads references."""
    level: Annotated[float, Field(gt=0, lt=1)] = 0.9
    """The chance that an interval holds the true score."""
    source_lang: Language | None = None
    target_lang: Language | None = None


class LexiconQuery(_Query):
    word: Annotated[Text, Field(examples=["file"])]
    side: Side = "source"
    """The side that the word is from."""
    k: Count = 10


class ConcordanceQuery(_Query):
    phrase: Annotated[Text, Field(examples=["file"])]
    side: SearchSide = "both"
    k: Count = 10
    """How many of the commonest translations to list."""
    examples: Count = 5
    """How many pairs to list for each."""
    skip: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)
    """How many translations, and how many pairs of each, to pass over."""
