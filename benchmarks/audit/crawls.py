"""ParaCrawl's pairs, with the labels that people gave them."""

import json
import lzma
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import DATA, OUTPUT

LANGUAGES = "bg", "de", "es", "fi", "lv", "pl"
COLUMNS = "`A` at 5% of `V`", "`L` at 5%", "`E` at 5%", "`A` by default", "`V` by default"


class Crawl(NamedTuple):
    pairs: list[tuple[str, str]]
    labels: np.ndarray


def crawl(language: str) -> Crawl:
    with lzma.open(DATA / "audit" / f"paracrawl.en-{language}.jsonl.xz") as stream:
        rows = list(map(json.loads, stream))
    pairs = [(row["source"], row["target"]) for row in rows]
    return Crawl(pairs, np.array([row["label"] for row in rows]))


def network_without(language: str) -> Path:
    """scripts/audit_networks.py writes it."""
    return OUTPUT / f"pairs-without-{language}.npz"


def shares(labels: np.ndarray, risks: np.ndarray) -> list[float]:
    """In the order of COLUMNS. Mere verdicts do not rank, and a score under 0 has no default."""
    bar = np.quantile(risks[labels == "V"].astype(float), 0.95)
    ranked = [np.mean(risks[labels == label] > bar) for label in "ALE"]
    flagged = [np.mean(risks[labels == label] > 0.5) for label in "AV"]
    return ([np.nan] * 3 if risks.dtype == bool else ranked) + (
        [np.nan] * 2 if risks.min() < 0 else flagged
    )
