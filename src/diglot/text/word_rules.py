"""How a model splits and folds text. A stored model keeps the rules that it was made with."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pyarrow.compute as pc

from diglot.core.columns import Column, column_of
from diglot.text import folding, tokenizer
from diglot.text.tokenizer import Token, locate

SETTING = "word_rules"  # in a model's manifest; format 1 has none


class WordRules(NamedTuple):
    """A change to what any of these return needs a new `version`, with the old one kept."""

    version: int
    split: Callable[[str], list[str]]
    fold: Callable[[str], str]
    fold_column: Callable[[Column], Column]
    plain: Callable[[str], str]
    marked_forms: Callable[[str], list[str]]  # a folded word with an access key, if that differs

    def tokenize(self, text: str) -> list[Token]:
        return locate(self.split(text), text)

    def __reduce__(self) -> tuple[Any, ...]:
        return stored_rules, ({SETTING: self.version},)


def _fold_column(tokens: Column) -> Column:
    """Most words are plain ASCII, which Arrow lowers many times faster."""
    is_other = pc.invert(pc.ascii_is_alnum(tokens))
    others = column_of(list(map(folding.fold.__wrapped__, tokens.filter(is_other).to_pylist())))
    return pc.replace_with_mask(pc.ascii_lower(tokens), is_other, others)


CURRENT = WordRules(
    2, tokenizer.split_words, folding.fold, _fold_column, folding.plain, lambda _: []
)


def stored_rules(settings: Mapping[str, Any]) -> WordRules:
    if settings.get(SETTING, 1) == CURRENT.version:
        return CURRENT
    from diglot.text import format1 as old

    return WordRules(1, old.split_words, old.fold, old.fold_column, old.plain, old.marked_forms)
