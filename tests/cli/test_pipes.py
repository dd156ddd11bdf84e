"""Status 0 means that the work was done, whoever stops reading."""

import os
import subprocess
from pathlib import Path

import pytest
from memory import phrasebook

import diglot


@pytest.fixture
def gone():
    """A pipe whose reader has left."""
    read_end, write_end = os.pipe()
    os.close(read_end)
    yield write_end
    os.close(write_end)


@pytest.fixture
def memory(file):
    pairs = [*phrasebook.pairs(), ("Save %s files.", "Dateien speichern.")]
    return file("memory.tsv", "".join(f"{source}\t{target}\n" for source, target in pairs))


def finish(process):
    return process.communicate(timeout=600)[1], process.returncode


@pytest.mark.parametrize(("most", "status"), [(0, 1), (100_000, 0)])
def test_a_gate_gives_its_status(spawn, gone, memory, most, status):
    said, given = finish(spawn("-q", "audit", memory, "--max-flagged", most, stdout=gone))
    assert given == status
    assert all(line.startswith(b"warning: With") for line in said.splitlines())


def test_a_report_is_written_after_standard_output(spawn, gone, memory, tmp_path):
    report = tmp_path / "report.html"
    assert spawn("audit", memory, "-o", "-", "-o", report, stdout=gone, stderr=gone).wait() == 0
    assert "Save" in report.read_text()


def test_a_model_is_saved(spawn, gone, memory, tmp_path):
    for command in (["train", memory, "-o"], ["align", memory, "--save"]):
        model = tmp_path / command[0]
        assert spawn(*command, model, stdout=gone, stderr=gone).wait() == 0
        assert diglot.Aligner.load(model).method == "joint"


def test_results_outlive_the_reader_of_messages(spawn, cli, gone, memory):
    process = spawn("convert", memory, "-o", "-", stderr=gone)
    assert process.communicate()[0].decode() == cli("convert", memory, "-o", "-").out
    assert process.returncode == 0


@pytest.mark.parametrize("command", [["--version"], ["--help"], ["align"], ["convert", "-o", "-"]])
def test_a_command_that_only_prints_stops_quietly(spawn, gone, memory, command):
    assert finish(spawn("-q", *command, memory, stdout=gone)) == (b"", 0)


def test_it_stops_though_its_input_goes_on(spawn, gone, tmp_path):
    diglot.LanguageModel.train(["a b c"], order=2).save(tmp_path / "lm")
    with spawn("-q", "lm", "predict", tmp_path / "lm", stdin=subprocess.PIPE, stdout=gone) as run:
        run.stdin.write(b"a\n")
        run.stdin.flush()
        assert run.wait(600) == 0


@pytest.mark.parametrize("command", [["--quite"], ["convert", "absent.tsv", "-o", "-"]])
def test_bad_input_keeps_its_status(spawn, gone, command):
    assert spawn(*command, stdout=gone, stderr=gone).wait() == 2


def test_streams_that_are_closed_from_the_start(spawn, memory, tmp_path):
    closed = {"preexec_fn": lambda: os.closerange(0, 3)}
    assert finish(spawn("convert", memory, "-o", tmp_path / "out.tsv", **closed)) == (b"", 0)
    assert len(list(diglot.read_corpus(tmp_path / "out.tsv"))) == len(phrasebook.pairs()) + 1
    assert finish(spawn("convert", memory, "-o", "-", **closed)) == (b"", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error(spawn, memory):
    with Path("/dev/full").open("wb") as full:
        for command in (["--version"], ["-q", "convert", memory, "-o", "-"]):
            message = b"error: standard output: cannot be written: No space left on device\n"
            assert finish(spawn(*command, stdout=full)) == (message, 2)
