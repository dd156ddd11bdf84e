"""Fit the network that repairs near matches, and write it into the package.

    python -m scripts.repair_network

Needs Debian's apt and PyTorch. Run it again whenever the features or the aligner change.
Each round repairs held-out sources with the last round's network, and learns from the edits met.
"""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import torch

import diglot
from benchmarks.memory.repair import FITTING, LEAST, pairs_of, split, word_edits
from diglot.core.progress import log
from diglot.memory.matches import closest
from diglot.memory.repair import features
from diglot.memory.repair.network import WEIGHTS, Network, foresee
from diglot.memory.repair.numbering import unnumbered
from diglot.memory.repair.search import Search
from diglot.memory.repair.translations import LONGEST_SOURCE, near_matches
from diglot.memory.repair.wordings import Wording

# Pairs of each memory. All are TUNING languages; one that ends in ">" is translated into English.
SIZES = {
    "de": 40_000, "fr": 20_000, "es": 8000, "ru": 20_000, "pl": 10_000, "fi": 10_000, "tr": 10_000,
    "ja": 30_000, "zh_CN": 15_000, "ko": 10_000, "hu": 4000, "da": 4000, "pt_BR": 2000,
    "fr>": 10_000,
}  # fmt: skip
ROUNDS = 60, 250, 2500  # the most near matches that each takes of a memory
LIKELIEST, OTHERS = 12, 6  # the edits of one step that are learned from
HIDDEN, EPOCHS = (64, 32), 8
BATCH = 96  # steps

# The rows of one choice, and the word edits that each saves
Choice = tuple[np.ndarray, np.ndarray]
Memory = tuple[diglot.TranslationModel, list[tuple[str, str]]]


def memory_of(name: str) -> Memory:
    pairs = pairs_of(name.rstrip(">"), SIZES[name])
    memory, held_out = split([pair[::-1] for pair in pairs] if ">" in name else pairs, FITTING)
    return diglot.TranslationModel.train(memory), held_out


def searches(memory: Memory, seed: int) -> Iterator[tuple[Search, list[int]]]:
    """Each with its reference, as the search's words."""
    model, held_out = memory
    completer = model._current()
    rules = completer.habits.rules
    for number in np.random.default_rng(seed).permutation(len(held_out)):
        source, target = (Wording(text, rules) for text in held_out[number])
        words = list(map(rules.fold, source.written))
        found = closest(completer.reader.stores, words, 2, LEAST, weighed=True)
        for match in near_matches(found, source.text, LEAST) * (len(words) <= LONGEST_SOURCE):
            search = Search(completer, source, match)
            right = [rules.fold(target.written[at]) for at in target.positions]
            right = [" start", *unnumbered(search.query, right, ())[0], " end"]
            yield search, [search.words.number(w) if w in search.words else -1 for w in right]


def choices(
    search: Search, reference: list[int], network: Network, rng: np.random.Generator
) -> Iterator[Choice]:
    fills, starts = search.arrays.words.tolist(), search.arrays.starts.tolist()
    while search.is_due:
        options, rows = search.options()
        order = np.argsort(-foresee(network, rows))
        chosen = np.concatenate([order[:LIKELIEST], rng.permutation(order[LIKELIEST:])[:OTHERS]])
        words = search.draft.words
        after = [
            word_edits(
                words[:start] + fills[starts[fill] : starts[fill + 1]] + words[end:], reference
            )
            for fill, start, end in options[chosen].tolist()
        ]
        if after:
            yield rows[chosen].astype(np.float16), word_edits(words, reference) - np.array(after)
        if not search.step(network, options, rows):
            break


def fit(examples: Sequence[Choice]) -> Network:
    """By the squared error of each row, and by what a soft choice among the rows would save."""
    rows = np.concatenate([own for own, _ in examples])
    sample = rows[:: 1 + len(rows) // 200_000].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.05
    sizes = np.array([len(saved) for _, saved in examples])
    is_row = torch.from_numpy(np.arange(sizes.max()) < sizes[:, None])
    places = (
        torch.from_numpy(np.cumsum(sizes) - sizes)[:, None] + torch.arange(sizes.max()) * is_row
    )
    saved = torch.from_numpy(np.concatenate([own for _, own in examples]).clip(-5, 5)).float()
    inputs, centre, scale = map(torch.from_numpy, (rows, mean, spread))

    torch.manual_seed(0)
    layers = [torch.nn.Linear(*shape) for shape in pairwise((rows.shape[1], *HIDDEN, 1))]
    model = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    steps = max(EPOCHS * len(examples) // BATCH, 300)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    for batch in torch.randint(len(examples), (steps, BATCH)):
        own, mask = places[batch], is_row[batch]
        scores = model((inputs[own].float() - centre) / scale).squeeze(2)
        error = (((scores - saved[own]) ** 2) * mask).sum() / mask.sum()
        chances = (3 * scores).masked_fill(~mask, -1e4).softmax(1)
        optimiser.zero_grad()
        (error - (chances * saved[own]).sum(1).mean()).backward()
        optimiser.step()
        schedule.step()
    weights = [(one.weight.detach().numpy().T, one.bias.detach().numpy()) for one in layers]
    weights[0] = weights[0][0] / spread[:, None], weights[0][1] - (mean / spread) @ weights[0][0]
    return Network(*(np.ascontiguousarray(np.vstack(layer)) for layer in weights))


def fit_network(memories: Sequence[Memory]) -> Network:
    rng = np.random.default_rng(0)
    shapes = (len(features.FEATURES) + 1, 1), (2, 1), (2, 1)
    network = Network(*(np.zeros(shape, np.float32) for shape in shapes))
    steps: list[Choice] = []
    for seed, most in enumerate(ROUNDS):
        for memory in memories:
            for search, reference in islice(searches(memory, seed), most):
                steps += choices(search, reference, network, rng)
        network = fit(steps)
        print(f"{len(steps):,} steps", flush=True)
    return network


if __name__ == "__main__":
    log.setLevel(logging.ERROR)
    torch.set_num_threads(1)
    layers = fit_network(list(map(memory_of, SIZES)))._asdict()
    np.savez_compressed(WEIGHTS, **layers, features=np.array(features.FEATURES))
