"""The examples that the audit's network learns from: planted faults, and ParaCrawl's real ones."""

import random
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

import diglot
from benchmarks.audit import crawls, fluent_faults
from benchmarks.audit.faults import Planted, first_half, plant, words_of
from benchmarks.audit.fluent_faults import Fault, Texts, other_language, plant_fluent
from benchmarks.audit.real_memories import TUNING, memory
from benchmarks.harness import unpacked
from diglot.align.bitext import read_bitext
from diglot.align.model import Training
from diglot.audit.learned.background import Background
from diglot.audit.learned.knowledge import Knowledge, knowledge_of
from diglot.audit.learned.sides import Features
from diglot.audit.learned.training_text import training_text
from diglot.core.runtime.workplace import Workplace

# How many pairs make a memory, and how many such memories are made of each language.
SIZES = {20_000: 2, 3000: 3, 300: 5, 25: 12}
# Prose, with the language of its other side, and whether English comes second.
PROSE = {
    "align/hansards.txt": ("fr", False),
    "align/comtrans-de-en.txt": ("de", True),
}
FAULTY_SHARE = 0.07  # more than a memory has, so that there is enough to learn from
FLUENT_SHARE = 0.006  # of each fluent fault

_TURNED = {"foreign source": "foreign target", "lost negation": "added negation"}
_TURNED |= {new: old for old, new in _TURNED.items()}


class Table(NamedTuple):
    """What one network is told."""

    names: list[str]
    features: np.ndarray
    owners: np.ndarray  # the pair of each row


class Examples(NamedTuple):
    """Of one corpus. A label is a kind of planted fault, or one of ParaCrawl's."""

    domain: str
    language: str
    tables: dict[str, Table]  # by network
    labels: np.ndarray
    is_long: np.ndarray


def cut_short(target: str, rng: random.Random) -> str:
    return target[: max(round(len(target) * rng.uniform(0.3, 0.7)), 1)].rstrip()


def drop_words(target: str, rng: random.Random) -> str:
    words = words_of(target)
    size = max(round(len(words) * rng.uniform(0.3, 0.6)), 1)
    first = rng.randrange(len(words) - size + 1)
    return target[: words[first].start] + target[words[first + size - 1].end :].lstrip()


def mixed(foreign: Fault) -> Fault:
    def fault(source: str, target: str, rng: random.Random) -> Texts | None:
        theirs = (foreign(source, target, rng) or ("", ""))[1].split()
        if len(theirs) < 8:
            return None
        ours = target.split()
        halves = (ours, theirs)[:: rng.choice((1, -1))]
        return source, " ".join(halves[0][: len(halves[0]) // 2] + halves[1][len(halves[1]) // 2 :])

    return fault


def with_faults(pairs: list[Texts], language: str, seed: int, *, is_turned: bool) -> Planted:
    """`is_turned` makes English the target."""
    rng, is_small = random.Random(seed), len(pairs) < 1000
    related, stranger = (
        other_language(rng.choice(some))
        for some in (TUNING.get(language, ["sl"]), sorted(TUNING.keys() - {language}))
    )
    faults: dict[str, Fault] = {
        "lost negation": fluent_faults.lost_negation(language),
        "lost negation, in the source": fluent_faults.source_negated,
        "added negation": fluent_faults.source_affirmed,
        "opposite, in the source": fluent_faults.opposite_in_source,
        "foreign target": related,
        "foreign target, unrelated": stranger,
        "foreign target, in part": mixed(rng.choice((related, stranger))),
        "foreign source": lambda *pair: (new := stranger(*pair)) and (new[1], pair[1]),
        "swapped": lambda source, target, _: (target, source) if source != target else None,
    }
    if len(pairs) > 5000:
        faults["opposite"] = fluent_faults.opposite_in_target(pairs)
    count = max(round(FLUENT_SHARE * len(pairs) * (1 + is_small)), 1)
    if len(pairs) < 100:
        faults = dict(rng.sample(sorted(faults.items()), 2))
    planted = plant_fluent(fluent_faults.untouched(pairs), seed, faults, count)
    if is_turned:
        parted = (kind.partition(",") for kind in planted.kinds)
        kinds = [_TURNED.get(name, name) + "".join(rest) for name, *rest in parted]
        planted = Planted([pair[::-1] for pair in planted.pairs], kinds, planted.is_long)

    def add_text(target: str, rng: random.Random) -> str:
        return " ".join([target, rng.choice(pairs)[not is_turned]][:: rng.choice((1, 1, -1))])

    rows = [row for row, kind in enumerate(planted.kinds) if kind != "untouched"]
    rest = [
        pair for pair, kind in zip(planted.pairs, planted.kinds, strict=True) if kind == "untouched"
    ]
    edits = {
        "omitted": first_half,
        "omitted, short": cut_short,
        "omitted, gap": drop_words,
        "added": add_text,
    }
    more = plant(sorted(rest), seed, edits, FAULTY_SHARE * (1 + is_small), least_words=2)
    return Planted(
        *([*own, *(column[row] for row in rows)] for own, column in zip(more, planted, strict=True))
    )


def observed(
    texts: list[Texts], tags: tuple[str | None, str | None], known: list[Texts] | None
) -> dict[str, Table]:
    """`known` pairs make a model to audit with."""
    pairs = [diglot.Pair(*pair, source_lang=tags[0], target_lang=tags[1]) for pair in texts]
    place = Workplace()
    bitext = read_bitext(pairs, place, tokenize=True, keep_text=True)
    if known:
        model = diglot.TranslationModel.train(known)
        knowledge, copies = knowledge_of(model, place), model._training_copies(bitext.batches())
    else:
        text, copies = training_text(bitext)
        knowledge = Knowledge(Background(Training().run(text)))
    found = knowledge.observe(bitext, pairs, copies)
    rows = np.flatnonzero(found.sides[0].lengths)

    def table(features: Features, rows: np.ndarray | slice, owners: np.ndarray) -> Table:
        values = np.stack(list(features.values()), axis=1, dtype=np.float16, casting="unsafe")
        return Table(list(features), values[rows], owners)

    return {
        "pairs": table(found.features, rows, rows),
        "negations": table(found.negations.features, rows, rows),
        "couples": table(found.couples.features, slice(None), found.couples.owners),
    }


def planted_examples(
    domain: str, language: str, pairs: list[Texts], seed: int, known: list[Texts] | None = None
) -> Examples:
    """Every third is turned round, so that no side is always English. Half name no language."""
    way = -1 if seed % 3 == 0 else 1
    planted = with_faults(pairs, language, seed, is_turned=way < 0)
    tags = ("en", language)[::way] if seed % 2 else (None, None)
    tables = observed(planted.pairs, tags, known and [pair[::way] for pair in known])
    return Examples(domain, language, tables, np.array(planted.kinds), np.array(planted.is_long))


def misdeclared_examples(language: str, size: int, seed: int) -> Examples:
    """A whole file in another language than it declares."""
    pairs, rng = memory(language, size, seed), random.Random(seed)
    tag = rng.choice(sorted(TUNING.keys() - {language, *TUNING[language]}))
    is_long = np.array(fluent_faults.untouched(pairs).is_long)
    is_clear = is_long & np.array([source != target for source, target in pairs])
    labels = np.where(is_clear, "foreign target", "unclear")
    return Examples("misdeclared", language, observed(pairs, ("en", tag), None), labels, is_long)


def crawl_examples(language: str, size: int, seed: int, *, with_model: bool = False) -> Examples:
    pairs, labels = crawls.crawl(language)
    chosen = sorted(random.Random(seed).sample(range(len(pairs)), min(size, len(pairs))))
    known = memory(language) if with_model else None
    tables = observed([pairs[row] for row in chosen], (None, None), known)
    domain = (
        "crawl with a model" if with_model else "crawl" if size >= len(pairs) else "part of a crawl"
    )
    return Examples(domain, language, tables, labels[chosen], np.ones(len(chosen), bool))


def stretch(pairs: list[Texts], size: int, seed: int) -> list[Texts]:
    first = random.Random(seed).randrange(max(len(pairs) - size, 0) + 1)
    return pairs[first : first + size]


@cache
def read(name: str) -> list[Texts]:
    return [(pair.source, pair.target) for pair in diglot.read_corpus(unpacked(name))]


def recipes() -> Iterator[Callable[[int], Examples]]:
    """Each makes the examples of one corpus from a seed."""

    def of_memory(language: str, size: int, seed: int) -> Examples:
        # A stretch of a sorted memory has many near copies, as one program's catalog does.
        is_stretch = seed % 5 < 2 and size < 20_000
        pairs = (
            stretch(memory(language), size, seed) if is_stretch else memory(language, size, seed)
        )
        return planted_examples(f"memory of {size}", language, pairs, seed)

    def with_model(language: str, size: int, seed: int) -> Examples:
        known = memory(language, size, seed)
        new = sorted(set(memory(language, 5000, seed + 10_000)) - set(known))
        return planted_examples("new strings", language, new, seed, known)

    def of_prose(name: str, size: int, seed: int) -> Examples:
        language, is_turned = PROSE[name]
        pairs = [pair[:: -1 if is_turned else 1] for pair in stretch(read(name), size, seed)]
        return planted_examples("prose", language, pairs, seed)

    for number, language in enumerate(TUNING):
        for size, count in SIZES.items():
            yield from [partial(of_memory, language, size)] * count
        yield partial(with_model, language, (300, 3000, 15_000)[number % 3])
        yield from (partial(misdeclared_examples, language, size) for size in (6, 25, 200))
    for language in ("de", "ja"):
        whole = read(f"memory/en-{language}.tsv")
        yield from [partial(planted_examples, "large memory", language, whole)] * 2
    for name in PROSE:
        for size in (15_000, 3000, 1000, 200, 200, 30, 30) * 2:
            yield partial(of_prose, name, size)
    for language in crawls.LANGUAGES:
        yield from (partial(crawl_examples, language, size) for size in (10_000, 2500, 1000, 300))
        if language in TUNING:
            yield partial(crawl_examples, language, 10_000, with_model=True)
