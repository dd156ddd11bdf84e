"""Finding models by name, and joining several into one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from diglot.core.errors import InputError
from diglot.core.neural.encoders import Encoder
from diglot.quality.comet.checkpoint import is_comet, load_comet
from diglot.quality.network.estimator import Network
from diglot.quality.record import ModelRecord
from diglot.quality.storage import load_stored

BUILT_IN = Path(__file__).with_name("built_in")


def load_models(names: Sequence[str], encoder_folder: str | None) -> tuple[Network, ModelRecord]:
    """No name means the built-in model. What several models calibrated apart no longer holds."""
    loaded = [_load(name, encoder_folder) for name in names or [str(BUILT_IN)]]
    if len(loaded) == 1:
        return loaded[0]
    estimators = [estimator for network, _ in loaded for estimator in network.estimators]
    shared: dict[str, Encoder] = {}
    for number, estimator in enumerate(estimators):
        if estimator.encoder_name:
            encoder = shared.setdefault(estimator.encoder_name, estimator.encoder)
            estimators[number] = replace(estimator, encoder=encoder)
    if len({estimator.design.reference for estimator in estimators}) > 1:
        raise InputError("models that read a reference cannot be joined with models that do not")
    records = [record for network, record in loaded if network.members] or [loaded[0][1]]
    caps = [record.marked_score for record in records if record.marked_score is not None]
    record = ModelRecord(
        scale="; averaged with ".join(dict.fromkeys(record.scale for record in records)),
        pairs=tuple(p for p in records[0].pairs if all(p in record.pairs for record in records)),
        marked_score=min(caps, default=None),
        seen=tuple(digest for _, record in loaded for digest in record.seen),
    )
    return Network.of(estimators), record


def _load(name: str, encoder_folder: str | None) -> tuple[Network, ModelRecord]:
    if not is_comet(name):
        return load_stored(name, encoder_folder)
    scale = f"that of the COMET checkpoint {name}; higher is better"
    return Network((load_comet(name, encoder_folder),)), ModelRecord(scale)
