import random
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from vocab import oracle
from vocab.samples import AWKWARD, COMMON, MIXES, STYLES, random_text

import diglot

TRAINING = [random_text(0, 300, COMMON)]


def train(steps, **options):
    merges = {"merges": 40} if steps["bpe"] else {}
    return diglot.Codec.train(TRAINING, **steps, **merges, **options)


@pytest.mark.parametrize("style", STYLES)
def test_every_mix_of_steps_gives_back_every_text(style):
    for seed, steps in enumerate(MIXES):
        same_case = ("frequency", "original", "off")[seed % 3]
        codec = train(steps, style=style, same_case=same_case, keep="if None A_b 1e a1 __")
        text = "\n".join([*AWKWARD, random_text(seed, 600)])
        encoding = codec.encode(text)
        assert codec.decode(encoding.tokens) == text, steps
        assert codec.decode(" ".join(encoding)) == text, steps
        if steps["bpe"]:
            assert codec.decode(encoding.ids) == text, steps
            assert [codec.tokens[n] for n in encoding.ids] == encoding.tokens


@pytest.mark.parametrize("style", STYLES)
def test_every_mix_of_steps_encodes_as_the_plain_encoder_does(style):
    for seed, steps in enumerate(MIXES):
        codec = train(steps, style=style, same_case="off")
        text = random_text(seed, 60)
        assert codec.encode(text).tokens == oracle.Encoder(codec, style, **steps).encode(text), (
            steps
        )


@pytest.mark.parametrize("style", STYLES)
def test_awkward_texts_come_back_when_they_stand_alone(codecs, style):
    assert [codecs[style].decode(codecs[style].encode(text)) for text in AWKWARD] == AWKWARD


@pytest.mark.parametrize("style", STYLES)
def test_characters_from_all_of_unicode_are_never_unknown(codecs, style):
    points = [*range(0x3000), *random.Random(1).sample(range(0xE000, 0x110000), 5000)]
    text = "".join(f"{c}a{c}B {c}{c}" for c in map(chr, points))
    encoding = codecs[style].encode(text)
    assert "<unk>" not in encoding.tokens
    assert " ".join(encoding).split() == encoding.tokens
    assert codecs[style].decode(encoding.ids) == text


@pytest.mark.parametrize("style", STYLES)
def test_the_whole_standard_library_comes_back(codecs, style, tmp_path):
    root = Path(sysconfig.get_path("stdlib"))
    paths = [p for p in root.rglob("*.py") if "site-packages" not in p.relative_to(root).parts]
    # A few of its test files are meant not to be UTF-8.
    library = "".join(path.read_bytes().decode(errors="replace") for path in paths).encode()
    assert len(library) > 5_000_000
    (tmp_path / "text").write_bytes(library)
    codecs[style].encode_file(tmp_path / "text", tmp_path / "tokens")
    codecs[style].decode_file(tmp_path / "tokens", tmp_path / "decoded")
    is_same = (tmp_path / "decoded").read_bytes() == library  # spares pytest a diff of megabytes
    assert is_same


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("text", ["x=f(1);", "ab", "aB", "中"])
def test_a_very_long_line_or_word_comes_back(style, text):
    long = text * (100_000 // len(text))
    codec = diglot.Codec.train([long], style=style)
    assert codec.decode(codec.encode(long).ids) == long


@pytest.mark.parametrize("style", STYLES)
def test_spans_cover_the_text_in_order(codecs, style):
    codec, text = codecs[style], random_text(5, 400)
    encoding = codec.encode(text)
    assert (np.diff(encoding.spans[:, 0]) >= 0).all()
    covered = np.zeros(len(text), bool)
    for token, (start, end) in zip(encoding, encoding.spans, strict=True):
        covered[start:end] = True
        if token.isascii() and token.isalnum():
            assert text[start:end].lower() == token.lower()
        elif token in ("<cap>", "<upper>", "<cc_sep>", "<sc_sep>", "<cc>", "</cc>"):
            assert start == end
    assert {text[n] for n in np.flatnonzero(~covered)} == {" "}


@pytest.mark.parametrize("style", STYLES)
def test_whatever_a_lossy_codec_writes_can_be_decoded(style):
    everything = diglot.NonEnglish(words=True, blocks=True)
    for seed, steps in enumerate(MIXES[::3]):
        codec = train(steps, style=style, min_freq=seed % 4, non_english=everything)
        encoding = codec.encode(random_text(seed, 300) + "\ndie datei wird nicht mehr verwendet.")
        assert codec.decode(encoding).endswith("\n<non-eng-contents>.")
        assert codec.decode(encoding.ids).endswith("\n<non-eng-contents>.")
