"""Quality models in the model store. docs/formats.md gives the layout."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from diglot.core.arrays import Array
from diglot.core.errors import ModelError
from diglot.core.files import PathLike
from diglot.core.neural.encoders import Encoder, assemble_encoder, load_encoder
from diglot.core.store import Bundle, load_bundle
from diglot.quality.calibration import Calibration
from diglot.quality.network.embedding import Pooling
from diglot.quality.network.estimator import Estimator, Network
from diglot.quality.network.head import Design, Head
from diglot.quality.record import ModelRecord

KIND, VERSION = "quality", 1
_POOLING = "reading"  # its name in the manifest


def to_bundle(network: Network, record: ModelRecord) -> Bundle:
    """The parts are each distinct encoder, then each head, then each calibration."""
    names = {estimator.encoder: estimator.encoder_name for estimator in network.estimators}
    parts = [_encoder_part(encoder, name) for encoder, name in names.items()]
    for estimator in network.estimators:
        settings = {"encoder": list(names).index(estimator.encoder), **asdict(estimator.design)}
        settings[_POOLING] = settings.pop("pooling")
        parts.append(Bundle("quality-head", 1, settings, _arrays(estimator.head.state_dict())))
    for dropout, calibration in record.calibrations.items():
        settings = {
            "dropout": dropout,
            "floor": calibration.floor,
            "slope": calibration.slope,
            "pairs": list(calibration.ratios),
            "widths": dict(calibration.widths),
        }
        ratios = {f"ratios{n}": group for n, group in enumerate(calibration.ratios.values())}
        parts.append(Bundle("quality-calibration", 1, settings, ratios))
    settings = {"scale": record.scale, "pairs": record.pairs, "marked_score": record.marked_score}
    return Bundle(KIND, VERSION, settings, {"seen": np.array(record.seen, np.uint64)}, tuple(parts))


def load_stored(path: PathLike, encoder_folder: str | None) -> tuple[Network, ModelRecord]:
    """`encoder_folder` stands in for a pretrained encoder that the model has only the name of."""
    return from_bundle(load_bundle(path, KIND, VERSION), path, encoder_folder)


def from_bundle(
    bundle: Bundle, path: PathLike, encoder_folder: str | None = None
) -> tuple[Network, ModelRecord]:
    def parts(kind: str) -> list[Bundle]:
        return [part for part in bundle.parts if part.kind == f"{KIND}-{kind}"]

    try:
        encoders = [_encoder(part, path, encoder_folder) for part in parts("encoder")]
        estimators = [
            _estimator(part, *encoders[part.settings["encoder"]]) for part in parts("head")
        ]
        record = ModelRecord(
            scale=bundle.settings["scale"],
            pairs=tuple(bundle.settings["pairs"]),
            marked_score=bundle.settings["marked_score"],
            seen=tuple(bundle.arrays["seen"].tolist()),
            calibrations={p.settings["dropout"]: _calibration(p) for p in parts("calibration")},
        )
    except (LookupError, TypeError, RuntimeError) as error:
        raise ModelError(
            f"{path}: the model's parts do not fit together: {error!r:.200}"
        ) from error
    return Network.of(estimators), record


def _encoder_part(encoder: Encoder, name: str | None) -> Bundle:
    if name:
        name = str(Path(name).resolve()) if Path(name).is_dir() else name
        return Bundle(
            "quality-encoder", 1, {"name": name, "fingerprint": encoder.fingerprint()}, {}
        )
    config = json.loads(encoder.config.to_json_string(use_diff=False))
    prefix = "encoder." if encoder.config.is_encoder_decoder else ""
    arrays = _arrays(encoder.network.state_dict(prefix=prefix))
    arrays["tokenizer"] = np.frombuffer(encoder.tokenizer.to_str().encode(), np.uint8)
    return Bundle("quality-encoder", 1, {"name": None, "config": config}, arrays)


def _encoder(part: Bundle, path: PathLike, folder: str | None) -> tuple[Encoder, str | None]:
    if part.settings["name"] is None:
        weights = dict(part.arrays)
        tokenizer = Tokenizer.from_buffer(weights.pop("tokenizer").tobytes())
        return assemble_encoder(
            part.settings["config"], tokenizer, _tensors(weights), str(path)
        ), None
    name = folder or part.settings["name"]
    encoder = load_encoder(name)
    if encoder.fingerprint() != part.settings["fingerprint"]:
        raise ModelError(
            f"{name} does not have the weights of {part.settings['name']} that the model was "
            "trained on; name a folder that has them with --encoder"
        )
    return encoder, name


def _estimator(part: Bundle, encoder: Encoder, name: str | None) -> Estimator:
    settings: dict[str, Any] = {k: v for k, v in part.settings.items() if k != "encoder"}
    settings["pooling"] = Pooling(**settings.pop(_POOLING))
    head = Head(Design(**settings), encoder.width, encoder.depth)
    head.load_state_dict(_tensors(part.arrays))
    return Estimator(encoder, head, name)


def _calibration(part: Bundle) -> Calibration:
    ratios = {
        pair: np.array(part.arrays[f"ratios{n}"]) for n, pair in enumerate(part.settings["pairs"])
    }
    return Calibration(
        part.settings["floor"], part.settings["slope"], ratios, part.settings["widths"]
    )


def _arrays(tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    """Weights are stored in 16 bits where that loses nothing."""
    narrowest = {n: t.half() if t.half().float().equal(t) else t for n, t in tensors.items()}
    return {name: tensor.cpu().numpy() for name, tensor in narrowest.items()}


def _tensors(arrays: Mapping[str, Array]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array.astype(np.float32)) for name, array in arrays.items()}
