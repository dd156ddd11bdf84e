"""An alignment model as a bundle of arrays. docs/formats.md describes the format."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from diglot.align.em.counts import PairCounts
from diglot.align.em.parameters import POSITION_MODELS, Parameters, Round, smoothing_of
from diglot.align.em.positions import Positions
from diglot.align.model import AlignmentModel
from diglot.align.options import DIRECTIONS
from diglot.align.words import WHOLE, Words
from diglot.core.arrays import Array, Int64s
from diglot.core.files import PathLike
from diglot.core.store import Bundle, load_bundle
from diglot.text.word_rules import SETTING, stored_rules

KIND = "aligner"
FORMAT_VERSION = 2

_SIDES = ("source", "target")


def load_alignment_model(path: PathLike) -> AlignmentModel:
    return from_bundle(load_bundle(path, KIND, FORMAT_VERSION))


def to_bundle(model: AlignmentModel) -> Bundle:
    settings = {
        "method": model.method,
        "direction": model.direction,
        "tokenize": model.tokenize,
        "fold_case": model.words[0].fold is not None,
        SETTING: model.rules.version,
        "threshold": model.threshold,
        "tables": [
            {
                "smoothing": asdict(part.smoothing),
                "positions": {DIRECTIONS[w]: one.name for w, one in part.positions.items()},
            }
            for part in model.parameters
        ],
        "rounds": [asdict(one) for one in model.rounds],
    }
    arrays = model.words[0].to_arrays(_SIDES[0]) | model.words[1].to_arrays(_SIDES[1])
    for number, part in enumerate(model.parameters):
        named = {"pairs": part.counts.keys, "counts": part.counts.counts}
        named |= {f"{side}_null": c for side, c in zip(_SIDES, part.null_counts, strict=True)}
        arrays |= _prefixed(named, f"table{number}_")
        for way, positions in part.positions.items():
            arrays |= _prefixed(positions.to_arrays(), f"{DIRECTIONS[way]}_")
    return Bundle(KIND, FORMAT_VERSION, settings, arrays)


def from_bundle(bundle: Bundle) -> AlignmentModel:
    settings, arrays = bundle.settings, bundle.arrays
    rules = stored_rules(settings)
    fold = rules.fold_column if settings["fold_case"] else None
    source, target = (Words.from_arrays(arrays, side, fold) for side in _SIDES)
    seen = source.level(WHOLE).frequencies, target.level(WHOLE).frequencies
    return AlignmentModel(
        settings["method"],
        settings["direction"],
        settings["tokenize"],
        rules,
        (source, target),
        tuple(_parameters(n, table, arrays, seen) for n, table in enumerate(settings["tables"])),
        tuple(Round(**one) for one in settings["rounds"]),
        settings["threshold"],
    )


def _prefixed(arrays: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    return {prefix + name: array for name, array in arrays.items()}


def _with_prefix(arrays: Mapping[str, Array], prefix: str) -> dict[str, Array]:
    # Copied, since kernels are compiled once more for arrays that are read-only.
    return {n.removeprefix(prefix): np.array(a) for n, a in arrays.items() if n.startswith(prefix)}


def _parameters(
    number: int, table: Mapping[str, Any], arrays: Mapping[str, Array], seen: tuple[Int64s, Int64s]
) -> Parameters:
    own = _with_prefix(arrays, f"table{number}_")
    positions: dict[int, Positions] = {
        DIRECTIONS.index(way): POSITION_MODELS[name].from_arrays(_with_prefix(arrays, f"{way}_"))
        for way, name in table["positions"].items()
    }
    counts = PairCounts(own["pairs"], own["counts"], peaks=own["counts"])
    null_counts = own["source_null"], own["target_null"]
    return Parameters(counts, null_counts, smoothing_of(table["smoothing"]), positions, seen)
