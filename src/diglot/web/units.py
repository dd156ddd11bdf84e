"""A unit as the editor gets it and sends it back, in Translate, in a file and in a review."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field

from diglot.audit import edits
from diglot.audit.reasons import KINDS
from diglot.audit.terms.glossary import Glossary
from diglot.corpus.messages import messages_of, plural_source
from diglot.corpus.pairs import Pair
from diglot.text import codes
from diglot.text.messages.message import Message, PartKind, Span
from diglot.web.answers import Reason, _Answer
from diglot.web.queries import _Query

_LONGEST_LABEL = 14


class Code(_Query):
    offset: int
    """How many characters of the text come before it."""
    kind: codes.CodeKind
    id: int
    native: str = ""
    label: str = ""
    """A short name, unique in its form. It is not read from a request."""


class Target(_Query):
    text: str
    codes: tuple[Code, ...] = ()
    """In order. Each is one of its form's `items`."""

    def read(self) -> edits.Target:
        own = (codes.Code(one.offset, one.kind, one.id, one.native) for one in self.codes)
        return edits.Target(self.text, tuple(own))


class TargetsQuery(_Query):
    targets: Annotated[list[Target], Field(min_length=1)]
    """One for each form."""


class Text(_Answer):
    text: str
    codes: list[Code]
    parts: list[Span]
    """Its placeholders, tags and other syntax."""


class Item(_Answer):
    """Something to place in a target: an inline code, or a placeholder or tag to write out."""

    label: str
    kind: PartKind
    code: Code | None
    in_source: bool
    fixed: bool
    """It holds nothing to translate."""


class TermUse(_Answer):
    term: str
    span: Span
    allowed: list[str]
    forbidden: list[str]


class Plural(_Answer):
    name: str
    numbers: list[int]
    """The first ten that choose this form."""
    is_surplus: bool
    """Its catalog declares fewer forms, so it may be left blank."""


class Form(_Answer):
    """A plural form, a segment, or a unit's only pair."""

    source: Text
    target: Text
    plural: Plural | None
    max_length: int | None
    items: list[Item]
    terms: list[TermUse]


class Problem(Reason):
    form: int
    level: edits.Level
    """An error is never saved, and a warning only if it is to be saved anyway."""
    label: str


class Checked(_Answer):
    forms: list[Form]
    problems: list[Problem]


def read_targets(targets: Iterable[Target]) -> list[edits.Target]:
    return [target.read() for target in targets]


def checked(
    originals: Sequence[Pair],
    pairs: Sequence[Pair],
    problems: Iterable[edits.Problem],
    glossary: Glossary | None,
) -> Checked:
    """The `originals` are the forms as their file has them, and so have all codes."""
    return Checked(
        forms=[form_of(*both, glossary) for both in zip(originals, pairs, strict=True)],
        problems=[
            Problem(form=form, level=level, label=KINDS[reason.kind], **_fields(reason))
            for form, level, reason in problems
        ],
    )


def form_of(original: Pair, pair: Pair, glossary: Glossary | None = None) -> Form:
    labels, (source, target) = _labels(original), messages_of(pair)
    model = plural_source(pair, source) if pair.form else source
    items = [
        Item(
            label=labels[part.code._replace(offset=0)] if part.code else model.markup(part),
            kind=part.kind,
            code=_code(part.code, labels) if part.code else None,
            in_source=True,
            fixed=not part.attributes,
        )
        for part in model.parts
        if part.kind in ("open", "close", "alone", "placeholder")
    ]
    listed = {item.label for item in items if item.code}
    in_source = {code._replace(offset=0) for code in pair.source_codes}
    items += [
        Item(
            label=label,
            kind=code.kind,
            code=_code(code, labels),
            in_source=code in in_source,
            fixed=True,
        )
        for code, label in labels.items()
        if label not in listed
    ]
    form = pair.form
    name = form.name_of(form.position) if form else ""
    return Form(
        source=_text(source, pair.source_codes, labels),
        target=_text(target, pair.target_codes, labels),
        plural=Plural(name=name, numbers=[*form.numbers], is_surplus=form.is_surplus)
        if form
        else None,
        max_length=pair.max_length,
        items=items,
        terms=[*map(TermUse.model_validate, glossary.terms_in(pair) if glossary else ())],
    )


def target_of(original: Pair, target: edits.Target) -> Target:
    labels = _labels(original)
    return Target(text=target.text, codes=tuple(_code(code, labels) for code in target.codes))


def _fields(reason: object) -> dict[str, Any]:
    return dict(Reason.model_validate(reason))


def _text(message: Message, own: codes.Codes, labels: dict[codes.Code, str]) -> Text:
    parts = [(part.start, part.end) for part in message.parts if not part.code]
    return Text(text=message.text, codes=[_code(code, labels) for code in own], parts=parts)


def _code(code: codes.Code, labels: dict[codes.Code, str]) -> Code:
    return Code(**code._asdict(), label=labels[code._replace(offset=0)])


def _labels(pair: Pair) -> dict[codes.Code, str]:
    """Their native markup if all of it is short and tells them apart, or else their numbers."""
    known = edits.known_codes(pair)
    natives = {codes.shown(code) for code in known}
    if len(natives) == len(known) and all(
        len(native) <= _LONGEST_LABEL and native.isprintable() for native in natives
    ):
        return {code: codes.shown(code) for code in known}
    labels, seen = {}, Counter[str]()
    for code in known:
        label = codes.shown(code._replace(native=""))
        labels[code] = label + "′" * seen[label]
        seen[label] += 1
    return labels
