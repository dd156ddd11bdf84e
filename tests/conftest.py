import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("DIGLOT_DATA", ROOT.parent / "shared" / "data"))

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before any kernel is compiled or loaded
os.environ.setdefault("DIGLOT_CACHE", str(ROOT / ".test_cache"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real corpora, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("needs the evaluation data, in DIGLOT_DATA or ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def shared_cases():
    """Small inputs that earlier releases got wrong, beside the corpora."""
    if not (folder := DATA.parent / "cases").is_dir():
        pytest.skip("needs the folder cases beside the evaluation data")
    return folder


@pytest.fixture
def file(tmp_path):
    """Write a file byte for byte, and return its path."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding, "surrogateescape"))
        return path

    return write


@pytest.fixture(scope="session")
def msgfmt():
    """Whether `msgfmt -c` accepts a catalog."""
    if not shutil.which("msgfmt"):
        pytest.skip("needs GNU gettext")
    return lambda path: (
        not subprocess.run(["msgfmt", "-c", "-o", os.devnull, path], capture_output=True).returncode
    )


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    """Run a command in this process: `cli("align", path, stdin="...")`."""
    from diglot.cli.main import run
    from diglot.core.progress import log

    def call(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capsysbinary.readouterr()
        level = log.level
        status = run([str(argument) for argument in arguments])
        log.setLevel(level)
        out, err = capsysbinary.readouterr()
        return Outcome(status, out.decode(), err.decode())

    return call


@pytest.fixture
def refusal(cli):
    """Run a command that must fail as bad input does, and return its one message."""

    def call(*arguments, stdin=b""):
        status, _, err = cli("--quiet", *arguments, stdin=stdin)
        assert status == 2, err
        (message,) = err.splitlines()
        return message

    return call


@pytest.fixture
def spawn():
    """Start a command as a process of its own, for what needs real pipes or signals."""

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-m", "diglot", *map(str, arguments)]
        return subprocess.Popen(command, **(pipes | options))

    return start
