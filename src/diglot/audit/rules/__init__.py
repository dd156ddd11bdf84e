"""The checks that need no model. Each looks at one parsed pair, and gives a reason or None."""

from collections.abc import Sequence
from itertools import groupby

from diglot.audit.reasons import Doubts
from diglot.audit.rules import (
    arguments,
    branches,
    codes,
    layout,
    numbers,
    plurals,
    tags,
    verbatim,
    words,
)
from diglot.audit.rules.customs import Customs, custom_doubts
from diglot.audit.rules.rule import ParsedPair, Rule
from diglot.corpus.messages import messages_of, repeats_next_pair
from diglot.corpus.pairs import Pair

RULES: list[Rule] = [
    arguments.check_arguments,
    arguments.check_syntax,
    tags.check_tags,
    codes.check_codes,
    numbers.check_numbers,
    words.check_words,
    verbatim.check_addresses,
    verbatim.check_options,
    layout.check_line_breaks,
    layout.check_length,
    layout.check_quoting,
    branches.check_branches,
    plurals.check_forms_present,
    plurals.check_form_translated,
]


def rule_doubts(pairs: Sequence[Pair], customs: Customs | None = None) -> Doubts:
    """Without a model's `customs`, those of the pairs themselves count."""

    def unit_of(index: int) -> object:
        pair = pairs[index]
        return (pair.file, pair.unit or pair.line, pair.form.plural) if pair.form else index

    for _, indices in groupby(range(len(pairs)), unit_of):
        filled = [n for n in indices if pairs[n].source.strip() and pairs[n].target.strip()]
        forms = [pairs[index] for index in filled]
        for index, pair in zip(filled, forms, strict=True):
            if len(forms) > 1 and repeats_next_pair(pair):
                continue
            parsed = ParsedPair(pair, *messages_of(pair), forms)
            for rule in RULES:
                if reason := rule(parsed):
                    yield index, reason
    yield from plurals.surplus_doubts(pairs)
    yield from custom_doubts(pairs, customs)
