"""COMET's YAML training files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, read_blocks
from diglot.core.progress import log
from diglot.quality.settings import TrainingSettings, refuse_unknown, unknown_keys

METRICS = {"regression_metric": True, "referenceless_regression_metric": False}
"""The architectures that diglot has, and whether each needs a reference."""

MOVED = {name: f"FacebookAI/{name}" for name in ("xlm-roberta-base", "xlm-roberta-large")}
"""Encoders that the hub now has under another name."""

_OLD_CHECKPOINT_KEY = "load_weights_from_checkpoint"
_OTHER_METRICS = ["ranking_metric", "unified_metric", "xcomet_metric"]
_DATA_KEYS = ["train_data", "validation_data"]
# The encoder's class is read from its own configuration, and downloads are always tried last.
_NEEDLESS_KEYS = ["encoder_model", "load_pretrained_weights", "local_files_only"]
_RUN_KEYS = {"seed_everything": "seed", "load_from_checkpoint": "load_from_checkpoint"}

# For each of Lightning's sections, the keys that diglot follows and those that it has no use for.
_SECTIONS = {
    "trainer": (
        "max_epochs min_epochs accumulate_grad_batches gradient_clip_val",
        """accelerator amp_backend amp_level auto_lr_find auto_scale_batch_size auto_select_gpus
        barebones benchmark callbacks check_val_every_n_epoch default_root_dir detect_anomaly
        deterministic devices enable_checkpointing enable_model_summary enable_progress_bar
        fast_dev_run gpus gradient_clip_algorithm inference_mode ipus limit_predict_batches
        limit_test_batches limit_train_batches limit_val_batches log_every_n_steps logger max_steps
        max_time min_steps move_metrics_to_cpu multiple_trainloader_mode num_nodes num_processes
        num_sanity_val_steps overfit_batches plugins precision profiler
        reload_dataloaders_every_n_epochs replace_sampler_ddp resume_from_checkpoint strategy
        sync_batchnorm tpu_cores track_grad_norm use_distributed_sampler val_check_interval
        flush_logs_every_n_steps log_gpu_memory prepare_data_per_node process_position
        progress_bar_refresh_rate reload_dataloaders_every_epoch stochastic_weight_avg
        terminate_on_nan weights_summary""",
    ),
    "early_stopping": (
        "patience min_delta",
        """check_finite check_on_train_epoch_end divergence_threshold log_rank_zero_only mode
        monitor stopping_threshold strict verbose""",
    ),
    "model_checkpoint": (
        "",
        """auto_insert_metric_name dirpath enable_version_counter every_n_epochs every_n_train_steps
        filename mode monitor save_last save_on_train_epoch_end save_top_k save_weights_only
        train_time_interval verbose every_n_val_epochs""",
    ),
}


class Config(NamedTuple):
    settings: TrainingSettings
    train_data: list[Path]
    validation_data: list[Path]


def comet_defaults(reference: bool) -> TrainingSettings:
    """What `unbabel-comet` takes for a key that is left out."""
    return TrainingSettings(
        pretrained_model="FacebookAI/xlm-roberta-large",
        reference=reference,
        features=False,
        hidden_sizes=(3072 if reference else 2048, 1024),
        activations="tanh",
        embedding_dropout=0.0,
        loss="mse",
        learning_rate=1.5e-5,
        encoder_learning_rate=1e-6,
        nr_frozen_epochs=0.3,
        batch_size=4,
        max_epochs=4,
        patience=2,
    )


def read_config(path: PathLike) -> Config:
    document, folder = read_yaml(path), Path(path).parent
    with _naming(path):
        sections = _checked_sections(document, folder)
        metric = _find_metric(document)
        arguments = sections.pop(metric)
        if checkpoint := arguments.pop(_OLD_CHECKPOINT_KEY, None):
            arguments["load_from_checkpoint"] = checkpoint
        if arguments.get("load_pretrained_weights") is False:
            raise InputError(
                "load_pretrained_weights must be true: encoders are not pretrained here"
            )
        changes = _run_settings(document, sections) | arguments
        for key in ("pretrained_model", "load_from_checkpoint"):
            if isinstance(changes.get(key), str):
                changes[key] = _locate(changes[key], folder)
        if (name := str(changes.get("pretrained_model"))) in MOVED and not Path(name).is_dir():
            changes["pretrained_model"] = MOVED[name]
        train, validation = (_data_files(changes.pop(key, None), folder) for key in _DATA_KEYS)
        changes = {key: value for key, value in changes.items() if key not in _NEEDLESS_KEYS}
        settings = comet_defaults(METRICS[metric]).updated(changes)
        settings.design()  # refuses a wrong loss here, where the file's name is known
    return Config(settings, train, validation)


def read_yaml(path: PathLike, loader: type[yaml.SafeLoader] = yaml.SafeLoader) -> dict[Any, Any]:
    try:
        document = yaml.load("".join(read_blocks(path)), loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError.at(display_name(path), line, f"not YAML: {error.problem}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{display_name(path)}: not YAML: {cause}") from error
    if not isinstance(document, dict):
        raise InputError(f"{display_name(path)}: expected YAML with keys and values")
    return document


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{display_name(path)}: {error}") from error


def _checked_sections(document: Mapping[Any, Any], folder: Path) -> dict[str, dict[Any, Any]]:
    """Each section's arguments. The unknown keys of all of them are refused at once."""
    own = [setting.name for setting in fields(TrainingSettings)]
    known = dict.fromkeys(METRICS, (*own, *_DATA_KEYS, *_NEEDLESS_KEYS, _OLD_CHECKPOINT_KEY))
    known |= {name: tuple(" ".join(keys).split()) for name, keys in _SECTIONS.items()}
    unknown = unknown_keys(document, [*known, *_OTHER_METRICS, *_RUN_KEYS, "strict_load"])
    sections = {}
    for name, keys in known.items():
        # A section is `class_path` and `init_args`, just the arguments, or a file of either kind.
        section = document.get(name) or {}
        if isinstance(section, str):
            section = read_yaml(folder / section)
        if isinstance(section, dict) and section.keys() & {"class_path", "init_args"}:
            unknown += unknown_keys(section, ["class_path", "init_args"])
            section = section.get("init_args") or {}
        if not isinstance(section, dict):
            raise InputError(f"{name} must hold keys and values")
        unknown += unknown_keys(section, list(keys))
        sections[name] = section
    refuse_unknown(unknown)
    return sections


def _find_metric(document: Mapping[Any, Any]) -> str:
    for key, value in document.items():
        if key in _OTHER_METRICS and value is not None:
            raise InputError(f"{key} is not supported; diglot trains {' and '.join(METRICS)}")
    metrics = [key for key in METRICS if document.get(key) is not None]
    if len(metrics) != 1:
        raise InputError(f"expected one of the keys {' and '.join(METRICS)}")
    return metrics[0]


def _run_settings(document: Mapping[Any, Any], sections: Mapping[str, Any]) -> dict[Any, Any]:
    changes = {ours: document.get(theirs) for theirs, ours in _RUN_KEYS.items()}
    unused = []
    for name, (followed, _) in _SECTIONS.items():
        for key, value in sections[name].items():
            if key in followed.split():
                changes[key] = value
            elif value is not None:
                unused.append(key)
    if unused:
        log.info(f"These settings of Lightning have no effect: {', '.join(dict.fromkeys(unused))}.")
    return {key: value for key, value in changes.items() if value is not None}


def _data_files(value: object, folder: Path) -> list[Path]:
    names = value if isinstance(value, list) else [value] if value else []
    return [Path(_locate(str(name), folder)) for name in names]


def _locate(name: str, folder: Path) -> str:
    """COMET reads a path from the working folder. Failing that, it may lie beside the YAML."""
    beside = not Path(name).exists() and (folder / name).exists()
    return str(folder / name) if beside else name
