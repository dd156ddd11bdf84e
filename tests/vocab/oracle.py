"""Plain, slow versions of the vocabulary kernels."""

import itertools
import math
import re
from collections import Counter

from diglot.vocab.markers import escape
from diglot.vocab.splitting.alphabet import current_alphabet


def shape(text):
    """A letter for each character: symbol, space, newline, _, digit, caseless, lower or upper."""
    return "".join(".sn?_9caA"[current_alphabet().kinds[ord(c)]] for c in text)


def learn_merges(counts, most):
    age = {c: n for n, c in enumerate(sorted({c for word in counts for c in word}))}
    words, merges = {word: list(word) for word in counts}, []
    while len(merges) < most:
        pairs = Counter()
        for word, symbols in words.items():
            for pair in itertools.pairwise(symbols):
                pairs[pair] += counts[word]
        if not pairs:
            break
        best = min(pairs, key=lambda pair: (-pairs[pair], age[pair[0]], age[pair[1]]))
        merges.append(best)
        age["".join(best)] = len(age)
        words = {word: merge(symbols, best) for word, symbols in words.items()}
    return merges


def merge(symbols, pair):
    merged, rest = [], list(symbols)
    while rest:
        size = 2 if tuple(rest[:2]) == pair else 1
        merged.append("".join(rest[:size]))
        del rest[:size]
    return merged


def all_cuttings(word):
    for cuts in itertools.product([False, True], repeat=len(word) - 1):
        places = [0, *itertools.compress(range(1, len(word)), cuts), len(word)]
        yield [word[start:stop] for start, stop in itertools.pairwise(places)]


def original_score(parts, counts):
    def score(part):
        excess = len(part) - 4.94
        penalty = excess if excess > 0 else -5 * excess
        return math.log(counts.get(part, 0) + 9) ** 2 / math.log(penalty + 3)

    return sum(map(score, parts)) / len(parts) ** 1.8


class Encoder:
    """Every lossless step but same-case splitting, for a codec's merges and no kept words."""

    def __init__(self, codec, style, **steps):
        self.steps, self.boundaries = steps, style == "boundaries"
        self.known, self.merges = set(codec.tokens), codec.merges

    def encode(self, text):
        tokens, shapes = [], shape(text)
        for match in re.finditer("n|[.s]+|[_9caA]+", shapes):
            start, stop = match.span()
            chunk = text[start:stop]
            if chunk == "\n":
                tokens.append("<nl>")
            elif match[0][0] not in ".s":
                tokens += self.word(chunk)
            elif chunk != " " or not re.fullmatch("[caA]s[caA]", shapes[start - 1 : stop + 1]):
                parts = re.finditer(".+" if self.steps["bpe"] else r"\.|s+", match[0])
                pieces = [p for part in parts for p in self.pieces(chunk[slice(*part.span())])]
                tokens += [token for piece in pieces for token in self.spelt(piece)]
        return tokens

    def word(self, word):
        joint = "<us>" if self.boundaries else "<us_sep>"
        if self.steps["numbers"] and re.fullmatch("[0-9][0-9_abcdefluxABCDEFLUX]*", word):
            spelt = ([f"<{c}>"] if c.isalpha() else self.spelt(c) for c in word)
            return [token for tokens in spelt for token in tokens]
        tokens, pieces = [], []
        for part, is_hump in self.parts(word):
            if part == "_" and self.steps["snake"]:
                tokens.append(joint)
                pieces.append(part)
                continue
            marker, part = self.folded(part)
            for number, piece in enumerate(self.pieces(part)):
                if is_hump and not number:
                    tokens.append("<cc>" if self.boundaries else "<cc_sep>")
                elif pieces and not self.boundaries:
                    tokens += ["<sc_sep>"] * ({*shape(pieces[-1][-1] + piece[0])} <= {*"caA"})
                if marker and not number and not (is_hump and marker == "<cap>"):
                    tokens.append(marker)
                tokens += self.spelt(piece)
                pieces.append(piece)
        return ["<cc>", *tokens, "</cc>"] if self.boundaries and len(pieces) > 1 else tokens

    def parts(self, word):
        shapes, cuts = shape(word), {0: False}
        for i in range(1, len(word)):
            pair, cased_before = shapes[i - 1 : i + 1], shapes[:i].rstrip("c")[-1:]
            starts_word = cased_before != "A" or shapes[i + 1 : i + 2] == "a"
            if self.steps["snake"] and "_" in pair:
                cuts[i] = False
            elif self.steps["camel"] and pair[1] == "A" and pair[0] != "_" and starts_word:
                cuts[i] = True
            elif self.steps["digits"] and pair.count("9") == 1:
                cuts[i] = False
        return [(word[a:b], cuts[a]) for a, b in itertools.pairwise([*cuts, len(word)])]

    def folded(self, part):
        shapes = shape(part)
        lowered = "".join(c.lower() if s == "A" else c for c, s in zip(part, shapes, strict=True))
        if self.steps["case"] and re.fullmatch("A[^A]*", shapes):
            return "<cap>", lowered
        if self.steps["case"] and "A" in shapes and "a" not in shapes:
            return "<upper>", lowered
        return None, part

    def pieces(self, part):
        if not self.steps["bpe"]:
            return [part]
        symbols = list(part)
        for wanted in self.merges:
            for pair in itertools.pairwise(symbols):
                if tuple(map(escape, pair)) == wanted:
                    symbols = merge(symbols, pair)
                    break
        return symbols

    def spelt(self, piece):
        if escape(piece) in self.known or not self.steps["bpe"]:
            return [escape(piece)]
        return [f"<0x{byte:02X}>" for byte in piece.encode()]
