"""How good the scores and their error bars are.

python benchmarks/quality_accuracy.py [built-in] [precision] [reference] [methods]
"""

import csv
import sys

import numpy as np
from harness import OUTPUT, print_table, unpacked

from diglot import QualityModel

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LABSE = "sentence-transformers/LaBSE"
FOLDS = 5
DROPOUT_PASSES = 10
MEASURES = ["Pearson", "UPS", "NLL", "NLL, fixed σ", "ECE", "Sharpness", "90% covers"]


def rows_of(name: str, pair: str | None = None) -> list[dict[str, str]]:
    with unpacked(f"quality/{name}.csv").open(newline="") as table:
        return [row for row in csv.DictReader(table) if pair in (None, row["lp"])]


def figures(result) -> list[str]:
    own = result.model
    numbers = [result.pps, own.ups, own.nll, result.fixed.nll, own.ece, own.sharpness]
    return [*("" if n is None else f"{n:.3f}" for n in numbers), f"{own.coverage:.1%}"]


def built_in() -> None:
    result = QualityModel.load().evaluate(rows_of("mlqe-pe.test"))
    parts = {**result.by_language_pair, "all": result}
    print_table(["Pair", *MEASURES], [[pair, *figures(part)] for pair, part in parts.items()])
    result.plot(OUTPUT / "quality-calibration.png")


def precision() -> None:
    rows = rows_of("mlqe-pe.test", "ro-en")
    table = [
        [name, *figures(QualityModel.load(precision=name).evaluate(rows))]
        for name in ("float32", "bfloat16", "int8")
    ]
    print_table(["Built-in model, ro-en", *MEASURES], table)


def reference() -> None:
    """Each fold is scored by a model that neither trained nor stopped early on it."""
    rows, table = rows_of("eten-multiref.all"), []
    truth = [float(row["score"]) for row in rows]
    folds = np.random.default_rng(0).permutation(len(rows)) % FOLDS
    for encoder in (LABSE, MINILM):
        scores = np.zeros((2, len(rows)))
        for fold in range(FOLDS):
            train, test = (
                [rows[n] for n in np.flatnonzero((folds == fold) == held)] for held in (0, 1)
            )
            model = QualityModel.train(train, reference=True, pretrained_model=encoder)
            src, mt, ref, ref2 = (
                [row[key] for row in test] for key in ("src", "mt", "ref", "ref2")
            )
            for line, references in zip(scores, (ref, [ref, ref2]), strict=True):
                line[folds == fold] = [s.score for s in model.score(src, mt, references).segments]
        table.append([encoder, *(f"{np.corrcoef(line, truth)[0, 1]:.3f}" for line in scores)])
    print_table(["Encoder", "Pearson, one reference", "two references"], table)


def methods() -> None:
    """Every method has the same rows: DUP divides the training rows between its two heads."""
    train, dev, test = (rows_of(f"mlqe-pe.{part}", "ro-en") for part in ("train", "dev", "test"))
    stop, calibration = dev[:600], dev[600:]

    def trained(rows=train, **settings) -> QualityModel:
        return QualityModel.train(rows, validation=stop, pretrained_model=MINILM, **settings)

    def line(name: str, model: QualityModel, passes: int = 0) -> list[str]:
        model = model.calibrate(calibration, mc_dropout=passes)
        return [name, *figures(model.evaluate(test, mc_dropout=passes))]

    single = {loss: trained(loss=loss) for loss in ("mse", "hts", "kl")}
    table = [line(f"`{loss}`", model) for loss, model in single.items()]
    for loss in ("mse", "hts"):
        table.append(line(f"`{loss}`, ensemble of 5", trained(loss=loss, ensemble=5)))
    first = trained(train[:4500], loss="mse")
    for loss in ("mse", "squared", "hts_approx"):
        table.append(
            line(f"DUP, `{loss}`", first.train_dup(train[4500:], validation=stop, loss=loss))
        )
    for loss in ("mse", "hts"):
        name = f"`{loss}`, MC dropout, {DROPOUT_PASSES} passes"
        table.append(line(name, single[loss], DROPOUT_PASSES))
    print_table(["Method", *MEASURES], table)


if __name__ == "__main__":
    parts = {
        "built-in": built_in,
        "precision": precision,
        "reference": reference,
        "methods": methods,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
