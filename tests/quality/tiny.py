"""A tiny encoder, and ratings whose mean and noise are known."""

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

SOURCE_WORDS = "uno dos tres cuatro cinco seis siete ocho".split()
TARGET_WORDS = "one two three four five six seven eight".split()
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "wrong", "vago", *SOURCE_WORDS, *TARGET_WORDS]
CLEAR_NOISE, VAGUE_NOISE = 0.2, 0.7
QUICK = {"hidden_sizes": [16], "batch_size": 64, "learning_rate": 0.01, "embedding_dropout": 0}


def make_encoder(folder, seed=0, kind="bert", **changes):
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    sizes = {
        "vocab_size": len(WORDS),
        "hidden_size": 24,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "max_position_embeddings": 36,
        "pad_token_id": 0,
        "initializer_range": 0.1,
    }
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **sizes | changes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def rated_rows(count, seed):
    """Each wrong word costs half a point, and raters disagree where the source ends in "vago"."""
    random, rows = np.random.default_rng(seed), []
    for _ in range(count):
        numbers, wrong, vague = (
            random.integers(8, size=6),
            random.random(6) < 0.3,
            random.random() < 0.5,
        )
        reference = [TARGET_WORDS[n] for n in numbers]
        truth, noise = 1 - wrong.sum() / 2, VAGUE_NOISE if vague else CLEAR_NOISE
        rows.append(
            {
                "lp": "es-en",
                "src": " ".join([SOURCE_WORDS[n] for n in numbers] + ["vago"] * vague),
                "mt": " ".join(np.where(wrong, "wrong", reference)),
                "ref": " ".join(reference),
                "score": round(truth + noise * random.normal(), 4),
                "truth": truth,
                "noise": noise,
            }
        )
    return rows


def column(rows, name):
    return [row[name] if isinstance(row, dict) else getattr(row, name) for row in rows]


def scored(model, rows, **options):
    references = column(rows, "ref") if model.needs_reference else None
    return model.score(column(rows, "src"), column(rows, "mt"), references, **options).segments


def by_noise(rows, values):
    """The mean of the values on clear rows, and on vague ones."""
    vague = np.array(column(rows, "noise")) == VAGUE_NOISE
    return np.array(values)[~vague].mean(), np.array(values)[vague].mean()


def write_table(path, rows, columns=("lp", "src", "mt", "ref", "score")):
    lines = [columns, *([str(row[name]) for name in columns] for row in rows)]
    path.write_text("".join(",".join(cells) + "\n" for cells in lines))
    return path
