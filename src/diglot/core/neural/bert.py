"""BERT (Devlin et al. 2019) by itself, since Transformers takes seconds to import.

The weights have Transformers' names and order, and the states are the same, with dropout too.
"""

import json
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from diglot.core.neural.linear import Linear

# What a config.json may leave out, and must not say otherwise.
_PLAIN = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
    "is_encoder_decoder": False,
}
_NEEDED = """hidden_size intermediate_size num_hidden_layers num_attention_heads vocab_size
    type_vocab_size max_position_embeddings pad_token_id layer_norm_eps hidden_dropout_prob
    attention_probs_dropout_prob""".split()


def is_plain_bert(settings: Mapping[str, Any]) -> bool:
    return (
        settings.get("model_type") == "bert"
        and all(settings.get(key, usual) == usual for key, usual in _PLAIN.items())
        and settings.keys() >= set(_NEEDED)
    )


class _Config(SimpleNamespace):
    def to_json_string(self, use_diff: bool) -> str:
        return json.dumps(vars(self))


class Bert(nn.Module):
    """It answers as Transformers' BertModel does, as far as `Encoder` asks."""

    def __init__(self, settings: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
        """Takes the weights without a copy. LookupError if one is missing or has another shape."""
        super().__init__()
        config = self.config = _Config(**{**_PLAIN, **settings})
        width, inner = config.hidden_size, config.intermediate_size

        def filled(module: nn.Module, name: str, *shape: int) -> nn.Module:
            for part in dict(module.named_parameters()):
                values = weights[f"{name}.{part}"]
                if values.shape != (shape if part == "weight" else shape[:1]):
                    raise LookupError(name)
                setattr(module, part, nn.Parameter(values.float()))
            return module

        def table(name: str, rows: int, padding: int | None = None) -> nn.Module:
            module = filled(nn.Embedding(1, 1), f"embeddings.{name}_embeddings", rows, width)
            module.padding_idx = padding  # type: ignore[assignment]
            return module

        def linear(name: str, outputs: int, inputs: int) -> nn.Module:
            return filled(Linear(1, 1), name, outputs, inputs)

        def norm(name: str) -> nn.Module:
            return filled(nn.LayerNorm(width, config.layer_norm_eps), f"{name}.LayerNorm", width)

        def output(name: str, inputs: int) -> Any:
            return _group(dense=linear(f"{name}.dense", width, inputs), LayerNorm=norm(name))

        def layer(name: str) -> Any:
            roles = ("query", "key", "value")
            heads = {role: linear(f"{name}.attention.self.{role}", width, width) for role in roles}
            return _group(
                attention=_group(
                    self=_group(**heads), output=output(f"{name}.attention.output", width)
                ),
                intermediate=_group(dense=linear(f"{name}.intermediate.dense", inner, width)),
                output=output(f"{name}.output", inner),
            )

        self.embeddings = _group(
            word_embeddings=table("word", config.vocab_size, config.pad_token_id),
            position_embeddings=table("position", config.max_position_embeddings),
            token_type_embeddings=table("token_type", config.type_vocab_size),
            LayerNorm=norm("embeddings"),
        )
        layers = (layer(f"encoder.layer.{n}") for n in range(config.num_hidden_layers))
        self.encoder = _group(layer=nn.ModuleList(layers))

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: object) -> SimpleNamespace:
        tables = self.embeddings
        state = tables.word_embeddings(input_ids) + tables.token_type_embeddings.weight[0]
        state = state + tables.position_embeddings.weight[: input_ids.shape[1]]
        states = [self._dropped(tables.LayerNorm(state))]
        mask = None if attention_mask.all() else attention_mask.bool()[:, None, None]
        for layer in self.encoder.layer:
            attended = self._attend(layer.attention.self, states[-1], mask)
            state = self._added(layer.attention.output, attended, states[-1])
            inner = layer.intermediate.dense(state, gelu=True)
            states.append(self._added(layer.output, inner, state))
        return SimpleNamespace(hidden_states=tuple(states))

    def _attend(self, heads: Any, state: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (
            project(state).unflatten(2, (self.config.num_attention_heads, -1)).transpose(1, 2)
            for project in (heads.query, heads.key, heads.value)
        )
        dropout = self.config.attention_probs_dropout_prob if self.training else 0.0
        attended = functional.scaled_dot_product_attention(query, key, value, mask, dropout)
        return attended.transpose(1, 2).flatten(2)

    def _added(self, output: Any, inner: Tensor, state: Tensor) -> Any:
        return output.LayerNorm(self._dropped(output.dense(inner)) + state)

    def _dropped(self, state: Tensor) -> Tensor:
        return functional.dropout(state, self.config.hidden_dropout_prob, self.training)


def _group(**parts: nn.Module) -> Any:
    return nn.ModuleDict(parts)
