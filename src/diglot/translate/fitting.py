"""A translation from the memory, given a unit's own codes and held to the rules."""

from dataclasses import replace

from diglot.align.encoder.similarity import Guidance
from diglot.align.model import AlignmentModel
from diglot.audit.options import THRESHOLD
from diglot.audit.rules import RULES
from diglot.audit.rules.rule import ParsedPair
from diglot.core.errors import InputError
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.messages import messages_of
from diglot.corpus.pairs import Pair
from diglot.tags.evidence import item_links
from diglot.tags.stretches import put_together, unfinished_stretches
from diglot.tags.transfer import tagged
from diglot.text.codes import Codes, moved_codes
from diglot.translate.exact import code_layout

_BREAKING = {"placeholders", "tags", "plural", "line-breaks", "length", "quoting"}


def with_translation(pair: Pair, text: str, held: Pair) -> Pair:
    """The pair with `text`, which was made from `held`, as its target.

    It has the pair's own edge spaces, and its own codes if those stand where `held` has any.
    """
    if (edges := _edges(pair.source)) != _edges(held.source):
        text = text.strip().join(edges)
    codes: Codes = ()
    theirs = moved_codes(held.source_codes, held.source, pair.source)
    if theirs and code_layout(theirs) == code_layout(pair.source_codes):
        own = {(old.id, old.kind): new for old, new in zip(theirs, pair.source_codes, strict=True)}
        codes = tuple(
            own[code.id, code.kind]._replace(offset=code.offset)
            for code in moved_codes(held.target_codes, held.target, text)
            if (code.id, code.kind) in own
        )
    form = pair.form and pair.form._replace(lacking=())
    return replace(pair, target=text, target_codes=codes, form=form)


def with_marks(pair: Pair, model: AlignmentModel) -> Pair:
    """With the tags, codes and placeholders that its target lacks, placed by the links."""
    try:
        stretches = unfinished_stretches(pair)
    except InputError:  # too long to align
        return pair
    if not stretches:
        return pair
    sides = [stretch.sides for stretch in stretches]
    links = item_links(sides, model, Guidance(None, method=model.method), Workplace(1))
    return put_together(pair, stretches, list(map(tagged, sides, links)))


def breaks_rules(pair: Pair) -> bool:
    """Whether a program, or the file's own tools, could fail on this target."""
    if not pair.target.strip() or (_are_nested(pair.source_codes) > _are_nested(pair.target_codes)):
        return True
    parsed = ParsedPair(pair, *messages_of(pair), [pair])
    reasons = filter(None, (rule(parsed) for rule in RULES))
    return any(reason.kind in _BREAKING and reason.risk > THRESHOLD for reason in reasons)


def _edges(text: str) -> tuple[str, str]:
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


def _are_nested(codes: Codes) -> bool:
    opened, closed = ({c.id for c in codes if c.kind == kind} for kind in ("open", "close"))
    stack = []
    for code in codes:
        if code.kind == "open" and code.id in closed:
            stack.append(code.id)
        elif code.kind == "close" and code.id in opened and not (stack and stack.pop() == code.id):
            return False
    return True
