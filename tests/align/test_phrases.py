import gzip
import random
from collections import Counter, defaultdict
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from align.toy import pharaoh_text

import diglot
from diglot.align import bitext
from diglot.align.phrases import building
from diglot.align.phrases.buckets import sorted_order
from diglot.align.phrases.decimals import decimal, write_decimal, write_whole
from diglot.core.runtime import stash


def plain_table(pairs, all_links, longest):
    """By the definition: every box that holds a link, and that no link leaves."""
    found, words = defaultdict(Counter), Counter()
    for pair, links in zip(pairs, all_links, strict=True):
        source, target = (side.split() for side in pair)
        if not (source and target):
            continue
        words.update((source[i], target[j]) for i, j in links)
        words.update((w, None) for i, w in enumerate(source) if all(i != a for a, _ in links))
        words.update((None, w) for j, w in enumerate(target) if all(j != b for _, b in links))
        spans = (
            [(a, b) for a, b in combinations(range(len(side) + 1), 2) if b - a <= longest]
            for side in (source, target)
        )
        for (a, b), (c, d) in product(*spans):
            is_closed = all((a <= i < b) == (c <= j < d) for i, j in links)
            if is_closed and (inside := tuple((i - a, j - c) for i, j in links if a <= i < b)):
                found[tuple(source[a:b]), tuple(target[c:d])][inside] += 1
    return found, words


def totals_of(counts):
    totals = Counter(), Counter()
    for key, count in counts.items():
        for side in (0, 1):
            totals[side][key[side]] += count
    return totals


def check_table(text, pairs, links, longest):
    found, words = plain_table(pairs, links, longest)
    phrases, linked = totals_of({key: one.total() for key, one in found.items()}), totals_of(words)
    lines = text.splitlines()
    assert lines == sorted(lines)
    assert len(lines) == len(found)
    for line in lines:
        *texts, scores, inside, counts = line.split(" ||| ")
        key = source, target = tuple(tuple(side.split()) for side in texts)
        inside = tuple(tuple(map(int, link.split("-"))) for link in inside.split())
        ways = found.pop(key)
        count, sources, targets = ways.total(), phrases[0][source], phrases[1][target]
        assert ways[inside] == max(ways.values())
        assert counts == f"{targets} {sources} {count}"
        inverse = prod(
            np.mean(
                [
                    words[w, t] / linked[1][t]
                    for t in [target[j] for i, j in inside if i == n] or [None]
                ]
            )
            for n, w in enumerate(source)
        )
        direct = prod(
            np.mean(
                [
                    words[s, w] / linked[0][s]
                    for s in [source[i] for i, j in inside if j == n] or [None]
                ]
            )
            for n, w in enumerate(target)
        )
        expected = count / targets, inverse, count / sources, direct
        assert list(map(float, scores.split())) == pytest.approx(expected, rel=1e-5, abs=0)


def random_corpus(seed, size, longest_sentence, vocabulary):
    rng = random.Random(seed)
    words = ["a", "a!", "a\x01", "ab", "|", "||", "~", "é", "語" * 20, *map(str, range(vocabulary))]
    pairs, links = [], []
    for _ in range(size):
        few = words[: rng.choice([2, 9, len(words)])]
        source, target = (rng.choices(few, k=rng.randint(0, longest_sentence)) for _ in "st")
        near = rng.choice([1, 2, 20])
        cells = [
            (i, j) for i in range(len(source)) for j in range(len(target)) if abs(i - j) < near
        ]
        links.append(sorted(rng.sample(cells, min(len(cells), rng.randint(0, len(source))))))
        pairs.append((" ".join(source), " ".join(target)))
    return pairs, links


@pytest.mark.parametrize(
    ("longest", "size", "sentence"),
    [(1, 200, 5), (3, 200, 6), (7, 60, 10), (9, 20, 12), (20, 6, 24)],
)
def test_the_table_is_that_of_a_plain_extractor(longest, size, sentence, tmp_path):
    pairs, links = random_corpus(longest, size, sentence, 3000)
    pairs.append((" ".join(map(str, range(600))), "a"))  # so that a phrase fills several columns
    links.append([])
    path = tmp_path / "table"
    count = diglot.write_phrase_table(pairs, path, links=links, max_length=longest)
    check_table(path.read_text(), pairs, links, longest)
    assert count == path.read_text().count("\n") > 20


def test_threads_buckets_and_the_disk_change_no_byte(tmp_path, monkeypatch):
    pairs, links = random_corpus(0, 1500, 8, 50)
    diglot.write_phrase_table(pairs, tmp_path / "whole", links=links, threads=1)
    monkeypatch.setattr(stash.Stash, "_has_room", lambda *_: False)
    monkeypatch.setattr(bitext, "_SHARD_CELLS", 5000)
    monkeypatch.setattr(building, "BUCKET_ROWS", 50)
    diglot.write_phrase_table(pairs, tmp_path / "parts", links=links, threads=3, memory="500M")
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()


def test_rows_are_sorted_as_lexsort_does():
    rng = np.random.default_rng(0)
    for size, distinct in product((0, 1, 20, 3000), (2, 40, 5000)):
        values = rng.integers(-(2**63), 2**63, distinct) >> rng.integers(0, 64, distinct)
        rows = rng.choice(values, (size, 4))
        assert sorted_order(rows, 3).tolist() == np.lexsort(rows.T[2::-1]).tolist()


def test_numbers_are_written_as_python_writes_them():
    rng, text = random.Random(0), np.zeros(30, np.uint8)
    shares = [1, 0.9999996, 0.5, 0.1, 1e-4, 9.9999996e-5, 1e-5, 1.5e-5, 1e-100, 1 / 512]
    for share in shares + [rng.random() ** rng.randint(1, 60) for _ in range(2000)]:
        assert text[: write_decimal(decimal(float(share)), text, 0)].tobytes() == b"%g " % share
    for number in (0, 9, 10, 1000, 12345678901):
        assert text[: write_whole(number, text, 0)].tobytes() == b"%d " % number


def test_the_command_aligns_as_align_does_or_takes_links(cli, toy_file, file, tmp_path):
    links = file("links", cli("align", toy_file, "--save", tmp_path / "model").out)
    as_json = file("json", cli("align", toy_file, "--json").out)
    table = cli("phrases", toy_file).out
    assert table.count("\n") > 1000
    for option in (["--links", links], ["--links", as_json], ["--model", tmp_path / "model"]):
        assert cli("phrases", toy_file, *option, "-o", tmp_path / "table.gz").status == 0
        assert gzip.decompress((tmp_path / "table.gz").read_bytes()).decode() == table


def test_tokens_cannot_break_the_format(tmp_path, caplog):
    path = tmp_path / "table"
    diglot.write_phrase_table([("a|||b", "|||")], path, links=[[(0, 0)]])
    bars = "&#124;" * 3
    assert path.read_text() == f"a{bars}b ||| {bars} ||| 1 1 1 1 ||| 0-0 ||| 1 1 1\n"
    diglot.write_phrase_table([("<a b='c'>", "d")], path, links=[[(0, 0)]], tokenize=True)
    assert path.read_text().startswith("<a&#32;b='c'> ||| d |||")
    assert "is written as" in caplog.text


def test_no_links_give_an_empty_table(tmp_path):
    assert diglot.write_phrase_table([("a", "b")], tmp_path / "table", links=[[]]) == 0
    assert (tmp_path / "table").read_text() == ""


def test_blank_lines_may_end_the_links(file, tmp_path):
    links = file("links", "0-0\n\n \n")
    assert diglot.write_phrase_table([("a", "b")], tmp_path / "table", links=links) == 1


@pytest.mark.parametrize(
    ("links", "options", "cause"),
    [
        ("0-0\n", "", "has 1 line, and standard input has 2 pairs"),
        ("0-0\n\n0-0\n", "", "has 3 lines"),
        ("0-0\n1-1\n", "", "line 2: the pair has 1 source and 2 target tokens"),
        ("0-0\n0:0\n", "", "line 2: '0:0' is not a link"),
        ("0-0\n0-0\n", "--max-length 21", "from 1 to 20"),
        ("0-0\n0-0\n", "--memory 280001K", "raise --memory"),
    ],
)
def test_bad_input_is_refused(links, options, cause, refusal, file, tmp_path):
    given = "--links", file("links", links), "-o", tmp_path / "table", *options.split()
    assert cause in refusal("phrases", "-", *given, stdin="a ||| b\nc ||| d e\n")
    assert not (tmp_path / "table").exists()


def test_the_links_are_never_written_over(toy, file):
    links = file("links", pharaoh_text(toy.links))
    with pytest.raises(diglot.InputError, match="part of the input"):
        diglot.write_phrase_table(toy.pairs, links, links=links)
