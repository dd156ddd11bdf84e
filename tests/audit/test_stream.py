import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from align.toy import toy_corpus

import diglot

KNOWN = toy_corpus(900, seed=3, words=350, longest=14).pairs
GOOD = [pair for pair in toy_corpus(60, seed=5, words=350).pairs if len(pair[0]) > 50]
WRONG = GOOD[0][0], GOOD[1][1]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    diglot.TranslationModel.train(KNOWN).save(path := tmp_path_factory.mktemp("stream") / "model")
    return path


def lines(pairs):
    return "".join("\t".join(pair) + "\n" for pair in pairs)


def test_a_risk_depends_on_its_pair_and_the_model_alone(model):
    loaded, rng = diglot.TranslationModel.load(model), random.Random(0)
    pairs = [
        *GOOD,
        *KNOWN[:5],
        *[WRONG] * 10,
        (GOOD[2][0], " "),
        ("", ""),
        (f"{GOOD[2][0]}.", GOOD[2][1]),
    ]
    pairs += [(source, " ".join(target.split()[: rng.randint(1, 8)])) for source, target in GOOD]
    whole = [one.risk for one in diglot.audit(pairs, model=loaded).findings]
    assert [one.risk for one in diglot.audit_stream(pairs[::-1], model=loaded)][::-1] == whole
    assert [next(diglot.audit_stream([pair], model=loaded)).risk for pair in pairs] == whole
    assert min(whole) < 0.1 < 0.5 < whole[pairs.index(WRONG)]


def test_each_line_is_answered_before_the_next_comes(model, spawn):
    process = spawn("audit", "-", "--model", model, "--stream", stdin=subprocess.PIPE)
    answers = []
    for line in (" ||| ".join(GOOD[0]), f"{GOOD[0][0]} ||| ", "", " ||| ".join(WRONG)):
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()
        answers.append(json.loads(process.stdout.readline()))
    assert process.communicate()[0] == b""
    assert [(one["line"], one["flagged"]) for one in answers] == [
        (1, False),
        (2, True),
        (3, False),
        (4, True),
    ]
    assert [one["reasons"][0]["kind"] for one in answers[1::2]] == ["empty", "wrong"]


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_clean_works_in_a_pipe_and_keeps_other_columns(cli, model, stream):
    rows = [(f"http://a.example/{n}", *pair, "0.9") for n, pair in enumerate([*GOOD[:5], WRONG])]
    options = "--model", model, "--columns", "2,3", *stream
    status, out, err = cli("clean", "-", "-o", "-", *options, stdin=lines(rows))
    assert (status, out) == (0, lines(rows[:5]))
    assert "1 left out" in err


def test_clean_stops_when_its_reader_leaves(model, spawn):
    process = spawn("clean", "-", "--model", model, "--stream", "-o", "-", stdin=subprocess.PIPE)
    process.stdout.close()
    process.stdin.write(lines(GOOD).encode())
    process.stdin.flush()
    process.wait(600)  # though its input is still open
    assert b"Kept" not in process.stderr.read()


@pytest.mark.parametrize(
    ("line", "more"), [('{"source": null, "target": "a"}', []), ("u\t\t", ["--columns", "2,3"])]
)
def test_a_line_without_a_source_is_empty(cli, model, line, more):
    answer = cli("audit", "-", "--model", model, "--stream", *more, stdin=f"{line}\n").out
    assert json.loads(answer)["reasons"][0]["kind"] == "empty"


def test_an_unclear_first_line_does_not_set_the_format(cli, model):
    command = "clean", "-", "-o", "-", "--model", model, "--stream", "--on-error", "skip"
    assert cli(*command, stdin=f"a ||| b\tc\n{lines(GOOD[:2])}")[:2] == (0, lines(GOOD[:2]))
    status, _, err = cli(*command, "--columns", "3,4", stdin=lines(GOOD[:2]))
    assert (status, "no line could be read" in err) == (2, True)


def test_a_bad_line_stops_the_stream_or_is_skipped(cli, model, tmp_path):
    text = f"{lines(GOOD[:2])}no tab\n".encode() + b"a\xff\tb\n" + lines(GOOD[2:3]).encode()
    status, out, err = cli("audit", "-", "--model", model, "--stream", stdin=text)
    assert (status, len(out.splitlines())) == (2, 2)
    assert "line 3" in err
    options = "--model", model, "--stream", "--on-error", "skip", "--rejected", tmp_path / "bad.tsv"
    assert cli("clean", "-", "-o", "-", *options, stdin=text)[:2] == (0, lines(GOOD[:3]))
    assert (tmp_path / "bad.tsv").read_bytes() == b"no tab\na\xff\tb\n"


@pytest.mark.parametrize("stream", [[], ["--stream"]])
@pytest.mark.parametrize(("dedupe", "kept"), [("exact", [0, 2, 3, 4]), ("near", [0, 3])])
def test_duplicates_go_and_the_first_stays(cli, model, dedupe, kept, stream):
    source, target = GOOD[0]
    pairs = [GOOD[0], GOOD[0], (f"{source.capitalize()}!", f"{target}!")]
    pairs += [(f"{source} {n}", f"{target} {n}") for n in (17, 240)]
    options = "--model", model, "--dedupe", dedupe, *stream
    assert cli("clean", "-", "-o", "-", *options, stdin=lines(pairs)).out == lines(
        pairs[n] for n in kept
    )


@pytest.mark.parametrize(
    ("source", "target", "is_flagged"),
    [
        ("12 | 13 | 14", "12 | 13 | 14", True),
        ("https://a.example/x", "https://a.example/x", True),
        ("Read the whole story", "...", True),
        ("%s: %d", "%s: %d", False),
        ("150%", "150 %", False),
        ("and", "&", False),
        ("<template arguments error>", "<Template-Argumente-Fehler>", False),
    ],
)
def test_a_segment_needs_words(source, target, is_flagged):
    (finding,) = diglot.audit([(source, target)]).findings
    assert any(r.kind == "wordless" and r.risk > 0.5 for r in finding.reasons) == is_flagged


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ([], "needs a --model"),
        (["--model", "M", "-o", "report.html"], "writes JSON lines"),
        (["--model", "M", "--top", "3"], "goes with none of"),
    ],
)
def test_bad_requests_are_refused(refusal, model, more, cause):
    more = [model if one == "M" else one for one in more]
    assert cause in refusal("audit", "-", "--stream", *more, stdin="a ||| b\n")


def test_opusfilter_runs_the_documented_configuration(model, tmp_path):
    page = (Path(__file__).parents[2] / "docs/crawls.md").read_text()
    (tmp_path / "steps.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "crawl.model").symlink_to(model)
    diglot.write_corpus(
        [WRONG, *GOOD[:9]], source=tmp_path / "crawl.en", target=tmp_path / "crawl.de"
    )
    command = [Path(sys.executable).with_name("opusfilter"), "steps.yaml"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "kept.de").read_text().splitlines() == [target for _, target in GOOD[:9]]
