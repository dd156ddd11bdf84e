import json
import subprocess
from itertools import cycle, islice

import pytest

import diglot
from diglot import Aligner, InputError


@pytest.fixture(scope="module")
def aligner(toy):
    return Aligner.train(toy.pairs)


@pytest.fixture(scope="module")
def model(aligner, tmp_path_factory):
    aligner.save(path := tmp_path_factory.mktemp("stream") / "model")
    return path


def test_an_iterator_is_answered_pair_by_pair(aligner, toy):
    pairs, taken = [*toy.pairs[:20], ("", "x")], []
    results = aligner.stream(taken.append(pair) or pair for pair in pairs)
    for number, expected in enumerate(aligner.align(pairs), 1):
        assert next(results) == expected
        assert len(taken) == number


def test_an_endless_text_can_be_read_in_batches(aligner, toy):
    results = aligner.stream(cycle(toy.pairs[:3]), at_once=False)
    assert list(islice(results, 3)) == aligner.align(toy.pairs[:3])


def test_a_corpus_is_read_only_as_far_as_needed(aligner, toy_file, file):
    results = aligner.stream(diglot.read_corpus(toy_file, file("bad.txt", "a ||| b ||| c\n")))
    assert next(results).pair.line == 1
    with pytest.raises(InputError, match=r"bad\.txt"):
        list(results)


def test_a_pipe_gets_each_answer_before_its_next_line(aligner, model, toy, spawn):
    pairs = [*toy.pairs[:3], ("", "")]
    with spawn("align", "-", "--model", model, "--stream", stdin=subprocess.PIPE) as process:
        for pair, expected in zip(pairs, aligner.align(pairs), strict=True):
            process.stdin.write(f"{' ||| '.join(pair)}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{expected}\n"
        _, err = process.communicate()
    assert process.returncode == 0
    assert b"in 3 pairs; skipped 1 with an empty side" in err


@pytest.mark.parametrize("options", ["", "--json", "--tokenize", "--direction reverse"])
def test_streaming_changes_no_result(options, cli, model, toy_file):
    command = "align", toy_file, "--model", model, *options.split()
    assert cli(*command, "--stream").out == cli(*command).out


def test_a_bad_line_stops_after_the_answers_before_it_or_is_skipped(cli, model):
    command, text = ("align", "-", "--model", model, "--stream", "--json"), "a ||| b\nc\nd ||| e\n"
    status, out, err = cli(*command, stdin=text)
    assert (status, json.loads(out)["source"]) == (2, "a")
    assert "line 2" in err
    assert len(cli(*command, "--on-error", "skip", stdin=text).out.splitlines()) == 3


def test_a_warning_is_given_once(aligner, caplog):
    list(aligner.stream(iter([("a\xa0b", "c")] * 3)))
    assert caplog.text.count("no-break") == 1
