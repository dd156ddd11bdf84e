"""Fit the networks that repair near matches, and write them into the package.

    python -m scripts.repair_networks

Needs Debian's apt and PyTorch. Run it again whenever the features or the aligner change.
Each round repairs held-out sources with the last round's network, and learns from the edits met.
"""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import torch

import diglot
from benchmarks.memory.repair import FITTING, LEAST, pairs_of, split
from diglot.core.progress import log
from diglot.memory.matches import closest
from diglot.memory.repair import features, ranking
from diglot.memory.repair.network import FOLDER, Network, Networks, foresee
from diglot.memory.repair.numbering import unnumbered
from diglot.memory.repair.search import Search, is_due
from diglot.memory.repair.translations import CANDIDATES, LONGEST_SOURCE, near_matches
from diglot.memory.repair.wordings import Wording

# Pairs of each memory. All are TUNING languages; one that ends in ">" is translated into English.
SIZES = {
    "de": 40_000, "fr": 20_000, "es": 8000, "ru": 20_000, "pl": 10_000, "fi": 10_000, "tr": 10_000,
    "ja": 30_000, "zh_CN": 15_000, "ko": 10_000, "hu": 4000, "da": 4000, "pt_BR": 2000,
    "fr>": 10_000,
}  # fmt: skip
ROUNDS = 60, 250, 2000  # the most near matches that each takes of a memory
LIKELIEST, OTHERS = 12, 6  # the edits of one step that are learned from
BATCH = 96  # steps or queries

# The rows of one choice, and the word edits that each saves
Choice = tuple[np.ndarray, np.ndarray]
Memory = tuple[diglot.TranslationModel, list[tuple[str, str]]]


def memory_of(name: str) -> Memory:
    pairs = pairs_of(name.rstrip(">"), SIZES[name])
    memory, held_out = split([pair[::-1] for pair in pairs] if ">" in name else pairs, FITTING)
    return diglot.TranslationModel.train(memory), held_out


def searches(memory: Memory, seed: int) -> Iterator[tuple[Search, np.ndarray]]:
    """Each with its reference, as the search's words."""
    model, held_out = memory
    completer = model._current()
    rules = completer.habits.rules
    for number in np.random.default_rng(seed).permutation(len(held_out)):
        source, target = held_out[number]
        words = list(map(rules.fold, rules.split(source)))
        found = closest(completer.reader.stores, words, CANDIDATES, LEAST, weighed=True)
        if len(words) <= LONGEST_SOURCE and (matches := near_matches(found, source, LEAST)):
            search, wording = Search(completer, source, matches), Wording(target, rules)
            words = [rules.fold(wording.written[at]) for at in wording.positions]
            words = [" start", *unnumbered(search.query, words, ())[0], " end"]
            known = search.words
            yield search, np.array([known.number(w) if w in known else -1 for w in words], np.int32)


def choices(
    search: Search, reference: np.ndarray, network: Network, rng: np.random.Generator
) -> tuple[list[Choice], Choice | None]:
    """Those among edits, and that among the repaired drafts."""

    def distance(words: list[int]) -> int:
        return ranking.word_edits(np.array(words, np.int32), reference)

    steps = []
    fills, starts = search.arrays.words.tolist(), search.arrays.starts.tolist()
    for draft in search.drafts:
        while is_due(draft):
            options, rows = search.options(draft)
            order = np.argsort(-foresee(network, rows))
            chosen = np.concatenate(
                [order[:LIKELIEST], rng.permutation(order[LIKELIEST:])[:OTHERS]]
            )
            words = draft.words
            after = [
                distance(words[:start] + fills[starts[fill] : starts[fill + 1]] + words[end:])
                for fill, start, end in options[chosen].tolist()
            ]
            if after:
                steps.append((rows[chosen].astype(np.float16), distance(words) - np.array(after)))
            if not search.step(draft, network, options, rows):
                break
    if len(search.drafts) < 2:
        return steps, None
    distances = np.array([distance(draft.words) for draft in search.drafts])
    return steps, (ranking.describe_drafts(search), distances.mean() - distances)


def fit(examples: Sequence[Choice], hidden: tuple[int, int], epochs: int, decay: float) -> Network:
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
    layers = [torch.nn.Linear(*shape) for shape in pairwise((rows.shape[1], *hidden, 1))]
    model = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    steps = max(epochs * len(examples) // BATCH, 300)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=decay, fused=True)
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


def fit_networks(memories: Sequence[Memory]) -> Networks:
    rng = np.random.default_rng(0)
    shapes = (len(features.FEATURES) + 1, 1), (2, 1), (2, 1)
    network = Network(*(np.zeros(shape, np.float32) for shape in shapes))
    steps: list[Choice] = []
    for seed, most in enumerate(ROUNDS):
        found = [
            choices(*one, network, rng)
            for memory in memories
            for one in islice(searches(memory, seed), most)
        ]
        steps += [step for own, _ in found for step in own]
        network = fit(steps, (64, 32), epochs=8, decay=0.2)
        print(f"{len(found):,} near matches, {len(steps):,} steps", flush=True)
    finals = [final for _, final in found if final]
    return Networks(network, fit(finals, (32, 16), epochs=12, decay=1.0))


def save(networks: Networks) -> None:
    FOLDER.mkdir(exist_ok=True)
    lists = features.FEATURES, ranking.FEATURES
    for name, network, names in zip(Networks._fields, networks, lists, strict=True):
        np.savez_compressed(FOLDER / f"{name}.npz", **network._asdict(), features=np.array(names))


if __name__ == "__main__":
    log.setLevel(logging.ERROR)
    torch.set_num_threads(1)
    save(fit_networks(list(map(memory_of, SIZES))))
