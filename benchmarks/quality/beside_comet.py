"""diglot beside `unbabel-comet`, on checkpoints that it wrote.

python -m benchmarks.quality.beside_comet agreement
python -m benchmarks.quality.beside_comet speed [CHECKPOINT]
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.harness import (
    DIGLOT,
    OUTPUT,
    measure,
    peer_environment,
    print_machine,
    print_table,
    unpacked,
)

FOLDER = OUTPUT / "quality"
PEER_SCRIPT = Path(__file__).with_name("comet_peer.py")
SMALL_BERT = {"encoder_model": "BERT", "pretrained_model": "sentence-transformers/all-MiniLM-L6-v2"}
CHECKPOINTS = {
    "minilm": {
        "encoder_model": "MiniLM",
        "pretrained_model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "reference": False,
    },
    "xlm-r": {
        "encoder_model": "XLM-RoBERTa",
        "pretrained_model": "FacebookAI/xlm-roberta-base",
        "reference": True,
        "layer_transformation": "sparsemax",
        "layer_norm": False,
    },
    "bert-max": SMALL_BERT | {"reference": True, "pool": "max", "final_activation": "Sigmoid"},
    "bert-cls": SMALL_BERT | {"reference": False, "pool": "cls", "layer": 4, "hidden_sizes": [64]},
}
SPEED_ROWS = 1000


def peer() -> Path:
    return peer_environment("comet", "torch==2.13.0", "unbabel-comet==2.2.7", "setuptools<81")


def checkpoint(name: str) -> Path:
    folder = FOLDER / name
    if not (folder / "hparams.yaml").exists():
        settings = json.dumps(CHECKPOINTS[name])
        subprocess.run([peer() / "python", PEER_SCRIPT, "write", folder, settings], check=True)
    return folder


def first_rows(count: int) -> list[dict[str, str]]:
    """Sentences that do not repeat, so that embedding each only once gains nothing."""
    with unpacked("quality/eten-multiref.all.csv").open(newline="") as table:
        return [{key: row[key] for key in ("src", "mt", "ref")} for row in csv.DictReader(table)][
            :count
        ]


def commands(name: str, rows: list[dict[str, str]]) -> dict[str, list[object]]:
    """Each way to score the rows. The last argument is the JSON file that it writes."""
    model = checkpoint(name)
    (FOLDER / "rows.json").write_text(json.dumps(rows))
    for key in rows[0]:
        (FOLDER / key).write_text("".join(row[key] + "\n" for row in rows))
    shared = ["--model", model / "checkpoints" / "model.ckpt", "--gpus", 0]
    shared += ["-s", FOLDER / "src", "-t", FOLDER / "mt"]
    shared += ["-r", FOLDER / "ref"] * CHECKPOINTS[name]["reference"]
    output, ours = ["--to_json", FOLDER / "out.json"], [*DIGLOT, "quality", "score", *shared]
    api = [peer() / "python", PEER_SCRIPT, "score", model, FOLDER / "rows.json", output[1]]
    return {
        "COMET's Python API": api,
        "`comet-score`": [peer() / "comet-score", "--quiet", *shared, *output],
        "diglot": [*ours, *output],
        "diglot, bfloat16": [*ours, "--precision", "bfloat16", *output],
        "diglot, int8": [*ours, "--precision", "int8", *output],
    }


def written_scores() -> np.ndarray:
    result = json.loads((FOLDER / "out.json").read_text())
    if isinstance(result, dict):
        result = [row.get("COMET", row.get("score")) for row in result[str(FOLDER / "mt")]]
    return np.array(result)


def agreement() -> None:
    rows, table = first_rows(24), []
    too_long = {key: " ".join(row[key] for row in rows * 2) for key in rows[0]}
    odd = {"src": "ﬁn  de\u00a0mês 😀 <s> 你好", "mt": "", "ref": "Ⅳ\tİ"}
    for name in CHECKPOINTS:
        ways, scores = commands(name, [*rows, too_long, odd]), []
        for way in ("COMET's Python API", "diglot"):
            measure(ways[way])
            scores.append(written_scores())
        table.append([name, f"{scores[0].std():.3f}", f"{np.abs(scores[0] - scores[1]).max():.1e}"])
    print_table(["Checkpoint", "Spread of the scores", "Largest difference"], table)


def speed(name: str = "minilm") -> None:
    print_machine()
    ways = commands(name, first_rows(SPEED_ROWS))
    results = {way: (measure(command), written_scores()) for way, command in ways.items()}
    exact, baseline = results["COMET's Python API"][1], results["`comet-score`"][0]
    table = [
        [
            way,
            f"{cost.seconds:.1f}",
            f"{baseline.seconds / cost.seconds:.1f}×",
            f"{cost.megabytes:,.0f}",
            f"{np.abs(scores - exact).max():.1e}",
        ]
        for way, (cost, scores) in results.items()
    ]
    title = f"{name}, {len(exact):,} segments"
    print_table([title, "Seconds", "Speed", "MB", "Largest difference"], table)


if __name__ == "__main__":
    {"agreement": agreement, "speed": speed}[sys.argv[1]](*sys.argv[2:])
