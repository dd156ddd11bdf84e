import gzip
import json
import signal
import subprocess

import pytest
from align.toy import parse_pharaoh, toy_corpus

import diglot
from diglot.align import bitext
from diglot.align.em import training
from diglot.align.options import METHODS


def write(path, pairs):
    path.write_text("".join(f"{source} ||| {target}\n" for source, target in pairs))
    return path


def test_links_are_right_and_rounds_are_shown(cli, toy, toy_file):
    status, out, err = cli("align", toy_file, "--rounds", 2, "--ibm1-rounds", 3)
    assert status == 0
    assert diglot.alignment_error(parse_pharaoh(out), toy.links).aer < 0.02
    assert err.count("log-likelihood") == 2 * (2 + 3)
    assert "in 300 pairs." in err


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_repeats_its_links(cli, toy_file, tmp_path, method):
    trained = cli("align", toy_file, "--method", method, "--save", tmp_path / "model")
    assert trained.out.count("-") > 1000
    assert cli("align", toy_file, "--model", tmp_path / "model").out == trained.out
    some_lines = "".join(toy_file.read_text().splitlines(keepends=True)[7:9])
    alone = cli("align", "-", "--model", tmp_path / "model", stdin=some_lines)
    assert alone.out.splitlines() == trained.out.splitlines()[7:9]


@pytest.mark.parametrize("method", METHODS)
def test_any_number_of_threads_gives_the_same_bytes(cli, toy_file, tmp_path, monkeypatch, method):
    monkeypatch.setattr(bitext, "_SHARD_CELLS", 2000)
    monkeypatch.setattr(training, "_SAMPLE_SHARDS", 4)
    results = []
    for threads in (1, 2, 7):
        model = tmp_path / str(threads)
        out = cli(
            "align", toy_file, "--method", method, "--threads", threads, "--save", model, "--json"
        )
        results.append((out.out, (model / "manifest.json").read_text()))
    assert results[0] == results[1] == results[2]


def test_every_way_to_give_a_corpus_gives_the_same_links(cli, toy, toy_file, tmp_path):
    expected, text = cli("align", toy_file).out, toy_file.read_text()
    variants = {
        "tight.txt": text.replace(" ||| ", "|||").encode(),
        "windows.txt": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "unended.txt": text.rstrip().encode(),
        "spaces.txt": text.replace(" ", "\u2028", 9).replace(" ", "\f", 9).encode(),
        "packed.txt.gz": gzip.compress(text.encode()),
        "table.tsv": text.replace(" ||| ", "\t").encode(),
    }
    for name, content in variants.items():
        (tmp_path / name).write_bytes(content)
        assert cli("align", tmp_path / name).out == expected, name
    assert cli("align", "-", stdin=text).out == expected
    for name, side in zip("st", zip(*toy.pairs, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(side) + "\n")
    assert cli("align", "-s", tmp_path / "s", "-t", tmp_path / "t").out == expected


@pytest.mark.parametrize("method", METHODS)
def test_empty_pairs_leave_the_others_as_they_were(cli, toy_file, monkeypatch, method):
    monkeypatch.setattr(bitext, "_SHARD_CELLS", 2000)
    monkeypatch.setattr(training, "_SAMPLE_SHARDS", 4)
    lines = toy_file.read_text().splitlines()
    expected = cli("align", toy_file, "--method", method).out.splitlines()
    for at, line in ((300, ""), (120, "only here |||"), (50, " ||| nur hier"), (0, "")):
        lines.insert(at, line)
        expected.insert(at, "")
    _, out, err = cli("align", "-", "--method", method, stdin="\n".join(lines) + "\n")
    assert out.splitlines() == expected
    assert "300 pairs; skipped 4 with an empty side" in err


@pytest.mark.parametrize("method", METHODS)
def test_one_pair_is_a_corpus(cli, method):
    status, out, _ = cli("align", "-", "--method", method, stdin="house|||maison")
    assert (status, out) == (0, "0-0\n")


def test_a_long_pair_is_aligned_and_an_overlong_one_is_reported(cli, toy, tmp_path):
    source = " ".join(source for source, _ in toy.pairs).split()[:2000]
    long = " ".join(source), " ".join(toy.dictionary[word] for word in source)
    overlong = "a " * (bitext.MAX_TOKENS + 1), "b"
    corpus = write(tmp_path / "long.txt", [*toy.pairs, overlong, long])
    _, out, err = cli("align", corpus, "--rounds", 1, "--ibm1-rounds", 2)
    *_, skipped, links = parse_pharaoh(out)
    assert skipped == []
    assert sum(i == j for i, j in links) > 0.99 * len(links) > 1900
    assert "long.txt, line 301: not aligned" in err
    assert "skipped 1 too long" in err


def test_raw_text_gives_tokens_spans_and_confidences(cli, toy_file, tmp_path, toy):
    cli("train", toy_file, "-o", tmp_path / "model")
    word, translation = next(iter(toy.dictionary.items()))
    line = f"😀 {word.upper()}, <b>%1$s</b>\u2028 ||| 😀 {translation}, <b>%1$s</b>\n\n"
    _, out, _ = cli("align", "-", "--tokenize", "--model", tmp_path / "model", stdin=line)
    record, blank = map(json.loads, out.splitlines())
    assert record["source_tokens"] == ["😀", word.upper(), ",", "<b>", "%1$s", "</b>"]
    for side in ("source", "target"):
        assert [record[side][a:b] for a, b in record[f"{side}_spans"]] == record[f"{side}_tokens"]
    assert record["links"] == [[n, n] for n in range(6)]
    assert all(0.5 < confidence <= 1 for confidence in record["confidences"])
    assert record["score"] == pytest.approx(sum(record["confidences"]) / 6, abs=1e-3)
    assert (blank["links"], blank["score"]) == ([], 0)
    assert "add --tokenize" in cli("align", toy_file, "--model", tmp_path / "model").err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a ||| b\nno separator\n", "line 2: no |||"),
        (b"a ||| b\n\xff ||| c\n", "line 2: byte 0xff"),
        (b"", "the corpus is empty"),
        (b"\n a |||\n", "nothing to learn from"),
    ],
)
def test_bad_corpora_are_refused(refusal, tmp_path, content, cause):
    (tmp_path / "bad.txt").write_bytes(content)
    message = refusal("align", tmp_path / "bad.txt")
    assert "bad.txt" in message
    assert cause in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--rounds 0", "rounds must be from 1"),
        ("--threads 0", "threads must be from 1"),
        ("--threshold 1.5", "between 0 and 1"),
        ("--method merge --symmetrize union", "cannot be symmetrised"),
        ("--direction forward --symmetrize union", "need --direction both"),
        ("--model nowhere", "no such model"),
        ("--model nowhere --method ibm1", "cannot go with --method"),
    ],
)
def test_bad_options_are_refused(refusal, toy_file, options, cause):
    assert cause in refusal("align", toy_file, *options.split())


def test_a_model_of_one_direction_refuses_the_other(cli, refusal, toy_file, tmp_path):
    cli("align", toy_file, "--method", "hmm", "--direction", "reverse", "--save", tmp_path / "m")
    message = refusal("align", toy_file, "--model", tmp_path / "m", "--direction", "forward")
    assert "only in the reverse direction" in message


def test_a_damaged_model_is_refused(cli, refusal, toy_file, tmp_path):
    cli("align", toy_file, "--save", tmp_path / "model")
    pairs = next((tmp_path / "model").glob("*pairs*"))
    pairs.write_bytes(b"\x7f" * pairs.stat().st_size)
    assert "damaged" in refusal("align", toy_file, "--model", tmp_path / "model")


def test_a_users_folder_is_never_replaced(refusal, toy_file, tmp_path):
    assert "not a diglot model" in refusal("align", toy_file, "--save", tmp_path)
    assert "not a diglot model" in refusal("train", toy_file, "-o", tmp_path)
    assert list(tmp_path.iterdir()) == [toy_file]


def test_an_interruption_leaves_the_old_model(cli, spawn, toy_file, tmp_path):
    expected = cli("align", toy_file, "--save", tmp_path / "model").out
    corpus = write(tmp_path / "large.txt", toy_corpus(3000, seed=2).pairs)
    process = spawn(
        *("align", corpus, "--rounds", 1000, "--save", tmp_path / "model"),
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    next(line for line in process.stderr if b"hmm round" in line)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert cli("align", toy_file, "--model", tmp_path / "model").out == expected
