"""What an audit is asked to do. `diglot.audit` tells what each option means."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, get_args

from diglot.audit.duplicates import Dedupe
from diglot.audit.silencing import Disabled
from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Pairs

if TYPE_CHECKING:
    from diglot.core.runtime.workplace import Memory, Scheduler
    from diglot.memory.model import TranslationModel
    from diglot.quality.model import QualityModel

THRESHOLD = 0.5
FALSE_ALARMS = 0.02

_NEED_A_MODEL = "model", "trusted", "quality", "prune", "encoder", "encoder_sample"


class Options(NamedTuple):
    model: "TranslationModel | None" = None
    glossary: Pairs | Glossary | None = None
    trusted: Pairs | None = None
    false_alarms: float | None = None
    threshold: float | None = None
    quality: "QualityModel | None" = None
    prune: float | None = None
    encoder: str | None = None
    encoder_sample: int | None = None
    threads: int | None = None
    memory: "Memory" = None
    temp_dir: PathLike | None = None
    scheduler: "Scheduler" = None
    rules_only: bool = False
    disable: Disabled = ()
    dedupe: Dedupe | None = None

    @property
    def rate(self) -> float | None:
        """Of false alarms, if trusted pairs are to set the threshold."""
        return None if self.trusted is None else self.false_alarms or FALSE_ALARMS

    @property
    def fixed_threshold(self) -> float:
        return THRESHOLD if self.threshold is None else self.threshold

    def terms(self, languages: Languages, pairs: Iterable[Pair]) -> Glossary | None:
        if (terms := self.glossary) is None:
            return None
        glossary = terms if isinstance(terms, Glossary) else Glossary(terms, languages)
        glossary.check_direction(pairs)
        return glossary

    def check(self) -> None:
        rate, threshold = self.false_alarms, self.threshold
        check_choice("value of --dedupe", self.dedupe or "exact", get_args(Dedupe))
        for name in _NEED_A_MODEL if self.rules_only else ():
            if getattr(self, name) is not None:
                raise InputError(f"--rules-only has no use for --{name.replace('_', '-')}")
        if self.trusted is not None and threshold is not None:
            raise InputError("trusted pairs set the threshold, so it cannot be given too")
        if rate is not None and self.trusted is None:
            raise InputError(
                "a false-alarm rate can be held only with trusted pairs; see --trusted"
            )
        if rate is not None and not 0 < rate < 1:
            raise InputError(
                f"the false-alarm rate must be between 0 and 1, as in 0.02, not {rate:g}"
            )
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be from 0 to 1, not {threshold:g}")
