"""Which steps a codec takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from diglot.core.errors import InputError, check_choice

STYLES = ("separators", "boundaries")
SAME_CASE_METHODS = ("frequency", "original", "off")
DEFAULT_MERGES = 10_000


@dataclass(frozen=True, kw_only=True)
class NonEnglish:
    """What to remove of a text that is not in English. All of it is lossy.

    `words` become `<non-English>`, and `blocks` (comments and strings) `<non-eng-contents>`.
    `files` are left out of training if the share of non-English words in their identifiers, their
    strings or their comments is above that kind's limit. A limit of 1 is never passed.
    """

    words: bool = False
    blocks: bool = False
    files: bool = False
    identifier_limit: float = 0.006
    string_limit: float = 0.019
    comment_limit: float = 1.0

    def __post_init__(self) -> None:
        for kind in ("identifier", "string", "comment"):
            if not 0 <= (limit := getattr(self, f"{kind}_limit")) <= 1:
                raise InputError(f"the {kind} limit is a share from 0 to 1, not {limit}")


@dataclass(frozen=True, kw_only=True)
class CodecSettings:
    """The options of `Codec.train` that also steer encoding."""

    style: str = "separators"
    case: bool = True
    camel: bool = True
    snake: bool = True
    digits: bool = True
    numbers: bool = True
    same_case: str = "frequency"
    bpe: bool = True
    min_freq: int = 0
    non_english: NonEnglish = NonEnglish()

    def __post_init__(self) -> None:
        check_choice("style", self.style, STYLES)
        check_choice("same-case method", self.same_case, SAME_CASE_METHODS)
        check_count("min-freq", self.min_freq)
        if not isinstance(self.non_english, NonEnglish):
            raise InputError(f"non_english takes a diglot.NonEnglish, not {self.non_english!r}")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "CodecSettings":
        return cls(**{**stored, "non_english": NonEnglish(**stored["non_english"])})

    @property
    def lossy_steps(self) -> tuple[str, ...]:
        taken = {
            "non-English files": self.non_english.files,
            "non-English blocks": self.non_english.blocks,
            "non-English words": self.non_english.words,
            "min-freq": self.min_freq > 0,
        }
        return tuple(step for step, on in taken.items() if on)


def check_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or value < 0:
        raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")
