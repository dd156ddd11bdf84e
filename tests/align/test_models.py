import lzma
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from align import oracle
from align.toy import toy_corpus

import diglot
from diglot.align import bitext
from diglot.align.bitext import read_bitext
from diglot.align.em import training
from diglot.align.model import Scorer, Training
from diglot.align.options import METHODS
from diglot.core.runtime.workplace import Workplace

SMALL = toy_corpus(40, seed=5, words=15, longest=20).pairs  # many words occur twice in a sentence


@pytest.mark.parametrize(("method", "rounds"), [("ibm1", (4, 0)), ("ibm2", (3, 3))])
@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_ibm_models_match_the_textbook(method, rounds, direction):
    ibm1_rounds = rounds[0] if method == "ibm2" else None
    aligner = diglot.Aligner.train(
        SMALL,
        method=method,
        direction=direction,
        rounds=rounds[1] or rounds[0],
        ibm1_rounds=ibm1_rounds,
    )
    flip = 1 if direction == "forward" else -1
    t, a, likelihoods = oracle.ibm([pair[::flip] for pair in SMALL], *rounds)
    assert {(g, e): aligner.probability(e, g) for g, e in t} == pytest.approx(t, abs=1e-5)
    for (given, emitted), table in a.items():
        lengths = (given - 1, emitted)[::flip]
        np.testing.assert_allclose(aligner.alignment_table(*lengths), table, atol=1e-5)
    found = [one.log_likelihood for one in aligner.rounds]
    assert found[1:] == pytest.approx(likelihoods[1:], rel=1e-5)
    assert found == sorted(found)


def test_merge_matches_its_definition():
    forward, _, _ = oracle.ibm(SMALL, 10, null=False)
    reverse, _, _ = oracle.ibm([pair[::-1] for pair in SMALL], 10, null=False)
    for alignment in diglot.Aligner.train(SMALL, method="merge").align(SMALL):
        source, target = alignment.pair.source.split(), alignment.pair.target.split()
        scores = [
            [(forward[s, t] + reverse[t, s]) / (abs(i - j) + 1) for i, s in enumerate(source)]
            for j, t in enumerate(target)
        ]
        assert alignment.links == sorted((np.argmax(row), j) for j, row in enumerate(scores))


def test_backed_off_probabilities_match_the_recursion():
    pairs = [(f"{source} {source[:4]}x", f"{target[:5]}y {target}") for source, target in SMALL]
    model = Training().run(read_bitext(pairs, Workplace(1), tokenize=False))
    (parameters,) = model.parameters
    smoothing = replace(parameters.smoothing, likeness=0)
    model = replace(model, parameters=(replace(parameters, smoothing=smoothing),))
    words = [side.level(0).vocabulary.words for side in model.words]
    links = [
        (words[0][key >> 32], words[1][key & 0xFFFFFFFF], count / 2**32)
        for key, count in zip(*parameters.counts[:2], strict=True)
    ]
    tokens = [Counter(" ".join(side).split()) for side in zip(*pairs, strict=True)]

    def ratio(pair, way):
        """t / u, in which the emitted word's own frequency cancels."""
        value = 1
        for letters, strength in zip(smoothing.stems, smoothing.strengths, strict=True):
            cut = slice(letters or None)
            seen = [sum(n for w, n in tokens[s].items() if w[cut] == pair[s][cut]) for s in (0, 1)]
            row = [link for link in links if link[way][cut] == pair[way][cut]]
            count = sum(link[2] for link in row if link[1 - way][cut] == pair[1 - way][cut])
            linked = sum(link[2] for link in row)
            total = linked + smoothing.unlinked * (seen[way] - linked)
            evidence = count * tokens[1 - way].total() / max(seen[1 - way], 1)
            novelty = smoothing.novelty * linked / (linked + smoothing.settled)
            value = (evidence + strength * (novelty + (1 - novelty) * value)) / (total + strength)
        return value

    source, target = f"{pairs[0][0]} unknown", f"{pairs[0][1]} {pairs[0][1][:6]}s unbekannt"
    new = read_bitext([(source, target)], Workplace(1), tokenize=False)

    grids = Scorer(model, new).translation_grids(new.shard(0))
    sides = source.split(), target.split()
    for way, grid in enumerate(grids):
        found = grid.cells.reshape(len(sides[1 - way]), -1)[:, 1 : len(sides[way]) + 1]
        expected = [
            [ratio((g, e)[:: 1 - 2 * way], way) for g in sides[way]] for e in sides[1 - way]
        ]
        np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("method", "most"),
    [("joint", 0.01), ("hmm", 0.04), ("diagonal", 0.08), ("ibm2", 0.1), ("ibm1", 0.2)],
)
def test_each_method_learns_and_aligns_new_text(toy, method, most):
    aligner = diglot.Aligner.train(toy.pairs, method=method)
    new = toy_corpus(100, seed=9)
    for options in ({}, {"direction": "reverse"}, {"symmetrize": "grow-diag"}, {"threshold": 0.45}):
        links = [alignment.links for alignment in aligner.align(new.pairs, **options)]
        assert diglot.alignment_error(links, new.links).aer < 2 * most
    for lengths in ((3, 5), (40, 1)):
        np.testing.assert_allclose(aligner.alignment_table(*lengths).sum(axis=1), 1, rtol=1e-5)


def test_rounds_on_samples_learn_as_well(toy, monkeypatch):
    monkeypatch.setattr(bitext, "_SHARD_CELLS", 1000)
    monkeypatch.setattr(training, "_SAMPLE_SHARDS", 10)
    aligner = diglot.Aligner.train(toy.pairs)
    assert 3 * aligner.rounds[0].tokens < aligner.rounds[-1].tokens
    assert diglot.alignment_error([a.links for a in aligner.align(toy.pairs)], toy.links).aer < 0.02


def test_the_diagonal_is_learned_from_the_data(toy):
    backwards = [(source, " ".join(reversed(target.split()))) for source, target in toy.pairs]
    tables = [
        diglot.Aligner.train(p, method="diagonal").alignment_table(8, 8)
        for p in (toy.pairs, backwards)
    ]
    assert tables[0][0, 1] > 20 * tables[0][0, 8]
    assert tables[1][0, 1] == pytest.approx(tables[1][0, 8])


@pytest.mark.parametrize("method", METHODS)
def test_unknown_words_are_aligned(toy, method):
    (one, eins), (two, zwei), *_ = toy.dictionary.items()
    aligner = diglot.Aligner.train(toy.pairs, method=method)
    alignment = aligner.align_pair(f"{one} Zürich {two}", f"{eins} Zurich {zwei}")
    assert {(0, 0), (2, 2)} <= set(alignment.links)
    assert method in ("ibm1", "merge") or str(alignment) == "0-0 1-1 2-2"


def test_a_wrong_translation_scores_low(toy):
    aligner = diglot.Aligner.train(toy.pairs)
    sources, targets = zip(*toy_corpus(50, seed=4).pairs, strict=True)
    right, wrong = (
        np.mean([a.score for a in aligner.align(zip(sources, side, strict=True))])
        for side in (targets, targets[::-1])
    )
    assert right > 0.9 > 0.5 > wrong


def first_pairs(shared_data, name, count):
    with lzma.open(shared_data / "align" / f"{name}.txt.xz", "rt", encoding="utf-8") as lines:
        return [next(lines).split("|||") for _ in range(count)]


def test_known_values_of_ibm2(shared_data):
    pairs = first_pairs(shared_data, "comtrans-de-en", 100)
    alignments = diglot.Aligner.train(pairs, method="ibm2", direction="reverse").align(pairs)
    assert str(alignments[0]) == "0-0 1-2 2-3"
    gold = diglot.read_links(shared_data / "align" / "comtrans-de-en.gold")
    known = {"corpus": (0.3265, 0.2987, 0.6880), "sentence": (0.3961, 0.3502, 0.6305)}
    for average, expected in known.items():
        score = diglot.alignment_error([a.links for a in alignments], *gold, average=average)
        assert (score.precision, score.recall, score.aer) == pytest.approx(
            expected, abs=1e-3
        )  # rounding breaks ties


@pytest.mark.parametrize(("size", "aer"), [(1000, 0.336), (10_000, 0.277)])
def test_known_values_of_merge(shared_data, size, aer):
    pairs = first_pairs(shared_data, "hansards", size)
    links = [a.links for a in diglot.Aligner.train(pairs, method="merge").align(pairs[:447])]
    gold = diglot.read_links(shared_data / "align" / "hansards.gold")
    assert diglot.alignment_error(links, *gold).aer == pytest.approx(aer, abs=5e-4)
