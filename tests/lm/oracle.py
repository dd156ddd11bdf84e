"""The models as their definitions read, in plain Python, and text to try them on."""

import random
from collections import Counter, defaultdict
from itertools import combinations

# Spellings that share prefixes and take 1 to 4 bytes a character.
WORDS = "a the ab an and b ba é éa 日 日本 😀 A z zz ! \U0010ffff a\U0010ffff a\U0010ffffb".split()
WORDS += [f"w{number}" for number in range(60)]


def random_sentences(seed, count, words=WORDS):
    """Zipfian words, with a liking for one successor so that long n-grams repeat."""
    generator = random.Random(seed)
    weights = [1 / rank**1.3 for rank in range(1, len(words) + 1)]
    sentences = []
    for _ in range(count):
        sentence = []
        for _ in range(generator.randrange(10)):
            if sentence and generator.random() < 0.4:
                sentence.append(words[(words.index(sentence[-1]) * 7 + 1) % len(words)])
            else:
                sentence += generator.choices(words, weights)
        sentences.append(sentence)
    return sentences


def random_histories(seed, count):
    """Seen, unseen and empty histories, some with an unknown word."""
    return [[], ["nowhere"], *random_sentences(seed, count, [*WORDS[:6], "nowhere", *WORDS[6:]])]


class Recursive:
    """A node is a tuple of kept distances, the farthest first. `skip(node, d)` weights a child."""

    def __init__(self, sentences, order, skip=None, prune=(0,)):
        self.order = order
        self.skip = skip or (lambda node, distance: distance == node[0])
        self.prune = [*prune, *prune[-1:] * order]
        self.words = {word for sentence in sentences for word in sentence} | {"</s>", "<unk>"}
        self.sentences = [["<s>", *sentence, "</s>"] for sentence in sentences]
        distances = range(order - 1, 0, -1)
        nodes = [node for size in range(order) for node in combinations(distances, size)]
        self.tables = {node: self._count(node) for node in nodes if skip or _is_whole(node)}

    def _count(self, node):
        span = node[0] if node else 0
        raw, fillers = Counter(), defaultdict(set)
        for tokens in self.sentences:
            for end in range(max(span, 1), len(tokens)):
                key = tuple(tokens[end - distance] for distance in node), tokens[end]
                raw[key] += 1
                start = end - min(span + 1, self.order - 1)
                fillers[key].add(tuple(tokens[max(start, 0) : end]))
        followers = defaultdict(dict)
        for (context, word), count in raw.items():
            is_raw = _is_whole(node) and (span == self.order - 1 or context[:1] == ("<s>",))
            adjusted = count if is_raw else len(fillers[context, word])
            followers[context][word] = adjusted, count > self.prune[len(node)]
        n = Counter(count for words in followers.values() for count, _ in words.values())
        discounts = [0, 0.5, 1, 1.5]
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            discounts = [0, *found] if min(found) > 0 else discounts
        return dict(followers), discounts

    def probability(self, word, history):
        history = ["<s>", *(w if w in self.words else "<unk>" for w in history)]
        top = tuple(range(min(len(history), self.order - 1), 0, -1))
        return self._at(top, word if word in self.words else "<unk>", history)

    def _at(self, node, word, history):
        below = 0 if node else 1 / len(self.words)
        for skipped in node:
            if weight := self.skip(node, skipped):
                child = tuple(distance for distance in node if distance != skipped)
                below += weight * self._at(child, word, history)
        followers, discounts = self.tables[node]
        counts = followers.get(tuple(history[-distance] for distance in node))
        if not counts:
            return below
        taken = {w: discounts[min(a, 3)] if kept else a for w, (a, kept) in counts.items()}
        own = counts[word][0] - taken[word] if word in counts else 0
        return (own + sum(taken.values()) * below) / sum(a for a, _ in counts.values())


def _is_whole(node):
    return not node or node[0] == len(node)


def parse_arpa(text):
    """{n-gram: (log10 probability, log10 backoff)}"""
    rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
    return {tuple(row[1].split(" ")): (float(row[0]), float([*row, 0][2])) for row in rows}


def format_arpa(ngrams):
    orders = range(1, max(map(len, ngrams)) + 1)
    lines = ["\\data\\", *(f"ngram {n}={sum(len(g) == n for g in ngrams)}" for n in orders)]
    for order in orders:
        lines += ["", f"\\{order}-grams:"]
        for ngram, (probability, backoff) in ngrams.items():
            if len(ngram) == order:
                tail = f"\t{backoff}" if backoff and order < orders[-1] else ""
                lines.append(f"{probability}\t{' '.join(ngram)}{tail}")
    return "\n".join([*lines, "", "\\end\\", ""])


def backed_off(ngrams, order, word, history):
    """log10 P, as the ARPA format defines it."""
    known = [w if (w,) in ngrams else "<unk>" for w in ["<s>", *history, word]]
    ngram, total = tuple(known[-order:]), 0
    while ngram not in ngrams:
        total += ngrams.get(ngram[:-1], (0, 0))[1]
        ngram = ngram[1:]
    return total + ngrams[ngram][0]


def best_by_brute_force(model, history, prefix, k):
    scored = [(w, model.probability(w, history)) for w in model.vocabulary if w.startswith(prefix)]
    return sorted(scored, key=lambda pair: (-pair[1], pair[0]))[:k]
