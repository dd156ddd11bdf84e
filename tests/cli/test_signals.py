"""A signal ends a command quietly, and leaves no drafts."""

import signal
import subprocess
import sys
import time

import pytest

import diglot

ENDINGS = {signal.SIGINT: 130, signal.SIGTERM: -signal.SIGTERM, signal.SIGHUP: -signal.SIGHUP}

# `diglot convert`, with something done at the moment when a module is about to be imported.
AT_IMPORT = """
import ctypes, os, runpy, signal, sys, time

def interrupt():
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(60)

class Finaliser:
    def __del__(self):
        interrupt()

def as_import_error():
    try:
        interrupt()
    except KeyboardInterrupt:
        sys.excepthook(*sys.exc_info())
    raise ImportError("the library failed to start")

def swallowed():
    try:
        interrupt()
    except BaseException:
        pass

class Hook:
    def find_spec(self, name, *_):
        if name == {module!r}:
            {action}
            for _ in range(6000):
                time.sleep(0.01)

sys.meta_path.insert(0, Hook())
sys.argv[1:] = ["convert", os.devnull, "-o", "-"]
runpy.run_module("diglot", run_name="__main__")
"""


def as_in_a_terminal():
    for number in ENDINGS:
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def writing(spawn, tmp_path):
    """Start a command, and return it once it has a draft and waits for more input."""

    def start(preexec_fn=as_in_a_terminal):
        (output := tmp_path / "out.txt").write_text("old")
        codec = tmp_path / "codec"
        options = {"stdin": subprocess.PIPE, "preexec_fn": preexec_fn}
        process = spawn("-q", "vocab", "encode", codec, "-o", output, **options)
        while not list(tmp_path.glob(".*.partial")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.01)
        return process

    (tmp_path / "words.txt").write_text("one two three\n")
    diglot.Codec.train([tmp_path / "words.txt"], merges=5).save(tmp_path / "codec")
    return start


@pytest.mark.parametrize("number", ENDINGS)
def test_a_signal_leaves_the_old_file_and_no_draft(writing, tmp_path, number):
    with writing() as process:
        for _ in range(20):  # `timeout` and a closing terminal send more than one
            process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (ENDINGS[number], b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["codec", "out.txt", "words.txt"]
    assert (tmp_path / "out.txt").read_text() == "old"


def test_a_hangup_is_ignored_under_nohup(writing, tmp_path):
    process = writing(lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    process.send_signal(signal.SIGHUP)
    assert (process.communicate(b"one\n")[1], process.returncode) == (b"", 0)
    assert (tmp_path / "out.txt").read_text() != "old"


@pytest.mark.parametrize(
    ("module", "action"),
    [
        ("typer", "interrupt()"),
        ("typer", "Finaliser()"),
        ("numpy", "interrupt()"),
        ("numpy", "Finaliser()"),
        ("numpy", "ctypes.CFUNCTYPE(None)(interrupt)()"),
        ("numpy", "as_import_error()"),
        ("numpy", "swallowed()"),
    ],
)
def test_ctrl_c_during_an_import_shows_nothing(module, action):
    command = [sys.executable, "-c", AT_IMPORT.format(module=module, action=action)]
    ended = subprocess.run(command, capture_output=True, preexec_fn=as_in_a_terminal, timeout=50)
    assert (ended.returncode, ended.stderr) == (130, b"")
