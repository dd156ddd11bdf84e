"""Train and calibrate the built-in quality model. docs/quality-model-card.md describes it.

python -m scripts.quality_train_built_in TRAIN.csv DEV.csv

The tables are MLQE-PE's, with the columns lp, src, mt and score (the mean z-score).
"""

import logging
import sys
from collections import Counter
from dataclasses import replace

from diglot import QualityModel
from diglot.corpus.tables.delimited import read_table
from diglot.quality.loading import BUILT_IN

SETTINGS = {
    "pretrained_model": "sentence-transformers/LaBSE",
    "loss": "hts",
    "ensemble": 2,
    "hidden_sizes": [88, 64],
    "embedding_dropout": 0.25,
    "learning_rate": 4e-4,
    "batch_size": 128,
    "patience": 1,
}
WHOLE_PAIRS = ("en-de", "ro-en")
OTHER_PAIR_ROWS = 3500  # of 7,000; encoding is most of the cost
SCALE = (
    "MLQE-PE z-scores, where 0 is an average machine translation, "
    "over 0.5 is good and under -1 is bad"
)
DROPOUT_PASSES = 4
DROPOUT_ROW_STEP = 20  # each pass encodes a row again, so dropout is calibrated on a sample


def rows_of(path: str) -> list[dict[str, str]]:
    return [row for _, row in read_table(path, ["lp", "src", "mt", "score"])]


def main(train_path: str, dev_path: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    train, dev, taken = [], rows_of(dev_path), Counter()
    for row in rows_of(train_path):
        taken[row["lp"]] += 1
        if row["lp"] in WHOLE_PAIRS or taken[row["lp"]] <= OTHER_PAIR_ROWS:
            train.append(row)
    model = QualityModel.train(
        train, validation=dev, precision="bfloat16", device="cpu", **SETTINGS
    )
    for member in model._network.members:
        member.head.half().float()  # weights that fit 16 bits are stored in 16
    model = QualityModel(model._network, replace(model._record, scale=SCALE), "built-in")
    model = model.calibrate(dev)
    model.save(BUILT_IN)
    model.calibrate(dev[::DROPOUT_ROW_STEP], mc_dropout=DROPOUT_PASSES).save(BUILT_IN)


if __name__ == "__main__":
    main(*sys.argv[1:])
