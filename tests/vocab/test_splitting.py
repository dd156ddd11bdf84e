import random

import numpy as np
import pytest
from vocab import oracle

import diglot
from diglot.vocab.splitting.same_case import Costs, cut_by_frequency, cut_by_original_score
from diglot.vocab.strings import Strings, frozen
from diglot.vocab.table import Table, look_up, string_keys


def random_runs(rng, count, longest):
    runs = ("".join(rng.choices("abc", k=rng.randint(1, longest))) for _ in range(count))
    return sorted(set(runs))


def cut_runs(runs, cuts):
    cuts[runs.starts] = True
    pieces = Strings.cut_at(runs.points, cuts)
    found = [[] for _ in range(runs.size)]
    for owner, piece in zip(runs.owners(pieces.starts), pieces.texts(), strict=True):
        found[owner].append(piece)
    return found


def test_the_table_finds_what_a_dict_finds():
    keys = np.random.default_rng(1).integers(-300, 300, 200) << 40
    table, places = Table.of(keys), {key: n for n, key in reversed([*enumerate(keys.tolist())])}
    wanted = [key << 40 for key in range(-300, 300)]
    assert [look_up(table, key) for key in wanted] == [places.get(key, -1) for key in wanted]


def test_cutting_by_frequency_finds_the_cheapest_of_all_cuttings():
    rng = random.Random(1)
    known = {word: rng.randint(8, 40) / 4 for word in random_runs(rng, 30, 4)}
    pieces = np.array([[cost, np.inf, np.inf] for cost in known.values()], np.float32)
    costs = Costs(Table.of(string_keys(Strings.of(known))), pieces, 4.0, 2.5)
    runs = Strings.of(random_runs(rng, 150, 9))
    cuts = np.zeros(len(runs.points), bool)
    totals = cut_by_frequency(runs, frozen(np.full(runs.size, 1.5)), costs, cuts)

    def cost(parts):
        each = (min(known.get(part, np.inf), 4 + 2.5 * len(part)) for part in parts)
        return sum(each) - 1.5 * (len(parts) == 1)

    best = [min(map(cost, oracle.all_cuttings(run))) for run in runs.texts()]
    assert totals.tolist() == [*map(cost, cut_runs(runs, cuts))] == best


def test_the_original_method_finds_the_highest_of_all_scores():
    rng = random.Random(2)
    counts = {word: rng.randint(1, 10**6) for word in random_runs(rng, 150, 5)}
    runs = Strings.of(random_runs(rng, 100, 10))
    cuts, table = np.zeros(len(runs.points), bool), Table.of(string_keys(Strings.of(counts)))
    by_place = frozen(np.array([*counts.values()]))
    cut_by_original_score(runs, np.ones(runs.size, bool), table, by_place, cuts)
    assert cuts.any()
    for run, parts in zip(runs.texts(), cut_runs(runs, cuts), strict=True):
        best = max(oracle.original_score(other, counts) for other in oracle.all_cuttings(run))
        assert oracle.original_score(parts, counts) == pytest.approx(best)


@pytest.mark.parametrize(
    ("identifier", "words"),
    [
        ("HTTPServer.maxfilesize", "HTTP Server max file size"),
        ("samecasesplitting", "same case splitting"),
        ("MAXLINELENGTH", "MAX LINE LENGTH"),
        ("__init__", "init"),
        ("::cpp2java->sha256", "cpp 2 java sha 256"),
        ("getURLs", "get URLs"),
        ("CHARcode", "CHAR code"),
        ("therapist", "therapist"),
        ("unserializable", "unserializable"),
        ("größeÄndern", "größe Ändern"),
        ("two\nlines", "two lines"),
        ("$_", ""),
        ("", ""),
    ],
)
def test_identifiers(identifier, words):
    assert diglot.split_identifiers([identifier]) == [words.split()]


def test_an_identifier_splits_alike_alone_and_among_others():
    identifiers = ["filesize", "", "A", "XMLs", "_", "Bb", "aB", "inputstream", "URL"]
    alone = [words for name in identifiers for words in diglot.split_identifiers([name])]
    assert diglot.split_identifiers(identifiers) == alone


def test_a_codec_teaches_the_words_of_its_code():
    codec = diglot.Codec.train(["kubeletName startKubelet kubelet_port podSpec readPod"] * 3)
    assert diglot.split_identifiers(["kubeletpod"]) != [["kubelet", "pod"]]
    assert diglot.split_identifiers(["kubeletpod"], codec=codec) == [["kubelet", "pod"]]


def test_a_codec_does_not_take_a_glued_name_for_a_word():
    codec = diglot.Codec.train(["gridheight = 1"] * 30)
    assert diglot.split_identifiers(["gridheight"], codec=codec) == [["grid", "height"]]


def test_an_identifier_of_100_000_letters():
    assert diglot.split_identifiers(["filesize" * 12_500]) == [["file", "size"] * 12_500]


@pytest.mark.parametrize(("name", "least"), [("ludiso", 0.85), ("intt", 0.925)])
def test_accuracy_on_the_tuning_lines(shared_data, name, least):
    lines = (shared_data / "vocab" / f"{name}.tsv").read_text().splitlines()[::2]
    identifiers, gold = zip(*(line.split("\t") for line in lines), strict=True)
    found = (" ".join(words) for words in diglot.split_identifiers(identifiers))
    assert np.mean([a.lower() == b.lower() for a, b in zip(found, gold, strict=True)]) >= least
