"""`extract_terms`, and the order of its steps."""

from collections import Counter

from diglot.align.aligner import Aligner, model_of
from diglot.align.alignment import alignments_of
from diglot.align.bitext import read_bitext
from diglot.align.links.arrays import join_links
from diglot.align.model import Decoding, Training
from diglot.align.options import LEAST_TERM_COUNT
from diglot.core.errors import InputError
from diglot.core.progress import counted, log, quietly
from diglot.core.runtime.workplace import Workplace
from diglot.corpus.pairs import Languages, Pair
from diglot.corpus.reading import Corpus, Pairs, listed
from diglot.memory.model import TranslationModel
from diglot.memory.terms.ranking import Ranking, Term
from diglot.memory.terms.uses import Survey
from diglot.memory.terms.word_kinds import languages_of
from diglot.text.languages import written_language
from diglot.text.word_rules import CURRENT


def extract_terms(
    pairs: Pairs,
    model: TranslationModel | Aligner | None = None,
    *,
    min_count: int = LEAST_TERM_COUNT,
    threads: int | None = None,
) -> list[Term]:
    """The terms of a memory of raw text, the best first. docs/terms.md gives the rules.

    model: aligns the words. Without one, it is learned from the pairs.
    min_count: the fewest uses of a term with its translation. Copies of a pair count once.
    """
    if min_count < 1:
        raise InputError(f"the least count must be 1 or more, not {min_count}")
    saved = None if model is None else model_of(model)
    every = listed(pairs)
    tags = _languages(every)
    distinct = list({(pair.source, pair.target): pair for pair in every}.values())
    rules = saved.rules if saved else CURRENT
    bitext = read_bitext(distinct, Workplace(threads), tokenize=True, rules=rules, keep_text=True)
    if not bitext.tokens:
        name = pairs if isinstance(pairs, Corpus) else "the corpus"
        raise InputError(f"{name}: no translated pairs to find terms in")
    with quietly():
        aligning = saved or Training().run(bitext)
    # These links are looser than the default ones, and so show all that a compound translates.
    has_both = aligning.direction == "both" and aligning.method != "merge"
    wanted = Decoding(symmetrize="grow-diag-final-and" if has_both else None)
    decoded = list(aligning.decode(bitext, wanted))
    sides = bitext.sides[0].whole(), bitext.sides[1].whole()
    survey = Survey(
        languages_of(sides, join_links([one.links for one in decoded]), rules), min_count
    )
    survey.add(alignments_of(bitext, decoded))
    terms = list(Ranking(survey, tags, min_count).terms())
    log.info(f"Found {counted(len(terms), 'term')} in {bitext.summary()}.")
    return terms


def _languages(pairs: list[Pair]) -> Languages:
    sources, targets = (
        Counter(filter(None, (getattr(pair, name) for pair in pairs)))
        for name in ("source_lang", "target_lang")
    )
    for side, tags in (("source", sources), ("target", targets)):
        if len(set(map(written_language, tags))) > 1:
            found = f"the corpus has several {side} languages ({', '.join(sorted(tags))})"
            raise InputError(f"{found}; name the files of one, or choose it with --{side}-lang")
    return Languages(
        *(max(tags, key=tags.__getitem__, default=None) for tags in (sources, targets))
    )
