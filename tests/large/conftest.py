import pytest
from align.toy import toy_corpus

from diglot.align import bitext
from diglot.align.em import training
from diglot.audit.learned import run
from diglot.core import files, token_store
from diglot.core.model_files import LOCK
from diglot.core.runtime import checkpoints
from diglot.corpus import pairs
from diglot.lm import text
from diglot.lm.building import partitions
from diglot.vocab.reading import sources


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    """So that a small corpus has many shards, blocks, buckets and parts."""
    monkeypatch.setattr(bitext, "_SHARD_CELLS", 4000)
    monkeypatch.setattr(training, "_SAMPLE_SHARDS", 4)
    monkeypatch.setattr(token_store, "BLOCK_TOKENS", 3000)
    for module in (files, text, sources):
        monkeypatch.setattr(module, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(pairs, "BATCH_PAIRS", 300)
    monkeypatch.setattr(partitions, "PARTITION_TOKENS", 500)
    monkeypatch.setattr(partitions, "BUCKET_TOKENS", 2000)
    monkeypatch.setattr(run, "PART_TOKENS", 15_000)
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "corpus.txt"
    path.write_text("".join(f"{s} ||| {t}\n" for s, t in toy_corpus(2000, 1, words=400).pairs))
    return path


@pytest.fixture
def temp_dir(tmp_path):
    (tmp_path / "temp").mkdir()
    return tmp_path / "temp"


@pytest.fixture
def output_of(cli, corpus, tmp_path):
    """Run one of `jobs.JOBS`, and return all that it printed and saved."""

    def call(job, *options):
        saved = tmp_path / "saved" / job.split()[-1]
        saved.parent.mkdir(exist_ok=True)
        status, out, err = cli("--quiet", *job.split()[:-1], saved, corpus, *options)
        assert status == 0, err
        paths = sorted(path for path in [saved, *saved.rglob("*")] if path.is_file())
        return out, {one.relative_to(saved): one.read_bytes() for one in paths if one.name != LOCK}

    return call
