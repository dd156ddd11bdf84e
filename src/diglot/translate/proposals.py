"""The translation that the memory proposes for one unit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from diglot.align.aligner import model_of
from diglot.corpus.pairs import Pair
from diglot.corpus.plurals import messages_in
from diglot.corpus.units import Provenance
from diglot.memory.matches import ALMOST
from diglot.memory.model import TranslationModel
from diglot.memory.results import MAX_CHARACTERS, check_share, percent
from diglot.text.folding import composed
from diglot.text.languages import regions_differ
from diglot.text.messages.message import Span
from diglot.translate.exact import code_layout, has_its_form, is_in_context, ranked_exact
from diglot.translate.fitting import breaks_rules, with_marks, with_translation

LEAST_SIMILARITY = 0.6
_EXACT_TRIES = 5


@dataclass(frozen=True, slots=True)
class Proposal:
    """`pair` has the new target, its codes, and the state "translated" or "fuzzy".

    `origin` is the memory's pair that it comes from, and `changed_spans` are what was repaired.
    `doubt` says why a match needs a review, where its `similarity` does not.
    """

    pair: Pair
    origin: Pair
    similarity: float
    changed_spans: tuple[Span, ...] = ()
    doubt: str = ""

    @property
    def is_sure(self) -> bool:
        """Whether it needs no review."""
        return self.pair.state == "translated"

    @property
    def in_context(self) -> bool:
        """Whether the memory has this very source with this context or key."""
        return self.similarity == 1 and is_in_context(self.pair, self.origin)

    @property
    def provenance(self) -> Provenance:
        """Where it comes from, as a file's note tells it."""
        parts = [f"{percent(self.similarity)}% match from {self.origin.place}"]
        parts += ["repaired"] * (self.pair.target != self.origin.target)
        return Provenance("; ".join(filter(None, [*parts, self.doubt])), self.origin)


class _Candidate(NamedTuple):
    text: str
    origin: Pair
    similarity: float
    changed_spans: tuple[Span, ...] = ()
    has_rivals: bool = False


def propose(
    model: TranslationModel,
    pairs: Sequence[Pair],
    *,
    min_similarity: float = LEAST_SIMILARITY,
    holds: Callable[[str], bool] = lambda _text: True,
) -> list[Proposal | None]:
    """A proposal or None for each pair of a unit, whatever targets they have now.

    None breaks a rule on placeholders, tags or length, or has a text that `holds` refuses.
    A plural gets all its forms or none, and they are all sure or all to be reviewed.
    """
    check_share("least similarity", min_similarity)
    proposals: list[Proposal | None] = [None] * len(pairs)
    for positions in messages_in(pairs):
        # A language with one form has a pair for each source, and the plural's counts.
        forms = {_form_number(pairs[at]): pairs[at] for at in positions}
        found = {}
        for number, pair in forms.items():
            if not (best := _best(model, pair, min_similarity, holds)):
                break
            found[number] = best
        else:
            is_sure = all(one.is_sure for one in found.values())
            for at in positions:
                one = found[_form_number(pairs[at])]
                state = one.pair.state if is_sure else "fuzzy"
                new = replace(one.pair, source=pairs[at].source, state=state)
                proposals[at] = replace(one, pair=new)
    return proposals


def _form_number(pair: Pair) -> int:
    return pair.form.position if pair.form else 0


def _best(
    model: TranslationModel, pair: Pair, least: float, holds: Callable[[str], bool]
) -> Proposal | None:
    for text, origin, similarity, spans, has_rivals in _candidates(model, pair, least):
        new = with_translation(pair, text, origin)
        doubt = _doubt(new, origin, has_rivals=has_rivals)
        if code_layout(pair.source_codes) != code_layout(origin.source_codes):
            similarity = min(similarity, ALMOST)
        if breaks_rules(new):
            if (mended := with_marks(new, model_of(model))) is new or breaks_rules(mended):
                continue
            new, doubt = mended, doubt or "tags or placeholders were put in"
        if similarity >= least and holds(new.target):
            new = replace(new, state="translated" if similarity == 1 and not doubt else "fuzzy")
            return Proposal(new, origin, similarity, spans if new.target == text else (), doubt)
    return None


def _candidates(model: TranslationModel, pair: Pair, least: float) -> Iterator[_Candidate]:
    stores = model._current().reader.stores
    for exact in islice(ranked_exact(stores, pair, pair.source), _EXACT_TRIES):
        yield _Candidate(exact.pair.target, exact.pair, 1.0, (), exact.has_rivals)
    if least > ALMOST or len(pair.source) > MAX_CHARACTERS:
        return
    for near in model._translations(pair.source, least):
        origin = near.match.pair
        if composed(origin.source) == composed(pair.source):
            continue
        if not has_its_form(pair, origin):
            source = origin.source
            if origin.form and pair.form:
                source = origin.form.singular if 1 in pair.form.numbers else origin.form.plural
            own = next(ranked_exact(stores, pair, source), None)
            if own and own.pair.target != origin.target:
                yield _Candidate(own.pair.target, own.pair, near.similarity)
                continue
            origin = own.pair if own else origin
        yield _Candidate(near.text, origin, near.similarity, near.changed_spans)


def _doubt(new: Pair, origin: Pair, *, has_rivals: bool) -> str:
    is_same = composed(new.source) == composed(origin.source)
    has_same_codes = code_layout(new.source_codes) == code_layout(origin.source_codes)
    has_same_codes &= len(new.target_codes) == len(origin.target_codes)
    is_other_region = regions_differ(new.target_lang or "", origin.target_lang or "")
    doubts = {
        "the memory lacks this plural form": not has_its_form(new, origin),
        "it awaits a review in the memory too": origin.state == "fuzzy",
        "its inline codes differ": is_same and not has_same_codes,
        "the memory has other translations": has_rivals,
        f"it is in {origin.target_lang}": is_other_region,
    }
    return next((doubt for doubt, applies in doubts.items() if applies), "")
