"""Checkpoints that `unbabel-comet` wrote. Nothing that is pickled in them is run."""

import pickle
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor

from diglot.core.errors import InputError, ModelError
from diglot.core.model_files import MANIFEST
from diglot.core.neural import encoders
from diglot.quality.comet.config import METRICS, MOVED, comet_defaults, read_yaml
from diglot.quality.network.estimator import Estimator
from diglot.quality.network.head import Design, Head

_HPARAMS, _WEIGHTS = "hparams.yaml", "checkpoints/model.ckpt"
_DESIGN_KEYS = """pool layer layer_transformation layer_norm hidden_sizes activations
    final_activation dropout""".split()

# For each `encoder_model`, the class that COMET builds and any tokeniser that it insists on.
_ENCODERS = {
    "BERT": ("bert", None),
    "MiniLM": ("bert", "FacebookAI/xlm-roberta-base"),
    "RemBERT": ("rembert", None),
    "XLM-RoBERTa": ("xlm-roberta", None),
    "XLM-RoBERTa-XL": ("xlm-roberta-xl", None),
}

# Lightning pickles some of its own classes as settings. Each is read as a plain dictionary.
_SETTINGS_CLASSES = ("pytorch_lightning.", "lightning.", "lightning_fabric.", "argparse.Namespace")


class _TagBlindLoader(yaml.SafeLoader):
    """Lightning tags the Python objects in `hparams.yaml`; none of them matters for scoring."""


_TagBlindLoader.add_multi_constructor("tag:yaml.org,2002:python/", lambda *_: None)


def is_comet(name: str) -> bool:
    """Whether to take `name` for a checkpoint or a hub name rather than for a diglot model."""
    path = Path(name)
    if path.exists():
        return path.suffix == ".ckpt" or (
            (path / _HPARAMS).exists() and not (path / MANIFEST).exists()
        )
    return name.count("/") == 1 and not path.parent.is_dir()


def load_comet(name: str, encoder_folder: str | None) -> Estimator:
    """`name` is a folder, a `.ckpt` file or a hub name. `encoder_folder` has the tokeniser."""
    is_file = Path(name).is_file()
    home = str(Path(name).absolute().parent.parent) if is_file else name
    hparams = read_yaml(_find(home, _HPARAMS), _TagBlindLoader)
    _check_architecture(name, hparams)  # before the weights, which can take long to download
    checkpoint = _read_checkpoint(Path(name) if is_file else _find(home, _WEIGHTS))
    saved = checkpoint.get("hyper_parameters")
    # COMET takes the checkpoint's own settings, but mends some published ones through the file.
    patched = hparams.get("layer_transformation") == "sparsemax_patch"
    hparams |= (saved if isinstance(saved, dict) else {}) | {
        "class_identifier": hparams["class_identifier"]
    }
    if patched or hparams.get("layer_transformation") != "sparsemax":
        hparams["layer_transformation"] = "softmax"
    weights = checkpoint["state_dict"]
    encoder = _build_encoder(name, hparams, _under("encoder.model.", weights), encoder_folder)
    head = Head(_design(name, hparams, encoder.depth), encoder.width, encoder.depth)
    _fill_head(name, head, weights)
    return Estimator(encoder, head, None)


def _find(home: str, file: str) -> Path:
    if path := encoders.fetch(home, file):
        return path
    others = sorted(Path(home).glob("checkpoints/*.ckpt")) if file == _WEIGHTS else []
    if len(others) == 1:  # as training leaves it: epoch=3-step=1000.ckpt
        return others[0]
    advice = f"; name one of its checkpoints, such as {others[-1]}" if others else ""
    raise ModelError(f"{home} is not a COMET model: it has no {file}{advice}")


def _check_architecture(name: str, hparams: Mapping[str, Any]) -> None:
    architecture = str(hparams.get("class_identifier"))
    if architecture not in METRICS:
        raise ModelError(
            f"{name} is a COMET model of the architecture {architecture}; "
            f"diglot loads {' and '.join(METRICS)}"
        )


def _read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        classes = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        if code := sorted(name for name in classes if not name.startswith(_SETTINGS_CLASSES)):
            raise ModelError(f"{path} is refused: loading it would run pickled code ({code[0]})")
        with torch.serialization.safe_globals([(OrderedDict, name) for name in classes]):
            checkpoint = torch.load(path, "cpu", weights_only=True, mmap=True)
    except (
        pickle.UnpicklingError,
        RuntimeError,
        ValueError,
        TypeError,
        EOFError,
        OSError,
    ) as error:
        cause = "it is damaged, or holds more than tensors and plain settings"
        raise ModelError(f"{path} cannot be loaded: {cause}") from error
    if not isinstance(checkpoint, dict) or not isinstance(checkpoint.get("state_dict"), dict):
        raise ModelError(f"{path} is not a COMET checkpoint: it has no state_dict")
    return checkpoint


def _build_encoder(
    name: str, hparams: Mapping[str, Any], weights: Mapping[str, Tensor], folder: str | None
) -> encoders.Encoder:
    kind = str(hparams.get("encoder_model", "XLM-RoBERTa"))
    if kind not in _ENCODERS:
        raise ModelError(
            f"{name} has an encoder of class {kind}; diglot has {', '.join(_ENCODERS)}"
        )
    model_type, vocabulary = _ENCODERS[kind]
    pretrained = str(hparams.get("pretrained_model", "xlm-roberta-large"))
    if not Path(pretrained).is_dir():
        pretrained = MOVED.get(pretrained, pretrained)
    config = encoders.load_config(folder or pretrained) | {"model_type": model_type}
    tokenizer = encoders.load_tokenizer(folder or vocabulary or pretrained)
    return encoders.assemble_encoder(config, tokenizer, weights, name)


def _design(name: str, hparams: Mapping[str, Any], depth: int) -> Design:
    changes = {key: hparams[key] for key in _DESIGN_KEYS if key in hparams}
    if changes.get("pool") == "default":
        changes |= {"pool": "cls", "layer": depth}
    try:
        design = comet_defaults(METRICS[hparams["class_identifier"]]).updated(changes).design()
        design.pooling.check_depth(depth)
    except InputError as error:
        raise ModelError(f"{name}: {error}") from error
    return design


def _fill_head(name: str, head: Head, weights: Mapping[str, Tensor]) -> None:
    if foreign := [
        k for k in weights if not k.startswith(("encoder.", "estimator.ff.", "layerwise"))
    ]:
        raise ModelError(f"{name} is not a plain COMET regression model: it has {foreign[0]}")
    try:
        head.ff.load_state_dict(_under("estimator.ff.", weights))
        if head.mix:
            mix = _under("layerwise_attention.", weights)
            layers = [mix[f"scalar_parameters.{n}"] for n in range(len(head.mix.weights))]
            head.mix.load_state_dict({"weights": torch.cat(layers), "gamma": mix["gamma"]})
    except (KeyError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise ModelError(f"{name}: the weights do not fit {_HPARAMS}: {cause}") from error


def _under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): weights[key] for key in weights if key.startswith(prefix)}
