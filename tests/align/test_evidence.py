from collections import Counter

import numpy as np
from align.toy import toy_corpus

from diglot.align import evidence
from diglot.align.bitext import read_bitext
from diglot.align.model import Scorer, Training
from diglot.core.runtime.workplace import Workplace


def test_own_counts_match_plain_sums():
    pairs = [(f"{s} {s[:4]}x", f"{t[:5]}y {t}") for s, t in toy_corpus(20, seed=6, words=8).pairs]
    bitext = read_bitext(pairs, Workplace(1), tokenize=False)
    model = Training().run(bitext)
    scorer, (shard,) = Scorer(model, bitext), bitext.shards()
    grids, copies = scorer.posteriors(0, shard, (0, 1)), np.arange(20) % 3
    own = np.zeros((3, len(grids[1].cells)), np.float32)
    places = np.empty((2, 100), np.int64)
    evidence._own_counts(shard, grids, scorer.lookups[0].factors, copies, own.reshape(-1), *places)

    def cells(values, way, pair):
        rows = values[grids[way].starts[pair] : grids[way].starts[pair + 1]]
        return rows.reshape(grids[way].emitted[pair], -1)[:, 1 : grids[way].given[pair] + 1]

    for pair, texts in enumerate(pairs):
        shares = cells(grids[0].cells, 0, pair).T * cells(grids[1].cells, 1, pair) * copies[pair]
        for level, letters in enumerate((3, 5, None)):
            source, target = ([word[:letters] for word in text.split()] for text in texts)
            sums = Counter()
            for (i, j), share in np.ndenumerate(shares):
                sums[source[i], target[j]] += share
            expected = [[sums[s, t] for t in target] for s in source]
            np.testing.assert_allclose(cells(own[level], 1, pair), expected, rtol=1e-5)


def test_words_seen_only_together_give_no_evidence(toy):
    bitext = read_bitext([*toy.pairs, ("жираф", "ζέβρα")], Workplace(1), tokenize=False)
    model = Training().run(bitext)
    as_new, held_out = (
        evidence.held_out_evidence(model, bitext, np.full(len(bitext), n))[1] for n in (0, 1)
    )
    assert as_new.ratios[-1] > 100
    assert held_out.ratios[-1] <= 1
    assert np.median(held_out.ratios) > 10
