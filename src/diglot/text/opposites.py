"""English words that exclude each other. The list is model-written."""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from diglot.core.arrays import Array, Bools
from diglot.core.columns import Column, column_of
from diglot.core.hashes import MIX, occurrences, text_hashes

_GROUPS = """above/below absolute/relative accept/reject accept/refuse accept/decline active/passive
add/remove add/delete add/subtract after/before agree/refuse all/none allow/deny allow/forbid
allow/block allow/prevent always/never always/sometimes ancestor/descendant and/or
append/prepend approve/reject arrive/depart ascend/descend attach/detach automatic/manual
back/forward back/front background/foreground backward/forward bad/good begin/end best/worst
better/worse big/small bigger/smaller black/white bottom/top bright/dark buy/sell cheap/expensive
child/parent clean/dirty clear/set client/server close/open cold/hot collapse/expand column/row
column/line commit/rollback complex/simple copy/paste correct/wrong create/delete
create/destroy create/drop
create/remove credit/debit dark/light day/night decode/encode decrease/increase
decrement/increment decrypt/encrypt demote/promote deposit/withdraw destination/source
different/same difficult/easy disable/enable down/up download/upload dynamic/static
earlier/later early/late east/west empty/full end/start enter/exit enter/leave even/odd
exclude/include exclusive/inclusive expand/shrink explicit/implicit export/import
external/internal fail/pass fail/succeed failure/success false/true far/near fast/slow
faster/slower female/male few/many fewer/more final/initial finish/start first/last follow/precede
footer/header forget/remember free/paid future/past get/set global/local grant/revoke
greater/less greater/smaller grow/shrink hard/soft head/tail heavy/light height/width hidden/shown
hidden/visible hide/show hide/display high/low higher/lower highest/lowest horizontal/vertical
in/out inbound/outbound incoming/outgoing increase/reduce inner/outer input/output insert/delete
insert/remove inside/outside join/leave join/split landscape/portrait large/small larger/smaller
largest/smallest leading/trailing least/most left/right less/more load/save local/remote
login/logout logical/physical long/short longer/shorter longest/shortest lose/win loss/profit
lower/upper lower/raise lowercase/uppercase major/minor mandatory/optional max/min maximal/minimal
maximize/minimize maximise/minimise maximum/minimum merge/split minus/plus multiple/single
narrow/wide negative/positive new/old newer/older newest/oldest next/previous no/yes north/south
off/on offline/online optional/required over/under pause/resume permanent/temporary poor/rich
prefix/suffix primary/secondary private/public pull/push pop/push read/write reading/writing
readable/writable receive/send received/sent recipient/sender redo/undo request/response
resume/suspend right/wrong source/target start/stop strong/weak subscript/superscript thick/thin
today/tomorrow/yesterday millisecond/second/minute/hour/day/week/month/year
hourly/daily/weekly/monthly/yearly bit/byte red/green/blue/yellow
monday/tuesday/wednesday/thursday/friday/saturday/sunday"""
_ENDING = r"^(.{3,}?)(?:ed|ing|ly|es|s|e)?$"
_DOUBLED = r"(?:(p)p|(t)t|(g)g|(n)n|(s)s|(l)l)$"
_PREFIX = r"^(?:un|dis|de|in|im|ir|il|non-?)(.{3,})$"


class Senses(NamedTuple):
    """Hashes of some words."""

    stems: Array
    negated: Array  # of what a prefix negates, or the same again

    def at(self, rows: Array) -> "Senses":
        return Senses(self.stems[rows], self.negated[rows])

    @property
    def is_listed(self) -> Bools:
        return np.asarray(
            (occurrences(self.stems, _listed()[0]) > 0) | (self.stems != self.negated)
        )

    def oppose(self, others: "Senses") -> Bools:
        is_listed = occurrences(self.stems * MIX + others.stems, _listed()[1]) > 0
        return np.asarray(is_listed | self.negate(others))

    def negate(self, others: "Senses") -> Bools:
        """Where one word is the other with a prefix."""
        by_prefix = (self.negated == others.stems) | (self.stems == others.negated)
        return np.asarray(by_prefix & (self.stems != others.stems))


def senses_of(folded_words: Column) -> Senses:
    stems = pc.replace_substring_regex(folded_words, _ENDING, r"\1")
    stems = pc.replace_substring_regex(stems, _DOUBLED, r"\1\2\3\4\5\6")
    return Senses(
        text_hashes(stems), text_hashes(pc.replace_substring_regex(stems, _PREFIX, r"\1"))
    )


@cache
def _listed() -> tuple[Array, Array]:
    """The stems, and the couples of them, sorted."""
    couples = [both for group in _GROUPS.split() for both in permutations(group.split("/"), 2)]
    ours, theirs = (senses_of(column_of(words)).stems for words in zip(*couples, strict=True))
    return np.sort(ours), np.sort(ours * MIX + theirs)
