import json
import random

import pytest
from align.toy import parse_pharaoh

from diglot import Aligner, InputError


def pieces_of(word, subwords, rng):
    cuts = sorted(rng.sample(range(1, len(word)), rng.randrange(min(len(word), 3))))
    pieces = [word[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    if subwords == "bpe":
        return [f"{piece}@@" for piece in pieces[:-1]] + pieces[-1:]
    if rng.random() < 0.2:
        return ["▁", *(f"<0x{byte:02X}>" for byte in word.encode())]
    return ["▁", *pieces] if rng.random() < 0.2 else [f"▁{pieces[0]}", *pieces[1:]]


def in_pieces(text, subwords, rng):
    """The pieces, and the word that each is part of."""
    words = [pieces_of(word, subwords, rng) for word in text.split()]
    return " ".join(map(" ".join, words)), [n for n, word in enumerate(words) for _ in word]


@pytest.mark.parametrize("subwords", ["sentencepiece", "bpe"])
def test_pieces_get_exactly_the_links_of_their_words(subwords, toy, cli, tmp_path):
    rng = random.Random(0)
    pairs = [(source.replace("a", "ä"), target.replace("n", "語")) for source, target in toy.pairs]
    pairs[5] = ("", "alone")
    split = [[in_pieces(side, subwords, rng) for side in pair] for pair in pairs]
    by_words = Aligner.train(pairs).align(pairs)
    expected = [
        {
            (a, b): confidence
            for a, i in enumerate(source[1])
            for b, j in enumerate(target[1])
            if (confidence := dict(zip(one.links, one.confidences, strict=True)).get((i, j)))
        }
        for (source, target), one in zip(split, by_words, strict=True)
    ]
    texts = [(source[0], target[0]) for source, target in split]
    text = "".join(f"{source} ||| {target}\n" for source, target in texts)
    printed = cli("align", "-", "--subwords", subwords, "--save", tmp_path / "m", stdin=text).out
    assert parse_pharaoh(printed) == list(map(list, expected))
    assert Aligner.load(tmp_path / "m").align(pairs) == by_words
    streaming = "align", "-", "--subwords", subwords, "--model", tmp_path / "m", "--stream"
    assert cli(*streaming, stdin=text).out == printed
    found = Aligner.train(texts, subwords=subwords).align(texts, subwords=subwords)
    assert [dict(zip(one.links, one.confidences, strict=True)) for one in found] == expected
    assert [[token.text for token in one.target] for one in found] == [t.split() for _, t in texts]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    words = {"house": "東京", "cat": "ネコ", "dog": "学校", ".": "。"}
    pairs = [(f"{a} {b}", f"{words[a]} {words[b]}") for a in words for b in words if a != b]
    Aligner.train(pairs * 3, tokenize=True).save(path := tmp_path_factory.mktemp("pieces") / "m")
    return path


@pytest.mark.parametrize(
    ("line", "links"),
    [
        ("▁ho use ▁cat . ||| ▁ 東 京 ネコ 。", "0-0 0-1 0-2 1-0 1-1 1-2 2-3 3-4"),
        ("▁house ▁cat. ||| ▁東京ネ コ。", "0-0 1-0 1-1"),  # pieces that hold several words
        ("▁house▁cat ▁ ||| 東京 ネコ ▁", "0-0 0-1"),
        ("▁ ||| ▁", ""),
    ],
)
def test_raw_text_is_tokenised_across_its_pieces(line, links, cli, model):
    command = "align", "-", "--model", model, "--subwords", "sentencepiece", "--tokenize"
    assert cli(*command, stdin=f"{line}\n" * 2).out == f"{links}\n" * 2
    assert (
        json.loads(cli(*command, "--json", stdin=line).out)["source_tokens"][0] == line.split()[0]
    )


@pytest.mark.parametrize(
    ("source", "subwords"),
    [
        ("▁house <0xFF> <0x0A> <0xC2> <0xA0> ▁cat", "sentencepiece"),
        ("▁house </s> ▁cat", "sentencepiece"),
        ("@@ hou@@ se cat@@", "bpe"),
    ],
)
def test_odd_pieces_shift_no_link(source, subwords, model):
    target = "東京 ネコ" if subwords == "bpe" else "▁東京 ▁ネコ"
    (found,) = Aligner.load(model).align([(source, target)], subwords=subwords, tokenize=False)
    assert [i for i, j in found.links if j == 1] == [len(source.split()) - 1]


@pytest.mark.parametrize(
    ("line", "subwords", "cause"),
    [
        ("a@@ b ||| c", "sentencepiece", "use --subwords bpe"),
        ("▁a b ||| ▁c", "bpe", "use --subwords sentencepiece"),
        ("a b ||| c", "sentencepiece", "no piece has"),
    ],
)
def test_pieces_of_another_kind_are_refused(line, subwords, cause, refusal):
    assert cause in refusal("align", "-", "--subwords", subwords, stdin=line)


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="choose from sentencepiece, bpe"):
        Aligner.train([("a", "b")], subwords="wordpiece")


def test_sentences_without_spaces_and_too_many_pieces_are_told(cli):
    text = "▁a ▁b ||| ▁" + " 語" * 30 + "\n"
    _, out, err = cli(
        "align", "-", "--subwords", "sentencepiece", stdin=text * 3 + text[:-1] + " 語" * 5000
    )
    assert "add --tokenize" in err
    assert "line 4: not aligned" in err
    assert out.endswith("\n\n")
