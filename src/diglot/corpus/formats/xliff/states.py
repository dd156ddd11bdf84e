"""Where each version and each tool keeps a segment's state, and what it calls it."""

from typing import NamedTuple

from diglot.corpus.pairs import State
from diglot.corpus.xml.stream import Element


class StateAttribute(NamedTuple):
    """The first of a state's `values` is written. A value that is not listed asks for a review."""

    name: str
    values: dict[State, tuple[str | None, ...]]

    def read(self, element: Element) -> State | None:
        if (value := element.attributes.get(self.name)) is None:
            return None
        found = (state for state, values in self.values.items() if value in values)
        return next((state for state in found if state != "untranslated"), "fuzzy")

    def value(self, state: State) -> str | None:
        return self.values[state][0]


def _attribute(name: str, untranslated: str | None, *others: str) -> StateAttribute:
    fuzzy, translated, approved = (tuple(values.split()) for values in others)
    return StateAttribute(
        name,
        {
            "untranslated": (untranslated,),
            "fuzzy": fuzzy,
            "translated": translated,
            "approved": approved,
        },
    )


VERSION_1 = _attribute(
    "state", "needs-translation", "needs-review-translation", "translated", "final signed-off"
)
VERSION_2 = _attribute("state", "initial", "initial", "translated", "final reviewed")
_TRADOS = _attribute("conf", None, "Draft", "Translated", "ApprovedTranslation ApprovedSignOff")
_MEMOQ = _attribute(
    "mq:status",
    "NotStarted",
    "PartiallyEdited",
    "ManuallyConfirmed",
    "Proofread Reviewer1Confirmed",
)
_PHRASE = _attribute("m:confirmed", "0", "0", "1 2 3 4 5 6 7 8 9", "1")


def tool_state(unit: Element, segment_id: str | None) -> tuple[Element, StateAttribute] | None:
    """The element and the attribute in which a CAT tool keeps the state, if one does."""
    if definitions := unit.child("sdl:seg-defs"):
        wanted = (segment_id or "").replace("_x0020_", " ")  # the id of a segment that was split
        for segment in definitions.children("sdl:seg"):
            if segment.attributes.get("id") == wanted:
                return segment, _TRADOS
    return next(((unit, one) for one in (_MEMOQ, _PHRASE) if one.name in unit.attributes), None)
