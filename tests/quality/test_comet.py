"""COMET's checkpoints and YAML. A benchmark checks them against the program itself."""

import argparse
from pathlib import Path

import huggingface_hub
import pytest
import torch
import transformers
import yaml
from quality.tiny import column, scored
from tokenizers import Tokenizer

from diglot import InputError, ModelError, QualityModel
from diglot.quality.comet.config import read_config

ROWS = [
    {"src": "uno dos tres " * n, "mt": "one wrong " * (12 - n), "ref": "one two " * n}
    for n in range(1, 11)
]


def write_checkpoint(folder, encoder, reference=True, extra=None, **changes):
    hparams = {
        "class_identifier": "regression_metric" if reference else "referenceless_regression_metric",
        "encoder_model": "BERT",
        "pretrained_model": str(encoder),
        "pool": "avg",
        "layer": "mix",
        "layer_transformation": "softmax",
        "layer_norm": True,
        "hidden_sizes": [8, 4],
        "activations": "Tanh",
        "final_activation": None,
    } | changes
    torch.manual_seed(1)
    network = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(encoder))
    weights = network.state_dict(prefix="encoder.model.")
    for number, shape in zip(
        (0, 3, 6), [(8, 24 * (4 + 2 * reference)), (4, 8), (1, 4)], strict=True
    ):
        weights[f"estimator.ff.{number}.weight"] = torch.randn(shape) / shape[1] ** 0.5
        weights[f"estimator.ff.{number}.bias"] = torch.randn(shape[0])
    for number, weight in enumerate([1.0, 0.5, -1.0]):
        weights[f"layerwise_attention.scalar_parameters.{number}"] = torch.tensor([weight])
    weights["layerwise_attention.gamma"] = torch.tensor([0.8])
    (folder / "checkpoints").mkdir(parents=True)
    (folder / "hparams.yaml").write_text(yaml.dump(hparams))
    checkpoint = {"state_dict": weights, "hyper_parameters": hparams, "extra": extra}
    torch.save(checkpoint, folder / "checkpoints" / "model.ckpt")
    return network.eval(), weights, hparams


@torch.no_grad()
def plain_score(row, tokenizer, network, weights, hparams):
    """The estimator as the paper has it: one sentence at a time, mixed and then pooled."""

    def vector(text):
        ids = torch.tensor([tokenizer.encode(text).ids])
        layers = [state[0] for state in network(ids, output_hidden_states=True).hidden_states]
        if hparams["layer"] == "mix":
            if hparams["layer_norm"]:
                layers = [(layer - layer.mean()) / layer.std(correction=0) for layer in layers]
            sparse = hparams["layer_transformation"] == "sparsemax"
            shares = [0.75, 0.25, 0] if sparse else torch.tensor([1.0, 0.5, -1.0]).softmax(0)
            tokens = 0.8 * sum(share * layer for share, layer in zip(shares, layers, strict=True))
        else:
            tokens = layers[hparams["layer"]]
        return {"avg": tokens.mean(0), "max": tokens.amax(0), "cls": tokens[0]}[hparams["pool"]]

    s, h, r = (vector(row[side]) for side in ("src", "mt", "ref"))
    if hparams["class_identifier"] == "regression_metric":
        values = torch.cat([h, r, h * r, abs(h - r), h * s, abs(h - s)])
    else:
        values = torch.cat([h, s, h * s, abs(h - s)])
    for number in (0, 3, 6):
        values = (
            weights[f"estimator.ff.{number}.weight"] @ values
            + weights[f"estimator.ff.{number}.bias"]
        )
        values = values.tanh() if number < 6 else values
    return float(values.sigmoid() if hparams["final_activation"] else values)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"reference": False, "final_activation": "Sigmoid"},
        {"layer_transformation": "sparsemax", "layer_norm": False},
        {"layer_transformation": "sparsemax_patch", "pool": "cls"},
        {"pool": "max"},
        {"pool": "max", "layer": 1},
    ],
)
def test_a_checkpoint_scores_as_the_plain_formula(encoder, tmp_path, changes):
    parts = write_checkpoint(tmp_path, encoder, **changes)
    tokenizer = Tokenizer.from_file(str(encoder / "tokenizer.json"))
    segments = scored(QualityModel.load(tmp_path), ROWS)
    expected = [plain_score(row, tokenizer, *parts) for row in ROWS]
    assert column(segments, "score") == pytest.approx(expected, abs=1e-5)
    assert segments[0].sigma is None


def test_a_checkpoint_loads_by_file_or_hub_name_and_can_be_calibrated(
    encoder, dev_rows, tmp_path, monkeypatch
):
    repository = tmp_path / "hub" / "models--team--comet"
    folder = repository / "snapshots" / ("0" * 40)
    write_checkpoint(folder, encoder, extra=argparse.Namespace(seed=1))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(folder.name)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    model = QualityModel.load("team/comet")
    assert scored(QualityModel.load(folder / "checkpoints" / "model.ckpt"), ROWS) == scored(
        model, ROWS
    )
    with pytest.raises(InputError, match="a threshold needs a σ"):
        scored(model, ROWS, threshold=0)
    model.calibrate(dev_rows[:40]).save(tmp_path / "calibrated")
    segments = scored(QualityModel.load(tmp_path / "calibrated"), ROWS)
    assert column(segments, "score") == pytest.approx(column(scored(model, ROWS), "score"))
    assert segments[0].low < segments[0].score < segments[0].high


class Toucher:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_code_is_refused_and_not_run(encoder, tmp_path):
    write_checkpoint(tmp_path, encoder, extra=Toucher(tmp_path / "ran"))
    with pytest.raises(ModelError, match="would run pickled code"):
        QualityModel.load(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"class_identifier": "unified_metric"}, "architecture unified_metric"),
        ({"encoder_model": "LASER"}, "encoder of class LASER"),
        ({"hidden_sizes": [9, 4]}, "weights do not fit"),
    ],
)
def test_other_checkpoints_are_refused_by_name(encoder, tmp_path, changes, message):
    write_checkpoint(tmp_path, encoder, **changes)
    with pytest.raises(ModelError, match=message):
        QualityModel.load(tmp_path)


def test_a_checkpoint_that_was_cut_short_is_refused(encoder, tmp_path):
    write_checkpoint(tmp_path, encoder)
    file = tmp_path / "checkpoints" / "model.ckpt"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(ModelError, match="damaged"):
        QualityModel.load(tmp_path)


def test_a_config_is_read_with_its_included_files(tmp_path):
    (tmp_path / "train.csv").touch()
    (tmp_path / "trainer.yaml").write_text(
        "class_path: pytorch_lightning.Trainer\ninit_args: {max_epochs: 7, devices: 1}"
    )
    (tmp_path / "model.yaml").write_text(
        "regression_metric:\n  class_path: comet.models.RegressionMetric\n  init_args:\n"
        "    {learning_rate: 3e-5, optimizer: AdamW, layer: mix, train_data: [train.csv]}\n"
        "trainer: trainer.yaml\nearly_stopping: {patience: 5}\nseed_everything: 3\n"
    )
    settings, train, validation = read_config(tmp_path / "model.yaml")
    assert (train, validation) == ([tmp_path / "train.csv"], [])
    assert (settings.learning_rate, settings.max_epochs, settings.patience) == (3e-5, 7, 5)
    assert (settings.reference, settings.loss, settings.seed) == (True, "mse", 3)


def test_a_config_for_an_older_lightning_gets_one_notice(tmp_path, caplog):
    older = """flush_logs_every_n_steps log_gpu_memory prepare_data_per_node process_position
        progress_bar_refresh_rate reload_dataloaders_every_epoch terminate_on_nan weights_summary
        stochastic_weight_avg""".split()
    arguments = {
        "keep_encoder_frozen": True,
        "data_portion": 0.5,
        "hidden_sizes_bottleneck": [0],
        "pretrained_model": "xlm-roberta-large",
        "load_weights_from_checkpoint": "first.ckpt",
    }
    document = {"regression_metric": arguments, "model_checkpoint": {"every_n_val_epochs": 1}}
    (tmp_path / "a.yaml").write_text(yaml.dump(document | {"trainer": dict.fromkeys(older, 1)}))
    with caplog.at_level("INFO", "diglot"):
        settings = read_config(tmp_path / "a.yaml").settings
    (notice,) = caplog.messages
    assert all(key in notice for key in [*older, "every_n_val_epochs"])
    assert (settings.frozen, settings.data_portion, settings.design().bottleneck) == (True, 0.5, ())
    assert settings.pretrained_model == "FacebookAI/xlm-roberta-large"
    assert settings.load_from_checkpoint == "first.ckpt"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("regression_metric: {dropuot: 0.1}", "unknown key 'dropuot'; did you mean dropout"),
        ("regresion_metric: {}", "did you mean regression_metric"),
        ("regression_metric: {}\ntrainer: {max_epoch: 1}", "did you mean max_epochs"),
        (
            "regression_metric: {dropuot: 0.1, zzz: 1}\ntrainer: {max_epoch: 1}\nyyy: 1",
            r"keys 'yyy', 'dropuot' \(did you mean dropout\?\), 'zzz', 'max_epoch' \(did",
        ),
        ("regression_metric: {data_portion: 0}", "data_portion must be above 0"),
        ("ranking_metric: {}", "ranking_metric is not supported"),
        ("regression_metric: {pool: sum}", "unknown pool 'sum'"),
        ("regression_metric: {loss: hst}", "unknown loss 'hst'"),
        ("regression_metric:\n\tpool: avg", "line 2: not YAML"),
        ("", "expected YAML with keys"),
    ],
)
def test_a_bad_config_is_refused(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=f"bad.yaml.*{message}"):
        read_config(tmp_path / "bad.yaml")
