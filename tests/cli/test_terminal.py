import os

import pytest

import diglot

pty = pytest.importorskip("pty")

STEERING = "\x1b]0;owned\x07\x9b2J"
SHOWN = r"\x1b]0;owned\x07\x9b2J"


def on_a_terminal(spawn, *arguments):
    ours, theirs = pty.openpty()
    with spawn("-q", *arguments, stdout=theirs, stderr=theirs) as process:
        process.wait()
    os.close(theirs)
    with os.fdopen(ours, "rb", 0) as screen:
        return screen.read(1 << 16).decode()


def test_results_cannot_steer_a_terminal_and_are_exact_in_a_pipe(spawn, cli, file, tmp_path):
    diglot.LanguageModel.train([f"a {STEERING}"], order=2).save(tmp_path / "lm")
    diglot.Aligner.train([("a", STEERING)]).save(tmp_path / "aligner")
    for command in (["lm", "predict", tmp_path / "lm", "a"], ["lexicon", tmp_path / "aligner"]):
        screen = on_a_terminal(spawn, *command)
        assert SHOWN.lower() in screen.lower()
        assert "\x1b" not in screen
        assert STEERING.lower() in cli(*command).out.lower()


def test_a_message_cannot_either(refusal):
    assert SHOWN in refusal("align", f"{STEERING}.txt")
