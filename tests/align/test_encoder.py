import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from align.toy import parse_pharaoh, toy_corpus
from quality.tiny import SOURCE_WORDS, TARGET_WORDS, WORDS, make_encoder
from safetensors.torch import load_file, save_file

import diglot
from diglot.align import bitext as bitexts
from diglot.align.bitext import Similarities, read_bitext
from diglot.align.encoder import guide, similarity
from diglot.align.encoder.selection import PairView, selected
from diglot.align.model import Scorer, Training
from diglot.core.neural.word_vectors import window_starts, word_encoder
from diglot.core.runtime.workplace import Workplace


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """It knows the numbers of both languages, and reads 30 words at a time."""
    folder = make_encoder(tmp_path_factory.mktemp("encoder"), initializer_range=0.01)
    weights = load_file(folder / "model.safetensors")
    words = weights["embeddings.word_embeddings.weight"]
    for number, pair in enumerate(zip(SOURCE_WORDS, TARGET_WORDS, strict=True)):
        words[list(map(WORDS.index, pair))] = torch.eye(24)[number]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return str(folder)


def counting(numbers, order):
    return " ".join(SOURCE_WORDS[n] for n in numbers), " ".join(TARGET_WORDS[n] for n in order)


def shuffled_pairs(count, seed):
    rng, pairs, links = random.Random(seed), [], []
    for _ in range(count):
        numbers = rng.sample(range(8), 5)
        order = rng.sample(numbers, 5)
        pairs.append(counting(numbers, order))
        links.append([(i, order.index(number)) for i, number in enumerate(numbers)])
    return pairs, links


def lines(pairs):
    return "".join(f"{source} ||| {target}\n" for source, target in pairs)


def test_one_pair_is_aligned_with_nothing_to_train_on(cli, encoder):
    pairs, links = shuffled_pairs(1, 0)
    text = lines([("uno", ""), *pairs])
    assert parse_pharaoh(cli("align", "-", "--encoder", encoder, stdin=text).out) == [[], *links]
    assert parse_pharaoh(cli("align", "-", stdin=text).out) != [[], *links]


def test_it_helps_a_saved_model_with_words_that_it_never_saw(cli, encoder, tmp_path):
    diglot.Aligner.train(toy_corpus(200, 1).pairs).save(tmp_path / "model")
    pairs, links = shuffled_pairs(20, 1)
    out = cli("align", "-", "--model", tmp_path / "model", "--encoder", encoder, stdin=lines(pairs))
    assert parse_pharaoh(out.out) == links
    aligner = diglot.Aligner.load(tmp_path / "model")
    assert [one.links for one in aligner.align(pairs, encoder=encoder)] == links
    assert aligner.align_pair(*pairs[0], encoder=encoder).links == links[0]
    assert [one.links for one in aligner.stream(pairs, encoder=encoder)] == links


def test_a_sample_guides_the_rest(encoder):
    """These words always come together, so statistics alone cannot tell them apart."""
    pairs = [(f"s{n} uno dos tres s{n}b", f"t{n} three one two t{n}b") for n in range(100, 400)]
    plain = diglot.Aligner.train(pairs)
    guided = diglot.Aligner.train(pairs, encoder=encoder, encoder_sample=30)
    assert [guided.translations(word)[0].word for word in SOURCE_WORDS[:3]] == TARGET_WORDS[:3]
    assert plain.translations("uno")[0].word != "one"


@pytest.mark.parametrize("most", [1, 7, 50, 1000])
def test_the_sample_is_chosen_by_text_and_not_by_position(most, monkeypatch):
    monkeypatch.setattr(bitexts, "_SHARD_CELLS", 2000)
    pairs = [*toy_corpus(150, 3).pairs, ("", "empty")] * 2

    def sample(pairs):
        return [
            pairs[n]
            for n in similarity._sample(read_bitext(pairs, Workplace(), tokenize=False), most)
        ]

    chosen = sample(pairs)
    assert len(set(chosen)) == min(most, len(set(pairs)) - 1)
    assert chosen == [pair for pair in pairs if pair in chosen]
    assert sorted(sample(random.Random(0).sample(pairs, len(pairs)))) == sorted(chosen)


def test_a_long_sentence_is_read_to_its_end(encoder):
    numbers = random.Random(0).choices(range(8), k=200)
    source, target = (side.split() for side in counting(numbers, numbers))
    vectors = word_encoder(encoder).vectors([source, target, [" "]], threads=1)
    assert np.array_equal(np.inner(*vectors[:2]) > 0.9, np.equal.outer(numbers, numbers))
    assert not vectors[2].any()


@pytest.mark.parametrize("window", [1, 2, 30])
def test_windows_cover_every_piece(window):
    for length in range(100):
        starts = window_starts(length, window)
        read = {at for start in starts for at in range(start, min(start + window, length))}
        assert read == set(range(length))


def test_the_blend_equals_its_formula():
    bitext = read_bitext(toy_corpus(40, 5, longest=20).pairs, Workplace(), tokenize=False)
    model, shard, pair = Training().run(bitext), bitext.shard(0), 7
    tokens = [side.ids[side.offsets[pair] : side.offsets[pair + 1]] for side in shard]
    cosines = np.random.default_rng(0).uniform(0, 1, list(map(len, tokens))).astype(np.float32)
    encoded = Similarities(np.array([pair]), np.array([0]), cosines.ravel(), 0)
    scorer = Scorer(model, replace(bitext, similarities=encoded))
    before, after = scorer.translation_grids(shard), scorer.translation_grids(shard)
    scorer.guide.blend(0, shard, after)

    seen = [side.frequencies[own] for side, own in zip(bitext.sides, tokens, strict=True)]
    trust = np.outer(*(n / (n + guide._HALF_TRUSTED) for n in seen))
    weight = np.interp(trust, [0, 1], guide._ENCODER_WEIGHTS)
    power = np.interp(trust, [0, 1], guide._MODEL_WEIGHTS)
    for old, new, turn in zip(before, after, (np.transpose, np.asarray), strict=True):
        own, given = slice(*old.starts[pair : pair + 2]), old.given[pair]
        ratios, found = (grid.cells[own].reshape(old.emitted[pair], -1) for grid in (old, new))
        margins = 2 * turn(cosines) - guide._NEUTRAL - turn(cosines).max(axis=1, keepdims=True)
        expected = turn(weight) * margins + turn(power) * np.log(
            ratios[:, 1 : given + 1] + guide._LEAST_RATIO
        )
        expected = np.exp(np.maximum(expected, guide._LEAST_LOGARITHM))
        np.testing.assert_allclose(found[:, 1 : given + 1], expected, rtol=1e-4)
        assert np.array_equal(np.delete(old.cells, own), np.delete(new.cells, own))


def test_selection_treats_both_sides_alike():
    rng = np.random.default_rng(0)
    for shape in rng.integers(1, 9, (30, 2)):
        view = PairView(*rng.random((3, *shape)) ** 2, *map(rng.random, shape))
        assert np.array_equal(selected(view), selected(view.turned()).T)


def test_an_unlinked_word_goes_along_with_a_neighbour_that_is_like_it():
    links, rare = np.array([[1.0, 0, 0], [0, 0, 0]]), np.zeros(3)
    cosines = np.array([[0.7, 0.67, 0.2], [0.2, 0.2, 0.2]])
    kept = selected(PairView(links, links, cosines, rare[:2], rare))
    assert np.argwhere(kept).tolist() == [[0, 0], [0, 1]]


def test_train_audit_and_tags_take_it(cli, encoder, tmp_path):
    corpus, option = tmp_path / "corpus.txt", ("--encoder", encoder)
    corpus.write_text(lines([counting([0, 1, 2], [2, 0, 1]), counting([3, 4], [4, 3])]))
    assert cli("train", corpus, "-o", tmp_path / "model", *option).status == 0
    assert diglot.Aligner.load(tmp_path / "model").translations("uno")[0].word == "one"
    assert cli("audit", corpus, "-o", tmp_path / "audit.jsonl", *option).status == 0
    assert len((tmp_path / "audit.jsonl").read_text().splitlines()) == 2
    corpus.write_text("<b>uno</b> dos tres ||| three two one\n")
    assert "three two <b>one</b>" in cli("tags", corpus, *option).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--encoder", "./absent/folder"], "no such folder"),
        (["--encoder-sample", 10], "name one with --encoder"),
        (["--encoder", "x", "--encoder-sample", 0], "1 pair or more"),
        (["--encoder", "x", "--method", "ibm1"], "takes no encoder"),
        (["--encoder", "x", "--model", "m", "--encoder-sample", 5], "does not train"),
    ],
)
def test_bad_options_are_refused(options, cause, refusal):
    assert cause in refusal("align", "-", *options, stdin="a ||| b\n")
