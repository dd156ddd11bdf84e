"""Each method learns what it should from ratings whose mean and noise are known."""

import numpy as np
import pytest
import torch
from quality.tiny import (
    CLEAR_NOISE,
    QUICK,
    VAGUE_NOISE,
    by_noise,
    column,
    make_encoder,
    rated_rows,
    scored,
)

from diglot import InputError, ModelError, QualityModel
from diglot.core.neural.encoders import Encoder, load_encoder
from diglot.quality import training
from diglot.quality.settings import TrainingSettings


def correlation(model, rows):
    return np.corrcoef(column(scored(model, rows), "score"), column(rows, "truth"))[0, 1]


def own_sigmas(model, rows):
    """σ before calibration."""
    bare = QualityModel(model._network, type(model._record)("test"), "bare")
    return by_noise(rows, column(scored(bare, rows), "sigma"))


def test_every_model_learns_the_score(mse_model, hts_model, reference_model, test_rows):
    for model in (mse_model, hts_model, reference_model):
        assert correlation(model, test_rows) > 0.9


def test_hts_recovers_the_noise(hts_model, test_rows):
    assert own_sigmas(hts_model, test_rows) == pytest.approx((CLEAR_NOISE, VAGUE_NOISE), abs=0.07)


def test_kl_learns_the_raters_spread_even_where_they_agree_exactly(train, train_rows, test_rows):
    def rated(row):
        spread = 0.9 * (row["noise"] == VAGUE_NOISE)
        return row | {"score": row["truth"], "z_scores": f"[{-spread}, 0, {spread}]"}

    model = train(list(map(rated, train_rows)), None, loss="kl")
    clear, vague = own_sigmas(model, test_rows)
    assert vague == pytest.approx(0.9, abs=0.12)
    # Where raters agree, σ is not 0: it also covers the tiny head's own error, of about 0.13.
    assert clear < 0.17


@pytest.mark.parametrize("loss", ["mse", "squared", "hts_approx"])
def test_dup_predicts_the_first_models_error(mse_model, test_rows, loss):
    model = mse_model.train_dup(rated_rows(1000, seed=4), **QUICK, loss=loss, max_epochs=6)
    assert column(scored(model, test_rows), "score") == column(
        scored(mse_model, test_rows), "score"
    )
    assert own_sigmas(model, test_rows) == pytest.approx((CLEAR_NOISE, VAGUE_NOISE), abs=0.13)


def test_dup_takes_errors_beside_f1_and_notices_another_models(mse_model, caplog):
    rows = rated_rows(200, seed=4)
    scores = column(scored(mse_model, rows), "score")
    given = [r | {"f1": s, "score": abs(r["score"] - s)} for r, s in zip(rows, scores, strict=True)]
    models = [mse_model.train_dup(data, max_epochs=2) for data in (rows, given)]
    computed, read = (column(scored(model, rows), "sigma") for model in models)
    assert read == pytest.approx(computed, rel=1e-3)
    assert "f1 differs" not in caplog.text
    mse_model.train_dup([row | {"f1": 50} for row in given], max_epochs=1)
    assert "f1 differs" in caplog.text
    with pytest.raises(InputError, match="score must hold the error"):
        mse_model.train_dup([row | {"f1": 0} for row in rows])


def test_rows_that_the_model_trained_on_get_a_warning(mse_model, train_rows, test_rows, caplog):
    mse_model.calibrate(test_rows)
    assert "trained on some" not in caplog.text
    mse_model.calibrate(train_rows[:50])
    assert "trained on some" in caplog.text


def test_an_ensemble_is_the_mixture_of_its_seeds(train, test_rows, tmp_path):
    rows = test_rows[:20]
    members = [train(max_epochs=1, seed=seed) for seed in (5, 6)]
    scores = np.array([column(scored(member, rows), "score") for member in members])
    assert np.ptp(scores, axis=0).min() > 0
    for number, member in enumerate(members):
        member.save(tmp_path / str(number))
    joined = QualityModel.load([tmp_path / "0", tmp_path / "1"])
    for model in (train(max_epochs=1, seed=5, ensemble=2), joined):
        segments = scored(model, rows)
        assert column(segments, "score") == pytest.approx(scores.mean(0), abs=1e-5)
        assert column(segments, "score_variance") == pytest.approx(scores.var(0), abs=1e-5)


def test_a_second_head_encodes_nothing_again(train, hts_model, monkeypatch):
    encoded, forward = [], Encoder.forward
    monkeypatch.setattr(
        Encoder, "forward", lambda e, rows: encoded.extend(rows) or forward(e, rows)
    )
    train(max_epochs=1, loss="mse")
    assert len(encoded) < 5  # probes for the cache's shape


def test_training_stops_early_and_keeps_the_best_epoch(train, train_rows, dev_rows, caplog):
    caplog.set_level("INFO", "diglot")
    opposite = [row | {"score": -row["score"]} for row in dev_rows[:100]]
    stopped = train(train_rows[:200], opposite, loss="mse", patience=2)
    assert "Epoch 3:" in caplog.text
    assert "Epoch 4:" not in caplog.text
    first = train(train_rows[:200], opposite, loss="mse", max_epochs=1)
    assert scored(stopped, opposite) == scored(first, opposite)


def test_fine_tuning_learns_what_a_frozen_encoder_hides(train, train_rows, test_rows, tmp_path):
    settings = {"pool": "cls", "layer": 1, "hidden_sizes": [4], "loss": "mse", "max_epochs": 3}
    data = train_rows[:1200], train_rows[1200:1300]
    tuned = train(*data, **settings, nr_frozen_epochs=0.3, encoder_learning_rate=0.002)
    assert correlation(tuned, test_rows) > max(
        correlation(train(*data, **settings), test_rows), 0.9
    )
    tuned.save(tmp_path / "tuned")
    assert scored(QualityModel.load(tmp_path / "tuned"), test_rows) == scored(tuned, test_rows)


@pytest.mark.parametrize(
    ("kind", "sizes"), [("xlm-roberta", {}), ("distilbert", {}), ("t5", {"d_ff": 32, "d_kv": 4})]
)
def test_other_kinds_of_encoder_are_tuned_and_saved(train, dev_rows, tmp_path, kind, sizes):
    rows, encoder = dev_rows[:20], make_encoder(tmp_path / kind, kind=kind, **sizes)
    model = train(
        rows, rows, pretrained_model=encoder, features=True, nr_frozen_epochs=0, max_epochs=1
    )
    model.save(tmp_path / "model")
    assert scored(QualityModel.load(tmp_path / "model"), rows) == scored(model, rows)


def test_learning_rates_decay_from_the_top_layer_down(encoder):
    settings = TrainingSettings(
        encoder_learning_rate=1.0, layerwise_decay=0.5, keep_embeddings_frozen=False
    )
    loaded = load_encoder(str(encoder))
    groups = training.layerwise_groups(loaded, settings)
    rates = {weights: group["full_lr"] for group in groups for weights in group["params"]}
    top, bottom = (layer.output.dense.weight for layer in loaded.network.encoder.layer[::-1])
    words = loaded.network.embeddings.word_embeddings.weight
    assert [rates[top], rates[bottom], rates[words]] == [1, 0.5, 0.125]
    assert len(training.layerwise_groups(loaded, TrainingSettings())) == 2


@pytest.mark.parametrize("changes", [{}, {"nr_frozen_epochs": 0.5}, {"pool": "max", "ensemble": 2}])
def test_a_resumed_run_ends_as_an_unbroken_one(train, train_rows, tmp_path, monkeypatch, changes):
    data, changes = (
        (train_rows[:48], train_rows[48:68]),
        changes | {"max_epochs": 2, "batch_size": 16},
    )
    unbroken, step, steps = train(*data, **changes), training.TrainingRun._step, []

    def interrupted_once(*arguments):
        steps.append(arguments[-1])
        if len(steps) == 5:
            raise KeyboardInterrupt
        step(*arguments)

    monkeypatch.setattr(training, "SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(training.TrainingRun, "_step", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(*data, **changes, checkpoints=tmp_path / "run")
    resumed = train(*data, **changes, checkpoints=tmp_path / "run")
    assert steps[:7] == [0, 1, 2, 3, 4, 4, 5]
    assert scored(resumed, data[1]) == scored(unbroken, data[1])
    assert not (tmp_path / "run").exists()


def test_training_goes_on_from_a_model_with_another_loss(mse_model, train, test_rows, tmp_path):
    mse_model.save(tmp_path / "mse")
    model = train(load_from_checkpoint=tmp_path / "mse", loss="hts", learning_rate=0, max_epochs=1)
    before, after = (column(scored(m, test_rows), "score") for m in (mse_model, model))
    assert after == pytest.approx(before, abs=1e-5)
    assert model._network.members[0].design.has_sigma


def test_training_leaves_the_callers_random_numbers_alone(train):
    state = torch.get_rng_state()
    train(max_epochs=1)
    assert torch.get_rng_state().equal(state)


def test_a_saved_model_scores_alike_and_checks_its_encoder(reference_model, test_rows, tmp_path):
    reference_model.save(tmp_path / "model")
    loaded = QualityModel.load(tmp_path / "model", encoder=make_encoder(tmp_path / "copy"))
    assert scored(loaded, test_rows[:20]) == scored(reference_model, test_rows[:20])
    assert loaded.description == reference_model.description
    with pytest.raises(ModelError, match="does not have the weights"):
        QualityModel.load(tmp_path / "model", encoder=make_encoder(tmp_path / "other", seed=1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"loss": "hst"}, "unknown loss 'hst'; choose from mse, hts, kl"),
        ({"loss": "squared"}, "is for DUP models"),
        ({"loss": "kl"}, "row 1: the loss kl needs the raters' spread"),
        ({"lerning_rate": 1}, "did you mean learning_rate"),
        ({"batch_size": 0.5}, "batch_size must be a whole number"),
        ({"layer": 3}, "the encoder has layers 0 to 2"),
        ({"feature_size": 1, "loss": "mse"}, "a column f1 go together"),
        ({"precision": "int8", "nr_frozen_epochs": 0}, "needs a frozen encoder"),
        ({"device": "tpu"}, "there is no device 'tpu'"),
        (
            {"rows": [{"src": "a", "mt": "b", "score": "good"}]},
            "row 1: score 'good' is not a number",
        ),
        ({"rows": [{"src": "a", "mt": "b", "score": "nan"}]}, "score 'nan' is not a number"),
        ({"rows": [{"src": "a", "mt": "b", "score": 1}], "reference": True}, "no column named ref"),
        ({"rows": [{"src": "", "mt": "", "score": 9}]}, "row 1: src is empty"),
        ({"rows": []}, "no rows"),
    ],
)
def test_bad_settings_and_data_are_refused(train, changes, message):
    with pytest.raises(InputError, match=message):
        train(**changes)


def test_keep_encoder_frozen_overrules_nr_frozen_epochs(train, train_rows, dev_rows):
    rows = train_rows[:64], dev_rows[:30]
    kept = train(*rows, max_epochs=1, nr_frozen_epochs=0, keep_encoder_frozen=True)
    assert scored(kept, dev_rows[:5]) == scored(train(*rows, max_epochs=1), dev_rows[:5])


def test_data_portion_trains_on_a_seeded_sample(train, train_rows, dev_rows):
    def seen(**changes):
        return set(train(train_rows[:80], dev_rows[:30], max_epochs=1, **changes)._record.seen)

    quarter = seen(data_portion=0.25)
    assert len(quarter) == 20
    assert quarter == seen(data_portion=0.25) != seen(data_portion=0.25, seed=1)


def test_validating_on_the_training_rows_draws_a_warning(train, train_rows, caplog):
    train(train_rows[:40], train_rows[:40], max_epochs=1)
    assert "trained on some of these rows" in caplog.text
