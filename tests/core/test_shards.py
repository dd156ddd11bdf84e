import time

import numpy as np
import pytest

from diglot import InputError
from diglot.core.runtime.shards import cut_shards, map_shards, tally_shards
from diglot.core.runtime.threads import thread_count


def test_shards_cover_every_item_once():
    assert cut_shards(np.array([4, 4, 0, 30, 1, 1]), 8) == [(0, 2), (2, 4), (4, 6)]
    assert cut_shards(np.array([], np.int64), 8) == []


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order(threads):
    def slower_first(shard):
        time.sleep((20 - shard) / 5000)
        return shard

    assert list(map_shards(slower_first, range(20), threads)) == list(range(20))


@pytest.mark.parametrize("threads", [1, 3])
def test_each_shard_is_tallied_once(threads):
    tallies = tally_shards(lambda shard, tally: tally.append(shard), range(50), list, threads)
    assert len(tallies) <= threads
    assert sorted(shard for tally in tallies for shard in tally) == list(range(50))


def test_an_error_in_a_shard_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_shards(lambda shard: 1 / shard, range(-5, 50), 2))


def test_zero_threads_are_refused():
    with pytest.raises(InputError, match="threads must be from 1"):
        thread_count(0)
