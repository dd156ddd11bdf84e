import multiprocessing
import pickle
from operator import methodcaller

import pytest
import torch
from quality.tiny import column, scored

from diglot import QualityModel


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_used_model_scores_alike_in_a_worker(hts_model, test_rows, method):
    score = methodcaller("score", column(test_rows, "src"), column(test_rows, "mt"))
    torch.set_num_threads(2)  # a forked child has none of these threads, and must not wait for them
    try:
        expected = score(hts_model)
        with multiprocessing.get_context(method).Pool(1) as pool:
            found = pool.apply_async(score, [hts_model]).get(120)
    finally:
        torch.set_num_threads(1)
    assert found.signature == expected.signature
    assert column(found.segments, "low") == pytest.approx(
        column(expected.segments, "low"), abs=1e-5
    )


def test_tuned_encoders_dup_heads_and_precision_are_kept(train, train_rows, dev_rows, tmp_path):
    tuned = train(train_rows[:64], dev_rows[:30], max_epochs=1, nr_frozen_epochs=0)
    tuned.train_dup(dev_rows[30:90], max_epochs=1).save(tmp_path / "model")
    model = QualityModel.load(tmp_path / "model", precision="int8")
    expected = scored(model, dev_rows[:5])
    assert scored(pickle.loads(pickle.dumps(model)), dev_rows[:5]) == expected
    assert repr(tuned) == "<QualityModel: trained, hts, no reference, calibrated>"
    assert "hts + DUP" in repr(model)


def test_results_are_pickled_and_have_a_short_repr(hts_model, test_rows):
    systems = {name: column(test_rows[:40], name) for name in ("mt", "ref")}
    compared = hts_model.compare(column(test_rows[:40], "src"), systems, resamples=20)
    for result in (compared, hts_model.evaluate(test_rows[:40])):
        assert pickle.loads(pickle.dumps(result)) == result
        assert len(repr(result)) < 1000
