"""What the routes of a review are asked, and what they answer."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from diglot.audit import decisions
from diglot.audit.decisions import Action
from diglot.web.answers import Pair, Reason, _Answer
from diglot.web.queries import MAX_K, Language, Text, _Query
from diglot.web.units import Form, Target


class FindingsQuery(_Query):
    state: Literal["all", "open", Action] = "all"
    """Open findings have no decision yet."""
    kind: Text | None = None
    """Only findings with a reason of this kind."""
    after: Annotated[int, Field(ge=0)] = 0
    """The rank of the last finding already seen."""
    k: Annotated[int, Field(ge=1, le=MAX_K)] = 20


class DecisionQuery(_Query):
    action: Action
    target: Text | None = None
    """The corrected translation, for a fix."""
    targets: list[Target] | None = None
    """Or one for each of the finding's `forms`, with its codes."""
    revision: int | None = None
    """The finding's, as it was seen. If it has another by now, the answer is 409."""

    @model_validator(mode="after")
    def _only_a_fix_has_a_target(self) -> Self:
        if self.targets is None:
            decisions.check_decision(decisions.Decision(self.action, self.target))
        elif self.target is not None or self.action != "fix":
            raise ValueError("only a fix has targets, and then no target")
        return self


class DownloadQuery(_Query):
    part: Literal["kept", "rejected"] = "kept"
    undecided: Literal["keep", "reject"] = "keep"
    """What becomes of flagged pairs that have no decision."""
    format: Literal["tsv", "jsonl", "tmx", "xliff"] | None = None
    """By default the corpus's own or, for the model's stored pairs, tsv."""
    source_lang: Language | None = None
    """TMX and XLIFF need both languages. By default they are those of the pairs."""
    target_lang: Language | None = None


class Decision(_Answer):
    action: Action
    target: str | None


class Case(_Answer):
    id: str
    rank: int
    pair: Pair
    copies: int
    """A decision holds for all of them."""
    risk: float
    reasons: list[Reason]
    decision: Decision | None
    taken_along: bool
    """It leaves its file with a rejected pair of its unit, and so counts as rejected."""
    revision: int
    original: Form
    """The pair with its codes."""
    forms: list[Form]
    """All plural forms or segments of its unit, with the fixes made."""
    form: int
    """Which of them is the pair's."""


class Tally(_Answer):
    open: int
    keep: int
    fix: int
    reject: int


class Kind(_Answer):
    kind: str
    label: str
    count: int


class Review(_Answer):
    corpus: str | None
    """The corpus under review, or null for the model's stored pairs."""
    pairs: int
    tally: Tally
    kinds: list[Kind]
    findings: list[Case]
    more: int
    """How many further findings fit the query."""
    strays: int
    """How many of the log's decisions are on pairs that are not under review."""


class Neighbours(_Answer):
    tally: Tally
    findings: list[Case]
