"""The peers of vocab_speed.py and vocab_splitting.py. This runs in the peers' own environment.

Each peer uses all cores, and keeps its ids in memory: only diglot pays for printing.
"""

import os
import pickle
import sys
from pathlib import Path

MERGES = 10_000
BATCH = 100_000  # characters


def read(path):
    return Path(path).read_bytes().decode()


def batches(text):
    start = 0
    while start < len(text):
        stop = text.find("\n", start + BATCH) + 1 or len(text)
        yield text[start:stop]
        start = stop


def learn_sentencepiece(text, model):
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        input=text, model_prefix=model, model_type="bpe", vocab_size=MERGES, minloglevel=2
    )


def learn_tiktoken(text, model):
    import rustbpe

    learner = rustbpe.Tokenizer()
    learner.train_from_iterator(batches(read(text)), 256 + MERGES)
    ranks = {bytes(token): rank for token, rank in learner.get_mergeable_ranks()}
    Path(model).write_bytes(pickle.dumps((learner.get_pattern(), ranks)))


def sentencepiece_codec(model):
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_file=f"{model}.model")


def tiktoken_codec(model):
    import tiktoken

    pattern, ranks = pickle.loads(Path(model).read_bytes())
    return tiktoken.Encoding("code", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def encode_sentencepiece(text, model):
    sentencepiece_codec(model).encode(read(text).split("\n"), num_threads=os.cpu_count())


def encode_tiktoken(text, model):
    tiktoken_codec(model).encode_ordinary_batch([*batches(read(text))], num_threads=os.cpu_count())


def exact_sentencepiece(model):
    """How many of the files named on standard input come back exactly."""
    codec = sentencepiece_codec(model)
    files = (read(path).split("\n") for path in sys.stdin.read().splitlines())
    print(sum(codec.decode(codec.encode(lines)) == lines for lines in files))


def exact_tiktoken(model):
    codec = tiktoken_codec(model)
    files = map(read, sys.stdin.read().splitlines())
    print(sum(codec.decode(codec.encode_ordinary(text)) == text for text in files))


def split_wordsegment():
    """Cut each word of each line of standard input further."""
    import wordsegment

    wordsegment.load()
    for line in sys.stdin:
        print(*(piece for word in line.split() for piece in wordsegment.segment(word)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
