import pytest

from diglot.align.em.training import Trainer


@pytest.fixture
def interrupted(cli, corpus, temp_dir, monkeypatch):
    """Press Ctrl-C after some rounds. Returns the checkpoint."""

    def call(rounds, *options, error=KeyboardInterrupt):
        original, left = Trainer._round, iter(range(rounds, -1, -1))

        def round_or_stop(*arguments):
            if not next(left):
                raise error
            original(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(Trainer, "_round", round_or_stop)
            assert cli("align", corpus, "--temp-dir", temp_dir, *options).status != 0
        return next(temp_dir.iterdir(), None)

    return call


@pytest.mark.parametrize(
    ("method", "rounds"), [("joint", 1), ("joint", 5), ("joint", 8), ("ibm2", 12), ("diagonal", 6)]
)
def test_a_rerun_resumes_and_gives_the_same(method, rounds, interrupted, cli, corpus, temp_dir):
    options = "--method", method, "--json"
    expected = cli("align", corpus, *options).out
    assert interrupted(rounds, *options)
    _, out, err = cli("align", corpus, *options, "--temp-dir", temp_dir)
    assert f"Resuming after round {rounds} of" in err
    assert out == expected
    assert not list(temp_dir.iterdir())


def test_other_settings_or_text_start_afresh(interrupted, cli, corpus, temp_dir, tmp_path):
    interrupted(3)
    edited = tmp_path / "edited.txt"
    lines = corpus.read_text().splitlines(keepends=True)
    edited.write_text("".join([*lines[:-2], lines[-1], lines[-2]]))
    for arguments in ([edited], [corpus, "--rounds", 2], [corpus, "--prune", 0.1]):
        status, _, err = cli("align", *arguments, "--temp-dir", temp_dir)
        assert status == 0
        assert "Resuming" not in err


def test_a_damaged_checkpoint_is_reported_and_not_used(interrupted, cli, corpus, temp_dir):
    path = interrupted(3)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    _, out, err = cli("align", corpus, "--temp-dir", temp_dir)
    assert "starting afresh" in err
    assert out == cli("align", corpus).out


def test_an_error_leaves_no_checkpoint(interrupted):
    assert interrupted(3, error=MemoryError) is None
