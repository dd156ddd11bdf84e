"""A made-up language pair whose true links are known."""

import random
from typing import NamedTuple


class Toy(NamedTuple):
    pairs: list
    links: list
    dictionary: dict


def toy_corpus(size, seed, words=60, longest=12):
    """Word-for-word translations, with some neighbours swapped and a particle added."""
    spelling = random.Random(0)
    dictionary = {
        "".join(spelling.choices("abcdefghijklm", k=6)): "".join(
            spelling.choices("nopqrstuvw", k=6)
        )
        for _ in range(words)
    }
    rng = random.Random(seed)
    pairs, links = [], []
    for _ in range(size):
        source = rng.choices(
            list(dictionary), [1 / (n + 5) for n in range(words)], k=rng.randint(2, longest)
        )
        order = list(range(len(source)))
        if rng.random() < 0.5:
            at = rng.randrange(len(order) - 1)
            order[at : at + 2] = order[at + 1], order[at]
        if rng.random() < 0.3:
            order.insert(rng.randrange(len(order)), None)
        target = ["zz" if i is None else dictionary[source[i]] for i in order]
        pairs.append((" ".join(source), " ".join(target)))
        links.append(sorted((i, j) for j, i in enumerate(order) if i is not None))
    return Toy(pairs, links, dictionary)


def pharaoh_text(links):
    return "".join(" ".join(f"{i}-{j}" for i, j in pair) + "\n" for pair in links)


def parse_pharaoh(text):
    lines = text.split("\n")[:-1]
    return [[tuple(map(int, link.split("-"))) for link in line.split()] for line in lines]
