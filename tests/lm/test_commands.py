import json
import subprocess
import sys

import pytest

from diglot import LanguageModel

TEXT = "I love you\nI love tea\nyou love éclairs\nwe love you\n"


@pytest.fixture
def saved(cli, tmp_path):
    status, _, err = cli("lm", "build", "-", "-o", tmp_path / "lm", "--order", 3, stdin=TEXT)
    assert status == 0
    assert "0.5, 1 and 1.5" in err
    assert "9 1-grams" in err
    return tmp_path / "lm"


def words_in(line):
    return line.split("\t")[::2]


def test_build_options_reach_the_model(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Yes, yes, no.\n")
    options = "--smoothing GLM --order 3 --tokenize --prune 0,1 --max-vocabulary 2".split()
    files = [tmp_path / "a.txt", "-", "--held-out", tmp_path / "a.txt"]
    assert cli("lm", "build", *files, "-o", tmp_path / "lm", *options, stdin="no!").status == 0
    model = LanguageModel.load(tmp_path / "lm")
    assert (model.smoothing, model.order, model.vocabulary) == ("glm", 3, [",", "no"])
    assert model._ngrams.to_bundle().settings["prune"] == [0, 1]


def test_score(cli, saved):
    text = "I love coffee\n\nwe love tea\n"
    model = LanguageModel.load(saved)
    total = json.loads(cli("lm", "score", saved, "-", "--json", stdin=text).out)
    expected = model.score(text.splitlines())
    assert total["perplexity"] == expected.perplexity
    assert total["perplexity_without_oov"] == expected.perplexity_without_oov
    assert (total["tokens"], total["oov"]) == (9, 1)
    _, out, err = cli("lm", "score", saved, "-", stdin=text)
    assert f"{expected.perplexity:.4f}" in out
    assert "1 blank line in standard input" in err

    rows = cli("lm", "score", saved, "-", "--words", stdin=text).out.splitlines()
    assert [len(row.split("\t")) for row in rows] == [5, 2, 5]
    rows = cli("lm", "score", saved, "-", "--sentences", "--json", stdin=text).out.splitlines()
    log10 = model.score_sentence("I love coffee").log10_probability
    assert json.loads(rows[0]) == {"log10_probability": pytest.approx(log10), "oov": 1}


def test_one_query(cli, saved):
    lines = cli("lm", "predict", saved, "we", "love", "-k", 2).out.splitlines()
    assert [words_in(line) for line in lines] == [["you"], ["tea"]]
    (found,) = json.loads(cli("lm", "predict", saved, "--prefix", "é", "--json").out)
    assert found == {
        "word": "éclairs",
        "probability": LanguageModel.load(saved).probability("éclairs"),
    }
    assert cli("lm", "predict", saved, "--prefix", "q")[:2] == (0, "")


def test_explain(cli, saved):
    assert "threshold" in cli("lm", "predict", saved, "I love", "--explain").out
    found = json.loads(cli("lm", "predict", saved, "I love", "--explain", "--json").out)
    assert found["lists"][0]["context"] == ["I", "love"]
    assert len(found["reads"]) == found["sorted_accesses"]


def test_a_stream_has_one_answer_a_line(cli, saved, tmp_path):
    queries = "\ufeffwe love\r\nI love\tt\r\n\r\n\tq\r\n"
    (tmp_path / "queries").write_bytes(queries.encode())
    out = cli("lm", "predict", saved, "-k", 1, stdin=queries).out
    assert [words_in(line) for line in out.splitlines()] == [["you"], ["tea"], ["I"], [""]]
    assert cli("lm", "predict", saved, "-k", 1, "--queries", tmp_path / "queries").out == out


def test_a_pipe_is_answered_before_it_closes(spawn, saved):
    with spawn("lm", "predict", saved, "-k", 1, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"we love\n")
        process.stdin.flush()
        assert process.stdout.readline().startswith(b"you\t")
    assert process.returncode == 0


def test_each_line_of_a_pipe_is_scored_before_the_next(spawn, saved):
    model = LanguageModel.load(saved)
    with spawn("lm", "score", saved, "-", "--sentences", stdin=subprocess.PIPE) as process:
        for line in ("we love tea", "", "éclairs"):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            expected = model.score_sentence(line).log10_probability
            assert float(process.stdout.readline()) == pytest.approx(expected, abs=1e-6)
    assert process.returncode == 0


def test_score_without_markers(cli, saved):
    line = ["lm", "score", saved, "-", "--json", "--no-eos"]
    found = json.loads(cli(*line, "--no-bos", "--words", stdin="love you").out)
    expected = LanguageModel.load(saved).score_sentence("love you", bos=False, eos=False)
    assert found["token_log10_probabilities"] == expected.token_log10_probabilities
    assert json.loads(cli(*line, stdin="coffee").out)["perplexity_without_oov"] is None


def test_mix(cli, refusal, saved, tmp_path):
    LanguageModel.train(["we drink coffee"], order=2).save(other := tmp_path / "other")
    line = ["lm", "mix", saved, other, "-o", tmp_path / "mix"]
    assert cli(*line, "--weights", "3, 1").out == f"0.75\t{saved}\n0.25\t{other}\n"
    assert cli(*line, "--tune", "-", stdin="we drink tea\n").status == 0
    expected = LanguageModel.mix([saved, other], tune=["we drink tea"])
    assert LanguageModel.load(tmp_path / "mix").weights == expected.weights
    assert cli("lm", "predict", tmp_path / "mix", "we drink").out.startswith("coffee\t")
    assert "takes numbers" in refusal(*line, "--weights", "half,half")
    assert "4 weights for 2 models" in refusal(*line, "--weights", "0,7 0,3")
    assert "standard input has no word" in refusal(*line, "--tune", "-")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_completes_the_last_word(spawn, saved):
    import os

    keyboard, terminal = os.openpty()
    with spawn("lm", "predict", saved, "-k", 1, stdin=terminal) as process:
        os.write(keyboard, b"we love t\nwe love \n\x04")
        out, _ = process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert [line.split()[1] for line in out.decode().splitlines()[:2]] == ["tea", "you"]


def test_savings(cli, saved):
    arguments = ["lm", "savings", saved, "-", "-k", 1, "--last-word", "--json"]
    found = json.loads(cli(*arguments, stdin="we love you\nwe love tea\nwe love coffee\n").out)
    assert found == {"savings": pytest.approx((1 + 2 / 3 + 0) / 3), "words": 3, "oov": 1, "k": 1}


def test_export_and_import(cli, saved, tmp_path):
    assert cli("lm", "export", saved, "-o", tmp_path / "a.arpa.gz").status == 0
    assert cli("lm", "import", tmp_path / "a.arpa.gz", "-o", tmp_path / "back").status == 0
    assert cli("lm", "export", saved).out.startswith("\\data\\\nngram 1=9\n")
    there, back = (LanguageModel.load(p).score([TEXT]) for p in (saved, tmp_path / "back"))
    assert back.perplexity == pytest.approx(there.perplexity)


def test_refusals(refusal, saved, tmp_path):
    build = ["lm", "build", "-o", tmp_path / "new"]
    assert "standard input has no words" in refusal(*build, "-")
    assert "missing.txt: cannot be read" in refusal(*build, tmp_path / "missing.txt")
    assert "line 2" in refusal(*build, "-", stdin=b"a\n\xe9\n")
    assert "whole numbers" in refusal(*build, "-", "--prune", "0,x")
    assert "no such model" in refusal("lm", "score", tmp_path / "new", "-")
    assert "k must be" in refusal("lm", "predict", saved, "-k", 0)
    assert "line 2: more than one tab" in refusal("lm", "predict", saved, stdin="a\na\tb\tc\n")
    assert "line 1: byte 0xe9 is not utf-8" in refusal("lm", "predict", saved, stdin=b"\xe9\n")
    assert "either" in refusal("lm", "predict", saved, "a", "--queries", "-")
    assert "line 1" in refusal("lm", "import", "-", "-o", tmp_path / "new", stdin="\\data\\\n")
