"""One open file: its units as they stand, changes to them, and the file with those changes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Literal, TypeAlias, get_args

from diglot.audit.edits import Problem, Target, UnitForms, check_revision
from diglot.audit.rules.customs import customs_of
from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.core.progress import counted, log
from diglot.corpus.pairs import Pair, State
from diglot.corpus.rewriting import edit_of, rewrite
from diglot.corpus.trials import FileEntry, file_entries
from diglot.corpus.units import Edit, Entry, Unit
from diglot.memory.model import TranslationModel
from diglot.text.folding import lowered, unmarked
from diglot.translate.awaited import awaited, worded
from diglot.translate.jobs.uploads import Upload, without_folder
from diglot.translate.jobs.work import Change, Work
from diglot.translate.pretranslation import entry_proposals
from diglot.translate.proposals import LEAST_SIMILARITY, Proposal, propose

MAX_UNITS = 100_000

# "open" is untranslated or fuzzy, and "translated" takes in the approved.
Filter: TypeAlias = Literal[
    "all", "open", "untranslated", "fuzzy", "translated", "draft", "failing"
]
Targets: TypeAlias = Sequence[Target | str]


@dataclass(frozen=True, slots=True)
class JobUnit:
    """A unit of an open file. `number` counts from 1.

    pairs: one for each plural form or segment, as the download will have it.
    draft: what was typed since, which the download will not have.
    origin: where its draft or, without one, its translation was proposed from.
    problems: what the rules say of `pairs`.
    revision: it rises with each change.
    """

    number: int
    pairs: tuple[Pair, ...]
    state: State
    problems: tuple[Problem, ...]
    draft: tuple[Target, ...] | None = None
    origin: str | None = None
    revision: int = 0

    @property
    def filters(self) -> list[Filter]:
        """Those that it passes."""
        passed: list[Filter] = ["all", "translated" if self.state == "approved" else self.state]
        passed += ["open"] if self.state in ("untranslated", "fuzzy") else []
        passed += ["draft"] if self.draft else []
        passed += ["failing"] if any(one.level != "note" for one in self.problems) else []
        return passed


class Job:
    """An open file, from `Jobs`. Each change is on disk when its method returns.

    A change that is given a `revision` is refused if the unit has another by now.
    One thread at a time may use it.
    """

    def __init__(self, upload: Upload, model: TranslationModel, glossary: Glossary | None) -> None:
        self.id, self.name = upload.id, upload.name
        self.glossary, self._upload, self._model = glossary, upload, model
        self._work = Work(upload.folder)
        self._forms: dict[int, UnitForms] = {}  # by the entry's place in the file
        self.skipped: Counter[str] = Counter()  # what is not for translation, by reason
        with without_folder(upload):
            self._corpus = upload.corpus()
            for place, filed in enumerate(file_entries(self._corpus)):
                self._take(place, filed)
        self.skipped.update(self._corpus.skipped)
        if not self._forms:
            raise InputError(f"{upload.source}: it has nothing to translate")
        self._ordered = list(self._forms.values())
        first = self._ordered[0]
        self.source_lang, self.target_lang = first.pairs[0].source_lang, first.pairs[0].target_lang
        self.has_states = first.filed.filling.has_states(first.filed.entry)
        self._customs = customs_of(pair for forms in self._ordered for pair in forms.pairs)
        self._originals = [self._standing(n, one.pairs) for n, one in enumerate(self._ordered, 1)]
        self._start_again()

    def summary(self) -> str:
        """What the download holds."""
        counts = self.counts()
        told = f"{counts['translated']:,} of {counted(counts['all'], 'unit')} translated"
        told += f", {counts['fuzzy']:,} to review" * bool(counts["fuzzy"])
        drafts = f" Not in the file: {counted(counts['draft'], 'draft')}."
        return f"{told}.{drafts * bool(counts['draft'])}"

    def counts(self) -> dict[Filter, int]:
        """How many units pass each filter."""
        self._catch_up()
        return {name: self._counts[name] for name in get_args(Filter)}

    def unit(self, number: int) -> JobUnit:
        self._catch_up()
        if not 1 <= number <= len(self._units):
            raise InputError(f"there is no unit {number}; the file has {len(self._units):,}")
        return self._units[number - 1]

    def units(self, filter: Filter = "all", search: str = "") -> list[JobUnit]:
        """`search` is looked for, in any case, in texts, drafts, keys, contexts and notes."""
        check_choice("filter", filter, get_args(Filter))
        self._catch_up()
        units = self._units if filter == "all" else [u for u in self._units if filter in u.filters]
        wanted = lowered(unmarked(search.strip()))
        return [unit for unit in units if not wanted or wanted in self._searched(unit)]

    def forms(self, number: int) -> UnitForms:
        """As the file had them when it was opened."""
        return self._ordered[self.unit(number).number - 1]

    def check(self, number: int, targets: Targets) -> list[Problem]:
        """What the rules and the glossary say of these targets, one for each form."""
        forms = self.forms(number)
        return forms.problems(forms.edited(targets), self.glossary, self._customs)

    def proposals(self, number: int) -> list[Proposal | None]:
        """What the memory makes of each form, with a near match repaired."""
        return propose(self._model, self.forms(number).pairs)

    def keep_draft(
        self, number: int, targets: Targets | None, *, revision: int | None = None
    ) -> JobUnit:
        """Keep unfinished work, whatever its faults, or drop it with None."""
        unit = self.unit(number)
        check_revision(revision, unit.revision)
        pairs = unit.pairs if targets is None else tuple(self.forms(number).edited(targets))
        draft = None if _targets(pairs) == _targets(unit.pairs) else _targets(pairs)
        if draft != unit.draft:
            self._work.record([Change(number, pairs[0].source, draft)])
        return self.unit(number)

    def save(
        self,
        number: int,
        targets: Targets,
        *,
        fuzzy: bool = False,
        anyway: bool = False,
        revision: int | None = None,
    ) -> JobUnit:
        """Put a translation of each form into the file, or take them out with blank ones.

        What would fail `msgfmt -c`, or the file cannot hold, is refused. So is what another rule
        flags, unless it is to be saved `anyway` or as `fuzzy`.
        """
        unit, forms = self.unit(number), self.forms(number)
        check_revision(revision, unit.revision)
        pairs = forms.edited(targets)
        state: State = "fuzzy" if fuzzy else "translated"
        blank = [form for form, pair in enumerate(pairs) if not pair.target.strip()]
        if len(blank) == len(pairs):
            pairs, state = forms.edited([Target("")] * len(pairs)), "untranslated"
        else:
            forms.refuse_blank(blank)
        if state == "fuzzy" and not self.has_states:
            raise InputError("this file has no place to mark a translation for review")
        if state == "translated" and unit.state == "approved" and tuple(pairs) == unit.pairs:
            state = "approved"
        refused = ("error",) if anyway or fuzzy else ("error", "warning")
        forms.refuse(one for one in self.check(number, _targets(pairs)) if one.level in refused)
        forms.check_fit(self._in_state(pairs, state))
        self._work.record([Change(number, pairs[0].source, _targets(pairs), state)])
        return self.unit(number)

    def pretranslate(self) -> dict[Filter, int]:
        """Fill the units that are wholly empty, as `diglot translate` does, and count them.

        In a file that cannot mark them as fuzzy, all but exact matches become drafts.
        """
        changes = list(self._proposed())
        self._work.record(changes)
        states = Counter(change.state for change in changes)
        return {"translated": states["translated"], "fuzzy": states["fuzzy"], "draft": states[None]}

    def write(self, path: PathLike) -> None:
        """The file with all that is saved. Every other byte is as it was."""
        self._catch_up()
        places, numbers = count(), dict(zip(self._forms, count()))

        def decide(entry: Entry) -> Edit:
            if (index := numbers.get(next(places))) is None or not self._units[index].revision:
                return Edit()
            return edit_of(entry, self._ordered[index].by_position(self._units[index].pairs))

        with without_folder(self._upload):
            rewrite(self._corpus, decide, [path], lambda: None)

    def _take(self, place: int, filed: FileEntry) -> None:
        entry = filed.entry
        if not (own := set(worded(entry)) & set(entry.taken)):
            return
        if all(filed.filling.is_locked(entry, position) for position in own):
            self.skipped["locked"] += len(own)
        elif len(self._forms) < MAX_UNITS:
            self._forms[place] = UnitForms(filed)
        else:
            raise InputError(f"{self._upload.source}: more units than the limit of {MAX_UNITS:,}")

    def _proposed(self) -> Iterator[Change]:
        """For the units that nobody has worked on. What is filled only in part is a draft."""
        for unit in self.units("untranslated"):
            forms = self._ordered[unit.number - 1]
            entry, filling = forms.filed.entry, forms.filed.filling
            if unit.draft or not awaited(entry, filling):
                continue
            holds = partial(filling.holds, forms.filed.files[-1])
            found = entry_proposals(self._model, LEAST_SIMILARITY, entry, filling, holds)
            if not found:
                continue
            pairs = [
                found[own[-1]].pair if own[-1] in found else pair
                for own, pair in zip(forms.positions, unit.pairs, strict=True)
            ]
            weakest = min(found.values(), key=lambda one: (one.is_sure, one.similarity))
            state: State | None = "translated" if weakest.is_sure else "fuzzy"
            if (
                (state == "fuzzy" and not self.has_states)
                or not all(pair.target.strip() for pair in pairs)
                or any(problem.level == "error" for problem in forms.problems(pairs))
            ):
                state = None
            source, note = unit.pairs[0].source, weakest.provenance.note
            yield Change(unit.number, source, _targets(pairs), state, note)

    def _standing(self, number: int, pairs: Sequence[Pair]) -> JobUnit:
        problems = self._ordered[number - 1].problems(pairs, self.glossary, self._customs)
        return JobUnit(number, tuple(pairs), Unit(None, tuple(pairs)).state, tuple(problems))

    def _in_state(self, pairs: Sequence[Pair], state: State) -> list[Pair]:
        """A table with no column of states has None for each pair, and keeps that."""
        return [replace(p, state=state) if p.state or self.has_states else p for p in pairs]

    def _start_again(self) -> None:
        self._units = list(self._originals)
        self._counts = Counter(name for unit in self._units for name in unit.filters)
        self._texts: dict[int, str] = {}

    def _catch_up(self) -> None:
        is_anew, entries = self._work.news()
        if is_anew:
            self._start_again()
        for line, changes in entries:
            for change in changes:
                try:
                    self._apply(change, line)
                except InputError as error:
                    log.warning(f"{self.name}: skipped a change to unit {change.number}; {error}")

    def _apply(self, change: Change, line: int) -> None:
        index = change.number - 1
        if not 0 <= index < len(self._units) or self._units[index].pairs[0].source != change.source:
            raise InputError("the file has another source there")
        old = self._units[index]
        pairs = self._ordered[index].edited(change.targets or _targets(old.pairs))
        if change.state:
            new = self._standing(change.number, self._in_state(pairs, change.state))
        else:
            new = replace(old, draft=change.targets)
        self._units[index] = replace(new, origin=change.origin, revision=line)
        self._counts.subtract(old.filters)
        self._counts.update(new.filters)
        self._texts.pop(change.number, None)

    def _searched(self, unit: JobUnit) -> str:
        if unit.number not in self._texts:
            texts = [target.text for target in unit.draft or ()]
            for pair in unit.pairs:
                texts += pair.source, pair.target, pair.unit or "", pair.context or "", *pair.notes
            self._texts[unit.number] = lowered(unmarked("\n".join(texts)))
        return self._texts[unit.number]


def _targets(pairs: Sequence[Pair]) -> tuple[Target, ...]:
    return tuple(map(Target.of, pairs))
