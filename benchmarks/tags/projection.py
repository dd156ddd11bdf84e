"""Projection of labelled spans, against the gold links of XL-WA.

python -m benchmarks.tags.projection [test|dev|fit]
"""

import logging
import random
import sys
from collections import defaultdict
from itertools import groupby
from statistics import mean
from typing import NamedTuple

import numpy as np

import diglot
from benchmarks.align.peers import XLWA, corpus
from benchmarks.harness import DATA, print_table
from diglot.align.bitext import read_bitext
from diglot.core.runtime.workplace import Workplace
from diglot.tags.projection import placing

NAMES, PHRASES, LACKING = KINDS = "Names", "Phrases", "No counterpart"
ROUNDS = 6  # each takes one span from each pair, so that no pair is trained on twice
RIDGE = 1.0


class Case(NamedTuple):
    kind: str
    source: list
    target: list
    span: range
    gold: range

    @property
    def pair(self):
        return " ".join(self.source), " ".join(self.target)

    @property
    def tags(self):
        start = self.span.start
        return ["BI"[i > start] + "-X" if i in self.span else "O" for i in range(len(self.source))]


def counterpart(span, links):
    """From its first linked word to its last, if no link leaves the two. Else None."""
    inside = [j for i, j in links if i in span]
    gold = range(min(inside, default=0), max(inside, default=-1) + 1)
    return gold if all(i in span for i, j in links if j in gold) else None


def case_of(pair, links, rng, is_lacking):
    """A name is a run of capitalised words after the first. A phrase has 1 to 4 words."""
    source, target = pair.source.split(), pair.target.split()
    runs = groupby(range(1, len(source)), lambda i: source[i].istitle() and len(source[i]) > 1)
    names = [range(run[0], run[-1] + 1) for run in (list(run) for is_name, run in runs if is_name)]
    for _ in range(20):
        start = rng.randrange(len(source))
        kind, span = PHRASES, range(start, min(start + rng.randint(1, 4), len(source)))
        if names and rng.random() < 0.5:
            kind, span = NAMES, rng.choice(names)
        gold = counterpart(span, links)
        if gold is None or not (source[span[0]][0].isalnum() and source[span[-1]][0].isalnum()):
            continue
        if not gold or is_lacking:  # the translator left it out, or else it is cut out here
            rest = [word for j, word in enumerate(target) if j not in gold]
            return Case(LACKING, source, rest or ["."], span, range(0))
        return Case(kind, source, target, span, gold)
    return None


class Trial(NamedTuple):
    """With a `saved` model that has never seen the cases, or else with one learned from the job."""

    cases: list
    pairs: list  # those of the cases first
    saved: diglot.Aligner | None

    @property
    def aligner(self):
        return self.saved or diglot.Aligner.train(self.pairs)


def trials(name, half):
    pairs = list(diglot.read_corpus(corpus(name)))
    test, dev = (
        diglot.read_links(DATA / "align" / f"{name}{e}")[1] for e in (".gold", ".dev.gold")
    )
    first, gold = (0, test) if half == "test" else (len(test), dev)
    others = [(p.source, p.target) for p in pairs[:first] + pairs[first + len(gold) :]]
    saved, rng = diglot.Aligner.train(others), random.Random(0)
    for _ in range(ROUNDS * (1 if half == "test" else 2)):
        linked = zip(pairs[first:], gold, strict=False)
        cases = [case for both in linked if (case := case_of(*both, rng, rng.random() < 0.2))]
        own = [case.pair for case in cases]
        yield Trial(cases, own, saved)
        yield Trial(cases, own + others, None)


def overlap(found, gold):
    return 2 * len({*found} & {*gold}) / (len(found) + len(gold))


def projected(trial):
    cases, pairs, saved = trial
    tags = [case.tags for case in cases] + [["O"] * len(s.split()) for s, _ in pairs[len(cases) :]]
    for result in diglot.project_spans(pairs, tags, saved)[: len(cases)]:
        found = [j for j, tag in enumerate(result.tags) if tag != "O"]
        yield found, result.spans[0].confidence if found else None


def by_hard_links(cases, model):
    for case, alignment in zip(cases, model.align([case.pair for case in cases]), strict=True):
        inside = [j for i, j in alignment.links if i in case.span]
        yield list(range(min(inside), max(inside) + 1)) if inside else []


def row_of(results):
    right = {
        kind: [found == list(c.gold) for c, found in results if c.kind == kind] for kind in KINDS
    }
    hits = sum(right[NAMES]) + sum(right[PHRASES])
    given, wanted = sum(bool(found) for _, found in results), len(right[NAMES] + right[PHRASES])
    shares = [*map(mean, right.values()), hits / given, 2 * hits / (given + wanted)]
    return [f"{100 * share:.1f}" for share in shares]


def report(half):
    results, rated = defaultdict(list), []
    for name in XLWA:
        for trial in trials(name, half):
            cases, kind = trial.cases, "Saved" if trial.saved else "Learned"
            own, links = list(projected(trial)), list(by_hard_links(cases, trial.aligner))
            rated += [
                (p, overlap(found, c.gold)) for c, (found, p) in zip(cases, own, strict=True) if p
            ]
            for language in (name[-2:], "all"):
                results[language, kind, "diglot"] += zip(cases, [f for f, _ in own], strict=True)
                results[language, kind, "Hard links"] += zip(cases, links, strict=True)
    shown = sorted(key for key in results if key[0] == "all" or key[1] == "Learned")
    rows = [[*key, f"{len(results[key]):,}", *row_of(results[key])] for key in shown]
    print_table(["Language", "Model", "Method", "Spans", *KINDS, "Precision", "F1"], rows)
    bands = groupby(sorted(rated), lambda one: min(int(10 * one[0]), 9))
    rows = [[f"0.{band}", *np.mean(list(own), axis=0).round(2)] for band, own in bands]
    print_table(["Confidence from", "Its mean", "Mean overlap"], rows)


def fit():
    """Logistic regression of the overlap with the gold span, by Newton's method."""
    rows, overlaps = [], []
    for trial in (trial for name in XLWA for trial in trials(name, "dev")):
        bitext = read_bitext(trial.pairs, Workplace(), tokenize=False)
        seen = placing.pair_views(trial.aligner._model, bitext, is_learned=not trial.saved)
        for case, views in zip(trial.cases, seen, strict=False):
            span, free = slice(case.span.start, case.span.stop), np.zeros(len(case.target), bool)
            found, clearness = placing.best_stretch(*views, span, free)
            rows.append(placing.features(*views, span, found, clearness))
            overlaps.append(overlap(range(found.start, found.stop), case.gold))
    rows, weights = np.array(rows, float), np.zeros(len(placing.WEIGHTS))
    for _ in range(15):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (chances - overlaps) + RIDGE * weights)
    print(dict(zip(placing.WEIGHTS, weights.round(2).tolist(), strict=True)))


if __name__ == "__main__":
    logging.getLogger("diglot").setLevel(logging.ERROR)
    (part,) = sys.argv[1:] or ["test"]
    fit() if part == "fit" else report(part)
