"""Suggestions from a language model alone, for raw text."""

from collections.abc import Iterator

from diglot.lm.model import LanguageModel
from diglot.memory.completion.spacing import Spacing
from diglot.memory.results import Suggestion, Suggestions, is_confident
from diglot.text.scripts import UNSPACED
from diglot.text.word_rules import CURRENT

_COMMONEST = 200  # words that show the script
_NEVER_APART = frozenset(".,)]…、。")  # French may want the space that was typed before "?"


class SourcelessCompleter:
    """A language model keeps no spaces, so without a memory's `spacing` marks do as is usual."""

    def __init__(self, model: LanguageModel, spacing: Spacing | None = None) -> None:
        self._model = model
        common = [word for word, _ in model.predict(["<unk>"], k=_COMMONEST)]
        spaced = 2 * sum(bool(UNSPACED.match(word)) for word in common) < len(common)
        self.spacing = spacing or Spacing(CURRENT, spaced=spaced)

    def suggest(self, typed: str, k: int, *, accepted: bool = False) -> Suggestions:
        model, spacing = self._model, self.spacing.of_source("")
        words = list(self._words(typed))
        last = words[-1] if words and typed.endswith(words[-1]) else ""
        is_unspaced = bool(UNSPACED.match(last[-1:]))
        is_whole = not last or accepted or not any(map(str.isalnum, last)) or last[-1] in "'’"
        found, chance = [], 1.0
        if last and (is_unspaced or not is_whole):
            start = len(typed) - len(last)
            begun = model.predict(words[:-1], last, k + is_unspaced)
            begun = [one for one in begun if not (is_unspaced and one.word == last)]
            found = [Suggestion(word, probability, start, word, ()) for word, probability in begun]
            chance = model.probability(last, words[:-1]) if is_unspaced else 0.0
        mass = chance + sum(one.score for one in found)
        for word, probability in model.predict(words, k=k) if chance else ():
            head = typed.rstrip(" ") if word in _NEVER_APART else typed
            text = spacing.gap(head, word, last or None) + word
            found.append(Suggestion(word, chance * probability, len(head), text, ()))
        found = sorted(found, key=lambda one: -one.score)[:k]
        ending = chance and chance * model.probability("</s>", words)
        confident = bool(found) and is_confident(found[0].score, ending, mass)
        return Suggestions(found, None, confident, spacing.gaps(typed) if accepted else None)

    def _words(self, typed: str) -> Iterator[str]:
        """A model of text that was split beforehand knows "exist" and ".", but not "exist."."""
        for chunk in self._model.split(typed):
            pieces = [chunk] if chunk in self._model else CURRENT.split(chunk)
            is_split = any(piece in self._model for piece in pieces)
            is_begun = len(pieces) > 1 and typed.endswith(chunk) and self._model.predict((), chunk)
            yield from pieces if is_split and not is_begun else [chunk]
