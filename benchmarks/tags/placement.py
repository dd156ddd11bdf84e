"""Tag transfer on real pairs whose targets have had their tags taken out.

Usage: python -m benchmarks.tags.placement [dev|test]
"""

import random
import re
import sys
import time
import zlib
from collections import Counter, defaultdict
from typing import NamedTuple

import diglot
from benchmarks.harness import DATA, print_machine, print_table
from diglot.tags.items import is_mark, read_row
from diglot.text.messages.parser import parse_message

QUOTED = re.compile(r"%<(.+?)%>|(?<![A-Za-z0-9])[\"“„»「]([^\"“”„»«「」]+)[\"”“«」]")
TAGS, QUOTES, PLACEHOLDERS = "Tags", "Quotations", "Placeholders"
PHRASES, WORDS = "Tags around a phrase", "Word as placeholder"
MOST_CASES = 1000
GOLD = ".gold", ".dev.gold"
HEADER = ["Marks", "Pairs", "Same position", "Hard links", "diglot"]


class Case(NamedTuple):
    source: str
    plain: str
    gold: str


def marks_in(text):
    return [
        (text[p.start : p.end], p.start, p.end) for p in parse_message(text).parts if is_mark(p)
    ]


def marks(text):
    return Counter(mark[0] for mark in marks_in(text))


def without(text, unwanted):
    """Spaces are tidied, so that no hole shows where a mark was."""
    for mark in reversed(marks_in(text)):
        if unwanted(mark[0]):
            text = f"{text[: mark[1]]}\0{text[mark[2] :]}"
    text = re.sub(r" \0+(?=[.,:;)])|(?<=\()\0+ ", "", text)
    text = re.sub(r"(?<=[^\0-\u2e7f]) ?\0+ ?(?=[^\0-\u2e7f])", "", text)
    return " ".join(text.replace("\0", "").split())


def case_of(source, target):
    """The kind of test that a pair gives, if its sides have the same marks."""
    if "</" in source and marks(source) == marks(target):
        return TAGS, Case(source, without(target, lambda mark: mark[0] == "<"), target)
    quoted = [QUOTED.sub(lambda m: f"<q>{m[1] or m[2]}</q>", side) for side in (source, target)]
    if "<" in QUOTED.sub("", source):
        return None
    # One quotation, of words: around a placeholder it would be too easy.
    spans = [re.findall("<q>(.*?)</q>", side) for side in quoted]
    if len(spans[0]) == len(spans[1]) == 1 and not marks(spans[0][0] + spans[1][0]):
        plain = without(quoted[1], lambda mark: mark in ("<q>", "</q>"))
        kind = f"{QUOTES}, {'copied' if spans[0] == spans[1] else 'translated'}"
        return (kind, Case(quoted[0], plain, quoted[1])) if marks(source) == marks(target) else None
    if marks(source) and marks(source) == marks(target):
        plain = without(target, lambda _mark: True)
        return (PLACEHOLDERS, Case(source, plain, target)) if plain and not marks(plain) else None
    return None


def split(name, half):
    """The cases of one half, and the pairs to train on, in which those cases have no marks."""
    cases, training = defaultdict(list), []
    for pair in diglot.read_corpus(DATA / "memory" / f"{name}.tsv.xz"):
        found = zlib.crc32(pair.source.encode()) % 2 == (half == "test")
        if found and (found := case_of(pair.source, pair.target)):
            cases[found[0]].append(found[1])
        else:
            training.append((pair.source, pair.target))
    sample = random.Random(0).sample
    return {k: sample(c, min(len(c), MOST_CASES)) for k, c in sorted(cases.items())}, training


def places(text, case):
    """Each mark that was to be placed, with the number of other characters before it."""
    kept, found, seen = marks(case.plain), Counter(), 0
    for item in read_row(parse_message(text)).items:
        if item.is_mark and item.text and item.text not in kept:
            found[item.text, seen] += 1
        else:
            seen += len(item.text)
    return found


def parted(case):
    """The source, the marks that the target lacks, and the other items."""
    source, kept = read_row(parse_message(case.source)), marks(case.plain)
    lacking = [at for at, item in enumerate(source.items) if item.is_mark and item.text not in kept]
    words = [at for at, item in enumerate(source.items) if item.text and at not in lacking]
    return source, lacking, words


def hard_links(cases, aligner):
    texts = (" ".join(s.items[at].text for at in words) for s, _, words in map(parted, cases))
    pairs = [(text, case.plain) for text, case in zip(texts, cases, strict=True)]
    return [alignment.links for alignment in aligner.align(pairs)]


def baseline(case, links):
    """By the first and the last link or, where there is none, at the same relative position."""
    source, lacking, words = parted(case)
    items, target = source.items, diglot.tokenize(case.plain)
    links = [(words[i], j) for i, j in links if i < len(words)]
    gaps = {
        at: round(sum(w < at for w in words) / max(len(words), 1) * len(target)) for at in lacking
    }
    for at in set(lacking) - source.paired:  # after the last linked word before it
        if earlier := [link for link in links if link[0] < at]:
            gaps[at] = max(earlier)[1] + 1
    for opening, closing in source.closings.items():
        if inside := [j for i, j in links if opening < i < closing]:
            gaps[opening], gaps[closing] = min(inside), max(inside) + 1
    parts = [token.text for token in target]
    for at in sorted(gaps, key=lambda at: (gaps[at], at), reverse=True):
        parts.insert(gaps[at], items[at].text)
    return " ".join(parts)


def accuracy(cases, results):
    """The share of segments in which every mark stands where the translator put it."""
    right = sum(places(r, c) == places(c.gold, c) for c, r in zip(cases, results, strict=True))
    return f"{right / len(cases):.1%}"


def transferred(cases, model):
    return [pair.target for pair in diglot.transfer_tags([case[:2] for case in cases], model)]


def long_segment(model, cases):
    """Seconds for one segment made of many cases."""
    source = plain = ""
    for case in cases:
        if max(len(diglot.tokenize(side)) for side in (source, plain)) < 3000:
            source, plain = f"{source} {case.source}", f"{plain} {case.plain}"
    start = time.process_time()
    diglot.transfer_tags([(source, plain)], model)
    seconds = time.process_time() - start
    size = f"{len(diglot.tokenize(source)):,} tokens with {marks(source).total()} marks"
    print(f"One segment of {size}: {seconds:.1f} s of CPU time\n")


def annotated_cases(name, half):
    """Tags around a phrase, and a placeholder for a word, where the gold links tell their place."""
    pairs = list(diglot.read_corpus(DATA / "align" / f"{name}.txt.xz"))
    test, dev = ((DATA / "align" / f"{name}{end}").read_text().splitlines() for end in GOLD)
    golds = (
        zip(pairs, test, strict=False)
        if half == "test"
        else zip(pairs[len(test) :], dev, strict=False)
    )
    rng, cases = random.Random(0), defaultdict(list)
    for pair, line in golds:
        links = [tuple(map(int, re.split("[-?]", link))) for link in line.split()]
        source, target = pair.source.split(), pair.target.split()
        for kind, length in ((PHRASES, rng.randint(1, 5)), (WORDS, 1)):
            start = rng.randrange(len(source))
            inside = [j for i, j in links if start <= i < start + length] or [-1]
            first, last = min(inside), max(inside) + 1
            back = [i for i, j in links if first <= j < last] or [-1]
            if first < 0 or (min(back), max(back) + 1) != (start, start + length):
                continue
            if kind == PHRASES or (source[start].isalpha() and len(source[start]) > 3):
                form = "<b>{}</b>" if kind == PHRASES else "{{name}}"
                ours, theirs = (
                    " ".join([*words[:a], form.format(" ".join(words[a:b])), *words[b:]])
                    for words, a, b in ((source, start, start + length), (target, first, last))
                )
                cases[kind].append(Case(ours, without(theirs, lambda _mark: True), theirs))
    return cases, pairs


def methods(cases, model):
    return (
        [baseline(case, []) for case in cases],
        list(map(baseline, cases, hard_links(cases, model.aligner))),
        transferred(cases, model),
    )


def memories(half):
    rows = []
    for name in ("en-de", "en-ja"):
        kinds, training = split(name, half)
        model = diglot.TranslationModel.train(training)
        everything = [case for cases in kinds.values() for case in cases]
        learned = iter(diglot.transfer_tags([case[:2] for case in everything] + training))
        start = time.process_time()
        transferred(everything, model)
        print(f"{name}: {len(everything) / (time.process_time() - start):,.0f} pairs a CPU second")
        long_segment(model, kinds[f"{QUOTES}, copied"] * 10)
        for kind, cases in kinds.items():
            results = *methods(cases, model), [next(learned).target for _ in cases]
            rows.append([name, kind, f"{len(cases):,}", *(accuracy(cases, r) for r in results)])
    print_table(["Memory", *HEADER, "diglot, no model"], rows)


def annotated(half):
    rows = []
    for language in ("es", "hu", "nl", "ru"):
        kinds, pairs = annotated_cases(f"xlwa-en-{language}", half)
        model = diglot.TranslationModel.train(pairs)
        for kind, cases in sorted(kinds.items()):
            scores = (accuracy(cases, results) for results in methods(cases, model))
            rows.append([f"en-{language}", kind, len(cases), *scores])
    print_table(["XL-WA", *HEADER], rows)


if __name__ == "__main__":
    (half,) = sys.argv[1:] or ["test"]
    print_machine()
    memories(half)
    annotated(half)
