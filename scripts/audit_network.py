"""Train the audit's network on planted faults, and write it into the package.

    python -m scripts.audit_network [--without NAME] [-o FILE]

Needs the benchmark data and PyTorch. Run it again whenever the features or the aligner change.
The benchmark plants its faults with a seed that is not used here.
"""

import argparse
import random
from itertools import pairwise

import numpy as np
import torch

import diglot
from benchmarks.audit.faults import first_half, plant, words_of
from benchmarks.harness import unpacked
from diglot.align.bitext import read_bitext
from diglot.align.model import Training
from diglot.audit.background import Background
from diglot.audit.features import pair_features
from diglot.audit.fluency import fluency_of
from diglot.audit.learning import own_copies
from diglot.audit.meaning import NETWORK, VERDICTS
from diglot.audit.sides import sides_of
from diglot.core.runtime.workplace import Workplace

# A corpus, how many consecutive pairs of it make a memory, and how many such memories are made.
MEMORIES = [
    ("memory/en-de.tsv", 70_000, 2),
    ("memory/en-ja.tsv", 70_000, 4),
    ("memory/en-de.tsv", 3000, 5),
    ("memory/en-ja.tsv", 3000, 5),
    ("memory/en-de.tsv", 300, 10),
    ("memory/en-ja.tsv", 300, 10),
    ("memory/en-de.tsv", 25, 60),
    ("align/hansards.txt", 20_000, 1),
    ("align/comtrans-de-en.txt", 6000, 1),
]
FAULTY_SHARE = 0.12  # more than a memory has, so that there is enough to learn from
PRIOR = 0.01  # the share of faults for which the chances are stated
HIDDEN = 64


def cut_short(target: str, rng: random.Random) -> str:
    return target[: max(round(len(target) * rng.uniform(0.3, 0.7)), 1)].rstrip()


def drop_words(target: str, rng: random.Random) -> str:
    words = words_of(target)
    size = max(round(len(words) * rng.uniform(0.3, 0.6)), 1)
    first = rng.randrange(len(words) - size + 1)
    return target[: words[first].start] + target[words[first + size - 1].end :].lstrip()


def examples(pairs: list, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Every other memory is turned round, so that neither side is always English."""
    if seed % 2:
        pairs = sorted(pair[::-1] for pair in pairs)

    def add_text(target: str, rng: random.Random) -> str:
        return " ".join([target, rng.choice(pairs)[1]][:: rng.choice((1, 1, -1))])

    edits = {"half": first_half, "short": cut_short, "gap": drop_words, "added": add_text}
    labels = {"untouched": "right", "random": "wrong", "next row": "wrong", "added": "added"}
    planted = plant(pairs, seed, edits, FAULTY_SHARE, least_words=2)
    bitext = read_bitext(planted.pairs, Workplace(), tokenize=True, keep_text=True)
    background = Background(Training().run(bitext))
    sides = sides_of(background, bitext, list(bitext.pairs()), own_copies(bitext))
    fluency = fluency_of(sides[0], None, None), fluency_of(sides[1], None, None)
    verdicts = np.array([VERDICTS.index(labels.get(kind, "omitted")) for kind in planted.kinds])
    is_aligned = sides[0].lengths > 0
    return pair_features(sides, fluency)[is_aligned], verdicts[is_aligned]


def gather(without: str | None) -> tuple[np.ndarray, np.ndarray]:
    found, seed = [], 100
    for name, size, count in MEMORIES:
        pairs = [(pair.source, pair.target) for pair in diglot.read_corpus(unpacked(name))]
        for _ in range(0 if without and without in name else count):
            seed += 1
            first = random.Random(seed).randrange(max(len(pairs) - size, 1))
            found.append(examples(pairs[first : first + size], seed))
    features, verdicts = map(np.concatenate, zip(*found, strict=True))
    return features, verdicts


def fit(features: np.ndarray, verdicts: np.ndarray) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    # With --model, or in a small memory, a side may have no language model.
    rng = np.random.default_rng(0)
    for columns in ([-4, -3], [-2, -1]):
        features[np.ix_(rng.random(len(features)) < 0.1, columns)] = 0
    mean, spread = features.mean(axis=0), features.std(axis=0)
    inputs, labels = torch.tensor((features - mean) / spread), torch.tensor(verdicts)
    sizes = [len(mean), HIDDEN, HIDDEN, len(VERDICTS)]
    layers = [torch.nn.Linear(*shape) for shape in pairwise(sizes)]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser, steps = torch.optim.AdamW(network.parameters(), weight_decay=0.05), 8000
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(labels), (1024,))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(inputs[batch]), labels[batch]).backward()
        optimiser.step()
        schedule.step()
    weights = {"mean": mean, "spread": spread}
    for name, layer in zip(("first", "second", "last"), layers, strict=True):
        weights[name] = layer.weight.detach().numpy().T
        weights[f"{name}_bias"] = layer.bias.detach().numpy()
    weights["last_bias"][1:] += np.log(PRIOR / np.mean(verdicts > 0))
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without", help="leave out the corpora whose name holds this")
    parser.add_argument("-o", "--output", default=NETWORK)
    options = parser.parse_args()
    np.savez_compressed(options.output, **fit(*gather(options.without)))
