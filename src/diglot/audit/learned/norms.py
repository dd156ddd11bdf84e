"""What a memory's pairs are like, and how some pairs look beside that.

Nothing else ties one pair's risk to other pairs. With a model, the norms are those of its own text.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from diglot.audit.learned.company import Company
from diglot.audit.learned.features import pair_features, typical_of
from diglot.audit.learned.fluency import Usage
from diglot.audit.learned.languages import Tongues, expected_languages
from diglot.audit.learned.matching import Matching
from diglot.audit.learned.negating import Negating
from diglot.audit.learned.negation import Negations
from diglot.audit.learned.opposites import Couples
from diglot.audit.learned.sides import Sides
from diglot.core.runtime.threads import thread_count
from diglot.corpus.pairs import Languages

# What the networks for single words are told of the whole pair, and of the memory.
_SETTING = (
    *("memory's size", "memory's support", "ratio of letters in words"),
    *(f"{side} {name}" for side in Languages._fields for name in ("length", "match")),
)


class Norms:
    def __init__(self, sides: Sides, declared: Languages, threads: int | None) -> None:
        self.languages = expected_languages(sides, declared)
        self.codes = [one.language for one in self.languages]
        self.matching = list(map(Matching, sides))
        with ThreadPoolExecutor(thread_count(threads)) as pool:
            negating = pool.submit(Negating, sides, self.codes)
            usage, company = pool.map(Usage, sides), pool.map(Company, sides)
            self.typical = pool.submit(typical_of, sides).result()
            self.negating, self.usage, self.company = negating.result(), list(usage), list(company)


class Observed:
    """Some pairs, with all that the networks are told of them."""

    def __init__(self, sides: Sides, norms: Norms, threads: int | None) -> None:
        self.sides = sides
        with ThreadPoolExecutor(thread_count(threads)) as pool:
            fluency = pool.map(Usage.fluency, norms.usage, sides)
            lacks = list(pool.map(Matching.lacks, norms.matching, sides))
            self.fluency = list(fluency)
            features = pool.submit(pair_features, sides, self.fluency, lacks, norms.typical)
            couples = pool.submit(Couples, sides, norms.company, lacks, norms.codes)
            negations = pool.submit(Negations, sides, norms.negating, lacks)
            tongues = pool.submit(Tongues, sides, norms.languages, self.fluency)
            self.couples, self.negations = couples.result(), negations.result()
            self.tongues = tongues.result()
            self.features = features.result() | self.tongues.features
        for name in _SETTING:
            self.negations.features[name] = self.features[name]
            self.couples.features[name] = self.features[name][self.couples.owners]
        # English often says "failed" or "invalid" where others have a negator.
        is_english = np.full(len(sides[0].lengths), norms.codes[1] == "en")
        self.negations.features["English is the target"] = is_english
