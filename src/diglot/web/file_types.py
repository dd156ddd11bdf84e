"""What the routes of open files are asked, and what they answer."""

from typing import Annotated

from pydantic import Base64Bytes, Field

from diglot.corpus.pairs import State
from diglot.translate.jobs.job import Filter
from diglot.web.answers import _Answer
from diglot.web.queries import MAX_K, Language, Text, _Query
from diglot.web.units import Checked, Target, TargetsQuery

_EXAMPLE = "bXNnaWQgIlNhdmUgdGhlIGZpbGUiCm1zZ3N0ciAiIgo="  # a catalog of one entry


class FileContent(_Query):
    name: Annotated[str, Field(max_length=1000, examples=["example.po"])]
    """Without a folder. It tells the format."""
    content: Annotated[Base64Bytes, Field(examples=[_EXAMPLE])]
    """In Base64."""


class OpenQuery(FileContent):
    target: FileContent | None = None
    """For a source file of keys: its translation so far."""
    target_lang: Language | None = None
    """By default the model's."""
    encoding: Annotated[str, Field(max_length=40)] = "utf-8"
    """For a file that declares none."""


class UnitsQuery(_Query):
    filter: Filter = "all"
    search: Text = ""
    after: Annotated[int, Field(ge=0)] = 0
    """Give the first `k` units after this number."""
    before: Annotated[int, Field(ge=1)] | None = None
    """Or give the last `k` before this one."""
    k: Annotated[int, Field(ge=1, le=MAX_K)] = 50


class DraftQuery(_Query):
    targets: list[Target] | None
    """Null drops the draft."""
    revision: int
    """The unit's, as it was seen. If it has another by now, the answer is 409."""


class SaveQuery(TargetsQuery):
    revision: int
    """The unit's, as it was seen. If it has another by now, the answer is 409."""
    fuzzy: bool = False
    """Mark it for review."""
    anyway: bool = False
    """In spite of warnings."""


class ListedFile(_Answer):
    id: str
    name: str
    opened: str


class Files(_Answer):
    files: list[ListedFile]


class OpenFile(_Answer):
    id: str
    name: str
    source_lang: str | None
    target_lang: str | None
    has_states: bool
    """Whether it can mark a translation for review."""
    counts: dict[Filter, int]
    skipped: dict[str, int]
    """How many segments are not for translation, by reason."""


class Unit(Checked):
    """Its forms and problems are those of what is saved."""

    number: int
    state: State
    draft: list[Target] | None
    origin: str | None
    """Where a pre-translation is from."""
    revision: int
    key: str | None
    line: int | None
    context: str | None
    notes: list[str]


class Units(_Answer):
    units: list[Unit]
    before: int
    """How many earlier units fit the query."""
    more: int
    """How many later ones do."""
    counts: dict[Filter, int]


class Changed(_Answer):
    unit: Unit
    counts: dict[Filter, int]


class Pretranslated(_Answer):
    filled: dict[Filter, int]
    counts: dict[Filter, int]


class Proposed(_Answer):
    """What the memory makes of one form."""

    target: Target
    similarity: float
    changed_spans: list[tuple[int, int]]
    origin: str


class Proposals(_Answer):
    proposals: list[Proposed | None]
    """One for each form."""
