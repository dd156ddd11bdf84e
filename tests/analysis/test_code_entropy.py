import json
import math
from pathlib import Path

import pytest

import diglot

CODE = Path(json.__file__).parent


def test_the_bits_are_those_of_a_language_model_on_the_tokens():
    files = {"a.txt": "getSize(x);\nsetSize(x);\n", "b.txt": "setSize(x);\ngetSize(x);\n"}
    result = diglot.code_entropy(files, order=2, bpe=False)
    (held_out,) = result.files
    (training,) = (text for name, text in files.items() if name != held_out.name)
    codec = diglot.Codec.train([training], bpe=False)
    model = diglot.LanguageModel.train([" ".join(codec.encode(training))], order=2)
    tokens = codec.encode(files[held_out.name]).tokens
    steps = enumerate([*tokens, "</s>"])
    bits = -sum(math.log2(model.probability(token, tokens[:n])) for n, token in steps)
    assert (result.original_tokens, result.tokens, result.spelt_tokens) == (10, len(tokens), 0)
    assert result.bits_per_original_token == pytest.approx(bits / 10, rel=1e-5)
    assert held_out.starts.tolist() == [0, 7, 8, 9, 10, 12, 19, 20, 21, 22]
    assert held_out.bits.sum() == pytest.approx(bits, rel=1e-5)


def test_all_settings_are_scored_on_the_same_original_tokens():
    settings = [{}, {"style": "boundaries", "merges": 0}, {"bpe": False, "camel": False}]
    results = [diglot.code_entropy(CODE, order=3, **options) for options in settings]
    assert len({result.original_tokens for result in results}) == 1
    assert len({result.tokens for result in results}) == 3


def test_making_every_word_unknown_does_not_pay():
    whole, lossy = (diglot.code_entropy(CODE, bpe=False, min_freq=n) for n in (0, 10**6))
    assert lossy.lossy == ("min-freq",)
    assert lossy.bits > whole.bits


def test_the_command(cli):
    status, out, _ = cli("vocab", "entropy", CODE, "--order", 3, "--merges", 100, "--json")
    assert status == 0
    assert json.loads(out)["bits"] == diglot.code_entropy(CODE, order=3, merges=100).bits


def test_one_file_is_too_few(refusal):
    assert "two different files" in refusal("vocab", "entropy", CODE / "tool.py")
