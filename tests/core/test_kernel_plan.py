"""`diglot warm`, and the plan that it follows."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import diglot
from diglot.core.runtime.machine import ahead

SCRIPT = Path(__file__).parents[2] / "scripts" / "kernel_plan.py"


def test_the_plan_is_what_the_jobs_ask_for(tmp_path):
    subprocess.run([sys.executable, SCRIPT, tmp_path / "plan"], check=True)
    asked, planned = (
        sorted(path.read_text().splitlines()) for path in (tmp_path / "plan", ahead.PLAN)
    )
    assert asked == planned, f"run {SCRIPT.name}"


@pytest.fixture
def short_plan(monkeypatch, tmp_path):
    steps = [step for step in ahead.plan() if step.kernel.endswith(("_count_words", "_copy_out"))]
    monkeypatch.setattr(ahead, "plan", lambda: steps)
    monkeypatch.setenv("DIGLOT_CACHE", str(tmp_path))
    ahead._planned_file.cache_clear()
    yield
    ahead._planned_file.cache_clear()


def test_warm_compiles_what_is_missing_into_the_named_folder(short_plan, cli, tmp_path):
    first, again = cli("warm"), cli("warm")
    assert first.out == again.out == f"{tmp_path / 'kernels'}\n"
    assert ("Compiled 2 loops" in first.err, "Compiled 0 loops" in again.err) == (True, True)
    assert len(list(tmp_path.glob("kernels/*.kernel"))) == 2


def test_warm_refuses_a_folder_that_it_cannot_write(short_plan, tmp_path):
    (tmp_path / "kernels").touch()
    with pytest.raises(diglot.InputError, match="cannot be saved"):
        diglot.warm()


def test_a_helper_compiles_what_it_is_asked_for_and_ends_with_its_parent(monkeypatch, tmp_path):
    monkeypatch.setenv("DIGLOT_CACHE", str(tmp_path))
    number = next(n for n, step in enumerate(ahead.plan()) if step.kernel.endswith("_count_words"))
    program = (
        "from diglot.core.runtime.machine import ahead; ahead._IDLE_SECONDS = 1; ahead._help()"
    )
    with ahead.python_process(program) as helper:
        helper.stdin.write(f"{json.dumps([number])}\n".encode())
        helper.stdin.flush()
        helper.wait()
    assert ahead._planned_file(number).read()
    with ahead.python_process(program.replace("= 1;", "= 1000;")) as helper:
        helper.stdin.close()
        assert helper.wait(timeout=60) == 0
