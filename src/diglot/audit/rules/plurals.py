"""The forms of a plural: all are there, and all are translated."""

import re
from collections.abc import Sequence

from diglot.audit.reasons import Doubts, Reason
from diglot.audit.rules.rule import ParsedPair
from diglot.corpus.messages import messages_of, repeats_next_pair
from diglot.corpus.pairs import Pair
from diglot.text.messages.message import Message

_RISK = 0.8
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
_SURELY_A_COPY = 3  # words; Dutch has "%d week" beside "%d weken"


def check_forms_present(parsed: ParsedPair) -> Reason | None:
    """It is told once, with the first form that is there."""
    form = parsed.pair.form
    if not (form and form.lacking):
        return None
    if parsed.pair is not next(
        one for one in parsed.forms if not repeats_next_pair(one) or len(parsed.forms) == 1
    ):
        return None
    *others, last = map(form.name_of, form.lacking)
    numbers = f"{', '.join(others)} and {last}" if others else last
    verb = "forms {} are" if form.lacking[1:] else "form {} is"
    return Reason("plural", f"{verb.format(numbers)} empty or missing", _RISK)


def check_form_translated(parsed: ParsedPair) -> Reason | None:
    pair, form = parsed.pair, parsed.pair.form
    if not form or pair.target not in (form.singular, form.plural):
        return None
    words = _latin_words(parsed.target)
    translated = [one for one in parsed.forms if one.target not in (form.singular, form.plural)]
    is_other_script = any(not _latin_words(messages_of(one)[1]) for one in translated)
    if not (words and translated and (is_other_script or words >= _SURELY_A_COPY)):
        return None
    message = (
        f"form {form.name_of(form.position)} is still the source, though other forms are translated"
    )
    return Reason("untranslated", message, _RISK, (), ((0, len(pair.target)),))


def surplus_doubts(pairs: Sequence[Pair]) -> Doubts:
    """Once for each file, since most often it is the header that is wrong."""
    firsts: dict[str | None, int] = {}
    for index, pair in enumerate(pairs):
        if pair.form and pair.form.is_surplus and firsts.setdefault(pair.file, index) == index:
            message = f"remove form {pair.form.position}, or raise nplurals in the file's header"
            yield index, Reason("header", message, _RISK)


def _latin_words(message: Message) -> int:
    return sum(len(_LATIN_WORD.findall(message.text, *span)) for span in message.prose)
