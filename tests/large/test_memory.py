import re
import tempfile

import pytest
from large.jobs import ALIGN, BUILD, JOBS

from diglot.core.runtime import budget, stash
from diglot.core.runtime.workplace import RUNTIME_BYTES
from diglot.lm.building import training


@pytest.fixture
def spill(monkeypatch):
    """After a call, all that can go to disk does."""

    def start():
        monkeypatch.setattr(stash.Stash, "_has_room", lambda self, _: self._allowance > 1e18)
        monkeypatch.setattr(training, "fits_in_memory", lambda *_: False)

    return start


@pytest.mark.parametrize("job", JOBS)
def test_output_is_the_same_on_disk(job, output_of, spill, temp_dir):
    expected = output_of(job)
    spill()
    assert output_of(job, "--memory", "600M", "--temp-dir", temp_dir, "--threads", 3) == expected
    assert not list(temp_dir.iterdir())


@pytest.mark.parametrize(
    ("text", "size"),
    [("2G", 2e9), ("2g", 2e9), ("1.5 GB", 1.5e9), ("800M", 8e8), (" 1GiB ", 2**30), (10**9, 1e9)],
)
def test_sizes_are_read_as_people_write_them(text, size):
    assert budget.memory_limit(text) == size


def test_the_default_and_a_share_come_from_the_machine():
    assert budget.memory_limit(None) == budget.memory_limit("80%") < budget.machine_memory()


@pytest.mark.parametrize("text", ["", "2", "lots", "-1G", "1,5G"])
def test_an_unclear_size_is_refused(text, refusal, corpus):
    assert "like 800M" in refusal("align", corpus, f"--memory={text}")


@pytest.mark.parametrize(
    ("job", "room", "advice"),
    [
        (ALIGN, 1_000_000, "--prune"),
        ("train -o model", 1_000_000, "--save"),
        ("audit -o findings.jsonl", 1_000_000, "raise --memory"),
        (BUILD, 1_000_000, "--order"),
        ("vocab learn --language text -o codec", 10_000, "--include"),
    ],
)
def test_a_model_that_cannot_fit_is_refused_with_its_size(
    job, room, advice, refusal, corpus, tmp_path, temp_dir
):
    *command, name = job.split()
    limit = f"{(RUNTIME_BYTES + room) // 1000}K"
    message = refusal(*command, tmp_path / name, corpus, "--memory", limit, "--temp-dir", temp_dir)
    assert re.search(r"needs about [\d,]+ MB of memory", message)
    assert advice in message
    assert not (tmp_path / name).exists()
    assert not list(temp_dir.iterdir())


def test_pruning_shrinks_the_model(output_of):
    plain, pruned = (
        sum(map(len, output_of(ALIGN, *options)[1].values())) for options in ([], ["--prune", 0.3])
    )
    assert pruned < plain


@pytest.mark.parametrize("job", [ALIGN, BUILD, "train -o model"])
def test_a_full_disk_gets_one_message_and_leaves_the_old_model(
    job, output_of, spill, refusal, corpus, tmp_path, temp_dir, monkeypatch
):
    _, files = output_of(job)
    saved = tmp_path / "saved" / "model"
    spill()
    monkeypatch.setattr(
        tempfile,
        "TemporaryFile",
        lambda buffering=-1, **_: open("/dev/full", "r+b", buffering),  # noqa: PTH123, SIM115
    )
    message = refusal(*job.split()[:-1], saved, corpus, "--temp-dir", temp_dir)
    assert f"{temp_dir}: temporary files cannot be written: No space left" in message
    assert {name: (saved / name).read_bytes() for name in files} == files


def test_a_missing_temporary_folder_is_named(refusal, corpus, tmp_path):
    assert "absent: no such folder" in refusal("align", corpus, "--temp-dir", tmp_path / "absent")
