"""Pretrained text encoders, by Hugging Face name or from a folder. Needs the `neural` extra.

What has been downloaded is used without asking the network again.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import huggingface_hub
import safetensors.torch
import torch
import xxhash
from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn

from diglot.core.errors import InputError, ModelError, check_choice, import_extra
from diglot.core.neural.bert import Bert, is_plain_bert
from diglot.core.neural.linear import Linear
from diglot.core.progress import log

PRECISIONS = ("float32", "bfloat16", "int8")
# The built-in quality model and the alignment guide were fitted on these very weights.
_REVISIONS = {"sentence-transformers/labse": "836121a0533e5664b21c7aacc5d22951f2b8b25b"}
_TORCH_BYTES = 500_000_000

# Text is cut to this many characters a token before it is tokenised, which bounds the work.
_CHARACTERS_PER_TOKEN = 100
_USUAL_POSITIONS = 512
_BATCH_TOKENS = {"cpu": 1024}  # a processor is fastest while a batch stays in its cache
_ACCELERATOR_BATCH_TOKENS = 8192
_INT8_BATCH_TOKENS = 384  # for each thread
_PADDING_SHARE = 0.1

_Result = TypeVar("_Result")

if hasattr(os, "register_at_fork"):  # or a child would wait for ever for its parent's threads
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class Sentence(NamedTuple):
    encoding: Encoding
    truncated: bool


class Encoder(nn.Module):
    """A Transformer with its tokeniser. It starts on the CPU, frozen, with dropout off."""

    def __init__(self, network: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        config = network.config
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        # RoBERTa's first two positions are not for tokens; COMET leaves out two more.
        self.max_tokens: int = getattr(config, "max_position_embeddings", _USUAL_POSITIONS) - 4
        self.config = config
        self.network = network.get_encoder() if config.is_encoder_decoder else network
        if hasattr(self.network, "pooler"):
            self.network.pooler = None
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.max_tokens)
        self.precision = "float32"
        for module in self.modules():
            if type(module) is nn.Linear:
                module.__class__ = Linear
        self.requires_grad_(False).eval()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def max_characters(self) -> int:
        return self.max_tokens * _CHARACTERS_PER_TOKEN

    @property
    def layers(self) -> nn.ModuleList:
        """From the bottom up. It is empty if the architecture has no plain stack of them."""
        stacks = (module for module in self.modules() if isinstance(module, nn.ModuleList))
        return next((stack for stack in stacks if len(stack) == self.depth), nn.ModuleList())

    def keep_layers(self, count: int) -> None:
        """Drop the layers above the first `count`, for work that needs no higher state."""
        if not 1 <= count <= self.depth:
            raise InputError(f"there is no layer {count}; the encoder has layers 1 to {self.depth}")
        del self.layers[count:]
        self.depth = self.config.num_hidden_layers = count

    def tokenize(self, texts: Sequence[str]) -> list[Sentence]:
        """Tokens with their character offsets, special tokens included, up to `max_tokens`."""
        encodings = self.tokenizer.encode_batch([text[: self.max_characters] for text in texts])
        return [
            Sentence(encoding, bool(encoding.overflowing) or len(text) > self.max_characters)
            for text, encoding in zip(texts, encodings, strict=True)
        ]

    def batches(self, lengths: Sequence[int], size: int | None = None) -> Iterator[list[int]]:
        """Group sentences of like length, at most `size` of them or what suits the device."""
        tokens = _BATCH_TOKENS.get(self.device.type, _ACCELERATOR_BATCH_TOKENS)
        tokens = _INT8_BATCH_TOKENS if self._has_thread_per_batch else tokens
        # Rounding to fewer bits would magnify the last-digit changes that padding causes.
        padding = _PADDING_SHARE if self.precision == "float32" else 0
        batch: list[int] = []
        for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
            if batch:
                longest = lengths[batch[0]]
                full = len(batch) >= size if size else (len(batch) + 1) * longest > tokens
                if full or lengths[index] < longest * (1 - padding):
                    yield batch
                    batch = []
            batch.append(index)
        if batch:
            yield batch

    def map_batches(
        self, work: Callable[[list[int]], _Result], batches: Iterable[list[int]]
    ) -> list[_Result]:
        """The results of `work`, which runs the encoder on a batch, on all of PyTorch's threads."""
        if not self._has_thread_per_batch:
            return list(map(work, batches))
        share_mode = partial(torch.set_grad_enabled, torch.is_grad_enabled())
        pool = ThreadPoolExecutor(torch.get_num_threads(), initializer=share_mode)
        with using_threads(1), pool:
            return list(pool.map(work, batches))

    @property
    def _has_thread_per_batch(self) -> bool:
        """Then no sum is split between threads, so their number cannot change how it is rounded."""
        return self.precision == "int8" and not self.training

    def forward(self, rows: Sequence[Sequence[int]]) -> tuple[Sequence[Tensor], Tensor]:
        """The `depth` + 1 hidden states [rows, tokens, width], and the mask of real tokens."""
        filler = self.config.pad_token_id or 0
        lengths = torch.tensor([max(len(row), 1) for row in rows], device=self.device)
        longest = int(lengths.max())
        padded = [[*row, *[filler] * (longest - len(row))] for row in rows]
        mask = torch.arange(longest, device=self.device) < lengths[:, None]
        output = self.network(
            input_ids=torch.tensor(padded, device=self.device),
            attention_mask=mask.long(),
            output_hidden_states=True,
        )
        return output.hidden_states, mask

    def fingerprint(self) -> str:
        """Tells one set of weights from another by a sample of each, whatever their names."""
        samples = (weights.detach().flatten()[-1024:].cpu() for weights in self.parameters())
        digests = sorted(xxhash.xxh3_64_digest(sample.numpy().tobytes()) for sample in samples)
        return xxhash.xxh3_64_hexdigest(b"".join(digests))

    def set_precision(self, precision: str) -> None:
        """Choose the linear layers' arithmetic on a CPU, once their weights are final."""
        check_choice("precision", precision, PRECISIONS)
        if precision != "float32" and self.device.type != "cpu":
            raise InputError(f"{precision} is for the CPU only, and the device is {self.device}")
        for module in self.modules():
            if isinstance(module, Linear):
                module.set_precision(precision)
        self.precision = precision


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def memory_of(encoders: Iterable[Encoder]) -> int:
    return _TORCH_BYTES + sum(weights.nbytes for one in encoders for weights in one.parameters())


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else a GPU where there is one."""
    accelerator = torch.accelerator.current_accelerator()
    found = accelerator if torch.accelerator.is_available() else None
    if name is None:
        return found or torch.device("cpu")
    count = torch.accelerator.device_count()
    present = [
        "cpu",
        *([found.type, *(f"{found.type}:{n}" for n in range(count))] if found else []),
    ]
    if name not in present:
        raise InputError(f"there is no device {name!r} here; choose from {', '.join(present)}")
    return torch.device(name)


def load_encoder(name: str) -> Encoder:
    """Load an encoder with its pretrained weights. No code from the model's folder is run."""
    config = load_config(name)  # a small file, so a wrong name or a dead network is found at once
    tokenizer = load_tokenizer(name)
    if is_plain_bert(config) and (path := fetch(name, "model.safetensors", download=False)):
        with _loading(name), suppress(LookupError):  # Transformers knows older names of weights
            return Encoder(Bert(config, safetensors.torch.load_file(path)), tokenizer)
    with _transformers(name) as transformers:
        load = partial(
            _pretrained, transformers.AutoModel, name, dtype=torch.float32, output_loading_info=True
        )
        try:
            network, report = load(local_files_only=True)
        except OSError:
            if Path(name).is_dir():
                raise
            log.info(f"Downloading the weights of {name}; later runs need no network.")
            network, report = load()
    return _complete_encoder(network, report, tokenizer, name)


def _pretrained(kind: Any, name: str, **options: object) -> Any:
    return kind.from_pretrained(name, revision=_revision(name), trust_remote_code=False, **options)


def _revision(name: str) -> str | None:
    return _REVISIONS.get(name.lower())


def assemble_encoder(
    config: Mapping[str, Any], tokenizer: Tokenizer, weights: Mapping[str, Tensor], origin: str
) -> Encoder:
    """Build an encoder around weights from elsewhere. `origin` names them in messages."""
    with _transformers(origin) as transformers:
        settings = transformers.AutoConfig.for_model(**config)
        architecture: Any = transformers.MODEL_MAPPING[type(settings)]
        network, report = architecture.from_pretrained(
            None,
            config=settings,
            state_dict=dict(weights),
            dtype=torch.float32,
            output_loading_info=True,
        )
    return _complete_encoder(network, report, tokenizer, origin)


def _complete_encoder(
    network: Any, report: Mapping[str, Any], tokenizer: Tokenizer, origin: str
) -> Encoder:
    """Transformers fills missing weights with random numbers."""
    unused = ("pooler.", "decoder.")
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise ModelError(f"{origin}: the encoder's weights lack {missing[0]}")
    return Encoder(network, tokenizer)


def load_config(name: str) -> dict[str, Any]:
    path = fetch(name, "config.json")
    if path is None:
        raise ModelError(f"{name} is not a Hugging Face encoder: it has no config.json")
    with _loading(name):
        return dict(json.loads(path.read_bytes()))


def load_tokenizer(name: str) -> Tokenizer:
    if not fetch(name, "tokenizer.json", download=False):
        with suppress(ModelError):
            return _converted_tokenizer(name, download=False)
    if not (path := fetch(name, "tokenizer.json")):
        return _converted_tokenizer(name, download=True)
    with _loading(name):
        return Tokenizer.from_file(str(path))


def _converted_tokenizer(name: str, download: bool) -> Tokenizer:
    with _transformers(name) as transformers:
        converted = _pretrained(transformers.AutoTokenizer, name, local_files_only=not download)
    if not converted.is_fast or len(converted) <= len(converted.all_special_ids):
        raise ModelError(f"{name} has no tokenizer.json, and no vocabulary to make one from")
    tokenizer: Tokenizer = converted.backend_tokenizer
    return tokenizer


def fetch(name: str, file: str, download: bool = True) -> Path | None:
    """A file of a folder or of a hub repository, or None if that has no such file."""
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, file, revision=_revision(name))
        if cached is not None or not download:
            return Path(cached) if isinstance(cached, str) else None
        log.info(f"Downloading {file} of {name} from Hugging Face.")
        return Path(huggingface_hub.hf_hub_download(name, file, revision=_revision(name)))
    except RemoteEntryNotFoundError:
        return None
    except HFValidationError as error:
        raise ModelError(f"{name}: no such folder, and not a Hugging Face name") from error
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        raise ModelError(
            f"{name} is not a folder, and downloading it failed: {_first_cause(error)}"
        ) from error


@contextmanager
def _transformers(name: str) -> Iterator[Any]:
    """Transformers, which is slow to import, with its reports and bars kept off the screen."""
    transformers = import_extra("transformers", "neural")
    chatter = transformers.logging
    verbosity, bars = chatter.get_verbosity(), chatter.is_progress_bar_enabled()
    chatter.set_verbosity_error()
    chatter.disable_progress_bar()
    try:
        with _loading(name):
            yield transformers
    finally:
        chatter.set_verbosity(verbosity)
        if bars:
            chatter.enable_progress_bar()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Turn the libraries' failures into one line."""
    try:
        with torch.random.fork_rng([]):  # what is not loaded, such as a pooler, is drawn at random
            yield
    except MemoryError:
        raise
    except Exception as error:  # safetensors and tokenizers raise no narrower class
        raise ModelError(f"{name}: the encoder cannot be loaded: {_first_cause(error)}") from error


def _first_cause(error: BaseException) -> str:
    """The libraries wrap a refusal, a full disk and a dead network in the same general advice."""
    while error.__cause__:
        error = error.__cause__
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return " ".join(lines[:2])[:400] or type(error).__name__
