"""Runs in the environment of `unbabel-comet`, for quality_comet.py.

write FOLDER SETTINGS_JSON          a checkpoint with a random head
score FOLDER ROWS.json OUT.json     its scores through the Python API, in 32 bits
"""

import json
import sys
from pathlib import Path

import comet
import pytorch_lightning
import torch
from comet.models import ReferencelessRegression, RegressionMetric
from pytorch_lightning.core.saving import save_hparams_to_yaml


def write(folder: Path, settings: str) -> None:
    arguments = json.loads(settings)
    torch.manual_seed(0)
    model = (RegressionMetric if arguments.pop("reference") else ReferencelessRegression)(
        **arguments
    )
    for name, weights in model.named_parameters():  # so that scores spread as a trained model's do
        if name.startswith("estimator"):
            weights.data *= 3
        elif "scalar_parameters" in name:
            weights.data.normal_(0, 0.3)
    trainer = pytorch_lightning.Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(model)
    trainer.save_checkpoint(folder / "checkpoints" / "model.ckpt", weights_only=True)
    save_hparams_to_yaml(folder / "hparams.yaml", model.hparams)


def score(folder: Path, rows: str, output: str) -> None:
    model = comet.load_from_checkpoint(folder / "checkpoints" / "model.ckpt")
    result = model.predict(json.loads(Path(rows).read_text()), gpus=0, progress_bar=False)
    Path(output).write_text(json.dumps(result.scores))


if __name__ == "__main__":
    {"write": write, "score": score}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
