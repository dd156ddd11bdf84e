"""How good the scores and their error bars are.

python -m benchmarks.quality.accuracy [built-in] [precision] [reference] [methods]
"""

import csv
import sys

import numpy as np

from benchmarks.harness import OUTPUT, print_table, unpacked
from diglot import QualityModel

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOLDS = 5
DROPOUT_PASSES = 5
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
    """A fold is scored by a model that neither trained nor stopped on it."""
    rows, results = rows_of("eten-multiref.all"), []
    _, sources = np.unique([row["src"] for row in rows], return_inverse=True)  # five occur twice
    folds = np.random.default_rng(0).permutation(sources.max() + 1)[sources] % FOLDS
    for fold in range(FOLDS):
        train = [rows[n] for n in np.flatnonzero(folds != fold)]
        test = [rows[n] for n in np.flatnonzero(folds == fold)]
        results.append(QualityModel.train(train, reference=True, ensemble=3).evaluate(test).pps)
    line = [f"{pearson:.3f}" for pearson in (*results, np.mean(results))]
    print_table([*(f"Fold {fold + 1}" for fold in range(FOLDS)), "Mean Pearson"], [line])


def methods() -> None:
    """Every method has the same rows: DUP divides the training rows between its two heads."""
    train, dev, test = (rows_of(f"mlqe-pe.{part}", "ro-en") for part in ("train", "dev", "test"))
    train, stop, calibration = train[:3000], dev[:300], dev[300:600]

    def trained(rows=train, **settings) -> QualityModel:
        return QualityModel.train(rows, validation=stop, pretrained_model=MINILM, **settings)

    def line(name: str, model: QualityModel, passes: int = 0) -> list[str]:
        model = model.calibrate(calibration, mc_dropout=passes)
        return [name, *figures(model.evaluate(test, mc_dropout=passes))]

    single = {loss: trained(loss=loss) for loss in ("mse", "hts", "kl")}
    table = [line(f"`{loss}`", model) for loss, model in single.items()]
    for loss in ("mse", "hts"):
        table.append(line(f"`{loss}`, ensemble of 3", trained(loss=loss, ensemble=3)))
    first = trained(train[:2000], loss="mse")
    for loss in ("mse", "squared", "hts_approx"):
        table.append(
            line(f"DUP, `{loss}`", first.train_dup(train[2000:], validation=stop, loss=loss))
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
