"""Train and calibrate the built-in quality model. docs/quality-model-card.md describes it.

python scripts/quality_train_built_in.py TRAIN.csv DEV.csv

The tables are MLQE-PE's, with the columns lp, src, mt and score (the mean z-score).
"""

import logging
import sys
from dataclasses import replace

from diglot import QualityModel
from diglot.corpus.tables import read_table
from diglot.quality.loading import BUILT_IN

SETTINGS = {
    "pretrained_model": "sentence-transformers/LaBSE",
    "loss": "hts",
    "hidden_sizes": [160, 64],
    "batch_size": 128,
    "patience": 2,
}
SCALE = (
    "MLQE-PE z-scores, where 0 is an average machine translation, "
    "over 0.5 is good and under -1 is bad"
)
DROPOUT_PASSES = 5
DROPOUT_ROW_STEP = 14  # each pass encodes a row again, so dropout is calibrated on a sample


def main(train: str, dev: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model = QualityModel.train(
        train, validation=dev, precision="bfloat16", device="cpu", **SETTINGS
    )
    for member in model._network.members:
        member.head.half().float()  # weights that fit 16 bits are stored in 16
    model = QualityModel(model._network, replace(model._record, scale=SCALE), "built-in")
    rows = [row for _, row in read_table(dev, ["lp", "src", "mt", "score"])]
    model = model.calibrate(rows[::DROPOUT_ROW_STEP], mc_dropout=DROPOUT_PASSES)
    model.calibrate(rows).save(BUILT_IN)


if __name__ == "__main__":
    main(*sys.argv[1:])
