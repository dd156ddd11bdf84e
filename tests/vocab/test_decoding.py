import random

import numpy as np
import pytest
from vocab.samples import STYLES

import diglot


@pytest.mark.parametrize(
    ("style", "stream", "message"),
    [
        ("separators", "a <cap>", "token 2: '<cap>' must come before a lower-case letter"),
        ("separators", "<cap> <cap> a", "token 1: '<cap>' must come before"),
        ("separators", "<cap> 1", "token 1: '<cap>' must come before"),
        ("separators", "a <upper> 1", "token 2: '<upper>' must come before"),
        ("separators", "<sc_sep> a", "token 1: '<sc_sep>' must follow a letter"),
        ("separators", "a <sc_sep> .", "token 2: '<sc_sep>' must come before a letter"),
        ("separators", "a <cc_sep> <cap> b", "token 2: '<cc_sep>' must come before"),
        ("separators", ". <cc_sep> a", "token 2: '<cc_sep>' must follow"),
        ("separators", "a ▁ b", "token 2: '▁' is never written between two letters"),
        ("separators", "<us_sep> <e>", "token 2: '<e>' must be inside a number"),
        ("separators", "a 1 <e>", "token 3: '<e>' must be inside a number"),
        ("separators", "a <0xC3> b", "token 2: '<0xC3>' does not start a whole UTF-8"),
        ("separators", "<0xED> <0xA0> <0x80>", "token 1: '<0xED>' does not start a whole UTF-8"),
        ("separators", "a zzzzzz", "token 2: 'zzzzzz' is not a token of this codec"),
        ("separators", "a <unk>", "token 2: '<unk>' is a marker that this codec never writes"),
        ("separators", "<cc> a b </cc>", "token 1: '<cc>' is a marker that this codec never"),
        ("boundaries", "a </cc>", "token 2: '</cc>' closes no word"),
        ("boundaries", "<cc> a b", "token 4: the end comes before the word's </cc>"),
        ("boundaries", "<cc> a . </cc>", "token 3: '.' comes before the word's </cc>"),
        ("boundaries", "<cc> a </cc>", "token 3: '</cc>' closes a word that is not split"),
        ("boundaries", "a <us> b", "token 2: '<us>' continues a word that has no boundaries"),
        ("boundaries", "<us> 1", "token 2: '1' continues a word that has no boundaries"),
    ],
)
def test_an_impossible_stream_is_refused_with_its_position(codecs, style, stream, message):
    with pytest.raises(diglot.InputError) as caught:
        codecs[style].decode(stream.split())
    assert str(caught.value).startswith(message)


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([300, -1], "token 2: -1 is not an id"),
        ([10**30], "token 1: 10+ is not an id"),
        (np.array([300, 99_999]), "token 2: 99999 is not an id"),
        ([300, "a"], "token 2: expected all tokens or all ids"),
        ([1.0], "token 1: expected all tokens or all ids"),
        (["a", ""], "token 2: '' is not a token"),
    ],
)
def test_bad_ids_are_refused(codec, items, message):
    with pytest.raises(diglot.InputError, match=message):
        codec.decode(items)


def test_a_word_may_be_cut_as_a_language_model_would_cut_it(codec):
    assert codec.decode("<cap> s <sc_sep> e <sc_sep> l <sc_sep> f") == "Self"


def test_no_tokens_are_no_text(codec):
    assert codec.decode([]) == codec.decode("") == codec.decode(codec.encode("").ids) == ""


@pytest.mark.parametrize("style", STYLES)
def test_any_stream_gives_text_or_a_position(codecs, style):
    codec, rng = codecs[style], random.Random(1)
    markers = "<us_sep> <cc_sep> <sc_sep>" if style == "separators" else "<us> <cc> </cc>"
    tokens = f"a self 1 . ▁ <nl> <cap> <upper> <e> <0xC3> <0xA9> <0x00> {markers}".split()
    outcomes = []
    for _ in range(1000):
        try:
            text = codec.decode(rng.choices(tokens, k=rng.randint(1, 5)))
            outcomes.append(codec.decode(codec.encode(text)) == text)
        except diglot.InputError as error:
            outcomes.append(str(error).split()[0])
    assert set(outcomes) == {True, "token"}
