import socket
import time
from itertools import count

import distributed
import psutil
import pytest
from align.toy import toy_corpus
from large.jobs import ALIGN, BUILD, JOBS

import diglot
from diglot.core.runtime import cluster


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            **options,
        ) as local,
        distributed.Client(local, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def on_cluster(client, temp_dir):
    client.wait_for_workers(2)
    return "--scheduler", client.scheduler.address, "--temp-dir", temp_dir


def test_the_test_cluster_listens_on_loopback_alone(client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = [c for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


@pytest.mark.parametrize("job", JOBS)
def test_output_is_the_same_on_a_cluster(job, output_of, client, on_cluster, temp_dir):
    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    expected, before = output_of(job), executed()
    assert output_of(job, *on_cluster) == expected
    assert executed() > before
    assert not list(temp_dir.iterdir())


def test_a_client_can_be_passed_and_stays_open(client):
    pairs = toy_corpus(300, 2).pairs
    local, remote = (diglot.Aligner.train(pairs, scheduler=one) for one in (None, client))
    assert list(remote.align(pairs)) == list(local.align(pairs))
    assert client.submit(abs, -1).result() == 1


def test_shards_travel_once_and_only_the_root_of_the_counts_comes_back(
    cli, corpus, on_cluster, monkeypatch
):
    calls = {"keep": 0, "_result": 0}

    def counting(name):
        original = getattr(cluster.Cluster, name)

        def method(*arguments):
            calls[name] += 1
            return original(*arguments)

        monkeypatch.setattr(cluster.Cluster, name, method)

    for name in calls:
        counting(name)
    assert cli("align", corpus, "--ibm1-rounds", 3, "--rounds", 4, *on_cluster).status == 0
    chunks = 4
    assert calls["keep"] == chunks
    assert calls["_result"] <= 7 + chunks


def test_a_worker_killed_in_mid_round_changes_nothing(output_of, client, on_cluster, monkeypatch):
    expected, original, results = output_of(ALIGN), cluster.Cluster._result, count()
    victim = psutil.Process(min(client.run(lambda: psutil.Process().pid).values()))

    def kill_then_wait(self, task):
        if next(results) == 6:
            victim.kill()
        return original(self, task)

    monkeypatch.setattr(cluster.Cluster, "_result", kill_then_wait)
    assert output_of(ALIGN, *on_cluster) == expected
    assert not victim.is_running()


def test_workers_of_another_version_are_refused(
    output_of, refusal, corpus, on_cluster, tmp_path, monkeypatch
):
    _, files = output_of(BUILD)
    saved = tmp_path / "saved" / "model"
    monkeypatch.setattr(diglot, "__version__", "99.0")
    message = refusal("lm", "build", corpus, "-o", saved, *on_cluster)
    assert "and this is diglot 99.0; install the same on both" in message
    assert {name: (saved / name).read_bytes() for name in files} == files


def test_an_unreachable_scheduler_gets_one_message(spawn, corpus, temp_dir):
    with socket.socket() as taken:  # bound, so that nothing else can listen there
        taken.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        process = spawn("align", corpus, "--scheduler", address, "--temp-dir", temp_dir)
        out, err = process.communicate()
    assert (process.returncode, out) == (2, b"")
    (message,) = err.decode().splitlines()
    assert f"the scheduler {address} cannot be reached" in message
    assert not list(temp_dir.iterdir())


@pytest.mark.parametrize("address", ["", " "])
def test_an_empty_address_starts_no_cluster(address, refusal, corpus):
    assert "must be an address" in refusal("align", corpus, "--scheduler", address)


def test_the_folder_of_a_killed_run_is_removed_by_the_next(cli, corpus, on_cluster, temp_dir):
    left = temp_dir / "diglot-cluster-old"
    left.mkdir()
    for name in ("lock", "in-use", "0"):
        (left / name).touch()
    assert cli("align", corpus, *on_cluster).status == 0
    assert not left.exists()


def test_workers_hold_nothing_after_a_run(output_of, client, on_cluster):
    output_of(ALIGN, *on_cluster)
    for _ in range(100):
        if not (held := sum(client.run(lambda dask_worker: len(dask_worker.data)).values())):
            break
        time.sleep(0.1)
    assert held == 0
