import gzip
import json
import subprocess
import sys

import pytest
from vocab.samples import AWKWARD, ENGLISH_JAVA, GERMAN_NAMES, random_text, write_tree

import diglot

TEXT = "\ufeff" + "\n".join([*AWKWARD, random_text(1, 200)])


@pytest.mark.parametrize("form", [[], ["--ids"]])
@pytest.mark.parametrize("text", [TEXT, TEXT + "\n", "", "\n", " "], ids=range(5))
def test_decode_undoes_encode(cli, codec_path, form, text):
    tokens = cli("vocab", "encode", codec_path, *form, stdin=text).out
    assert tokens.count("\n") == text.count("\n")
    assert cli("vocab", "decode", codec_path, *form, stdin=tokens)[:2] == (0, text)


@pytest.mark.parametrize("threads", [1, 3])
def test_encode_prints_the_librarys_tokens(cli, codec, codec_path, monkeypatch, threads):
    monkeypatch.setattr("diglot.vocab.reading.sources.BLOCK_BYTES", 500)
    lines = [" ".join(codec.encode(line)) for line in TEXT.split("\n")]
    out = cli("vocab", "encode", codec_path, "--threads", threads, stdin=TEXT).out
    assert out.split("\n") == lines


def test_json_has_tokens_ids_and_spans_by_line(cli, codec, codec_path):
    out = cli("vocab", "encode", codec_path, "--json", stdin="x\nif Self").out
    tokens = ["if", "<cap>", "self"]
    assert json.loads(out.splitlines()[1]) == {
        "tokens": tokens,
        "ids": [codec.tokens.index(token) for token in tokens],
        "spans": [[0, 2], [3, 3], [3, 7]],
    }


def test_files_can_be_compressed(cli, codec_path, tmp_path):
    write_tree(tmp_path, {"text.gz": gzip.compress(TEXT.encode())})
    cli("vocab", "encode", codec_path, tmp_path / "text.gz", "-o", tmp_path / "tokens.xz")
    assert cli("vocab", "decode", codec_path, tmp_path / "tokens.xz").out == TEXT


def test_tokens_as_an_editor_saves_them(cli, codec_path):
    assert cli("vocab", "decode", codec_path, stdin="\ufeff if\t x \r\nx\r").out == "if x\nx\n"


def test_bad_input_is_named_by_line(refusal, codec_path, monkeypatch):
    monkeypatch.setattr("diglot.vocab.reading.sources.BLOCK_BYTES", 4)
    message = refusal("vocab", "decode", codec_path, stdin="a\nb\n\nc\na <cap>\n")
    assert "standard input, line 5, token 2: '<cap>' must come before" in message
    message = refusal("vocab", "decode", codec_path, "--ids", stdin="300\n300 x")
    assert "line 2, token 2: 'x' is not an id" in message
    assert "line 2: byte 0xff" in refusal("vocab", "encode", codec_path, stdin=b"a\n\xff")


def test_a_folder_that_is_no_codec_is_refused(refusal, tmp_path):
    assert "not a diglot model" in refusal("vocab", "encode", tmp_path)


def test_learn_passes_its_options_on(cli, tmp_path):
    options = "--style boundaries --no-case --no-bpe --same-case off --keep a_b".split()
    _, _, err = cli("vocab", "learn", "-", "-o", tmp_path / "c", *options, stdin="x")
    assert "Lossless codec" in err
    out = cli("vocab", "encode", tmp_path / "c", stdin="Filesize_x a_b").out
    assert out == "<cc> Filesize <us> x </cc> a_b"
    assert (
        "warning: wrote 1 <unk>" in cli("vocab", "encode", tmp_path / "c", "--ids", stdin="y").err
    )


def test_lossy_steps_are_marked_and_reported(cli, tmp_path):
    tree = write_tree(tmp_path / "tree", {"de/A.java": GERMAN_NAMES, "en/B.java": ENGLISH_JAVA})
    options = ["--non-english", "words,files", "--min-freq", "2"]
    _, _, err = cli("vocab", "learn", tree, "-o", tmp_path / "c", *options)
    assert "LOSSY codec" in err
    assert "non-English files removed 1 file, 1 whole project, 10 tokens" in err
    assert f"dropped file {tree / 'de/A.java'}" in err
    assert f"vanished project {tree / 'de'}" in err
    manifest = json.loads((tmp_path / "c/manifest.json").read_text())
    assert manifest["model"]["settings"]["lossy"] == list(diglot.Codec.load(tmp_path / "c").lossy)
    _, _, err = cli("vocab", "encode", tmp_path / "c", stdin="zebra datei datei")
    assert "LOSSY encoding: 1 <unk>, 2 <non-English>" in err


def test_export_and_learn_from_codes(cli, codec, codec_path, tmp_path):
    cli("vocab", "export", codec_path, "-o", tmp_path / "codes")
    cli("vocab", "learn", "--codes", tmp_path / "codes", "--merges", 10, "-o", tmp_path / "c")
    assert diglot.Codec.load(tmp_path / "c").merges == codec.merges[:10]


def test_split_prints_a_line_for_each_line(cli, codec_path):
    for options in ([], ["--codec", codec_path]):
        out = cli("vocab", "split", *options, stdin="\ufeffmax_filesize\r\n\r\n->\r\nutf16.URL").out
        assert out == "max file size\n\n\nutf 16 URL\n"


def test_only_the_non_english_steps_need_an_extra(python_code, tmp_path):
    script = """
import sys
sys.modules.update(wordfreq=None, matplotlib=None)
from diglot.cli.main import run
code, codec = sys.argv[1:]
commands = [
    ["learn", code, "-o", codec],
    ["encode", codec, code, "-o", codec + ".tokens"],
    ["decode", codec, codec + ".tokens"],
    ["split", code],
    ["stats", code],
    ["learn", code, "-o", codec, "--non-english", "words"],
]
print([run(["vocab", *command]) for command in commands])
"""
    command = [sys.executable, "-c", script, python_code / "tool.py", tmp_path / "c"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.endswith("[0, 0, 0, 0, 0, 2]\n")
    assert 'pip install ".[code]"' in done.stderr.splitlines()[-1]
