"""A whole text, interned for training."""

from functools import partial

import numpy as np
import pyarrow as pa

from diglot.core.errors import InputError
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.workplace import Workplace
from diglot.core.token_store import TokenStore
from diglot.lm.text import Text, intern_shard, name_of, note_blank_lines, read_shards
from diglot.lm.words import is_marker
from diglot.text.word_rules import CURRENT

WORD_BYTES = 150  # of memory for each distinct word, while a model is built


def read_whole(text: Text, tokenize: bool, place: Workplace, encoding: str) -> TokenStore:
    """A text to train on, with a notice of whatever in it may be unintended."""
    store, blank_lines = TokenStore(place.stash(0.05)), 0
    intern = partial(intern_shard, split=CURRENT.split if tokenize else None)
    with progress("Reading"):
        for shard in map_shards(intern, read_shards(text, encoding), place.threads):
            store.add(shard)
            blank_lines += int(np.count_nonzero(np.diff(shard.sentences.offsets) == 0))
            what = f"the vocabulary of {name_of(text)}, as far as it has been read,"
            place.require(WORD_BYTES * len(store.vocabulary), what, "split words into subwords")
        store.flush()
    pa.default_memory_pool().release_unused()
    if not store.tokens:
        raise InputError(f"{name_of(text)} has no words")
    note_blank_lines(blank_lines, text)
    if literal := int(store.frequencies[is_marker(store.vocabulary.column)].sum()):
        log.info(
            f"{counted(literal, 'literal marker')} (<s>, </s> or <unk>) inside lines of "
            f"{name_of(text)}: each counts as an unknown word."
        )
    return store
