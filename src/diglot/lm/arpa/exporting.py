"""Writing a model as an ARPA file."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from diglot.core.arrays import Array
from diglot.core.columns import Column, column_bytes
from diglot.core.errors import InputError
from diglot.core.files import PathLike, open_output
from diglot.core.outputs import check_outputs
from diglot.core.progress import log, progress
from diglot.core.runtime.shards import map_shards
from diglot.lm.chains import ngram_words, row_probabilities
from diglot.lm.mixing.merging import merged, singles
from diglot.lm.mixing.mixture import Mixture, Model
from diglot.lm.ngrams import Ngrams
from diglot.lm.packed import floats_at
from diglot.lm.scoring import LOG10_OF_ZERO
from diglot.lm.words import START

_SHARD_ENTRIES = 1 << 16


def export_arpa(model: Model, path: PathLike, threads: int | None) -> None:
    for single in singles(model):
        _check_exportable(single)
    check_outputs(path)
    ngrams = merged(model, threads) if isinstance(model, Mixture) else model
    sizes = ngrams.index.tables["size"].tolist()
    if len(sizes) == 1:
        sizes.append(0)  # KenLM loads nothing below order 2
    with open_output(path) as stream, progress("Writing n-grams", sum(sizes)) as advance:
        stream.write(b"\\data\\\n")
        stream.writelines(f"ngram {n}={size}\n".encode() for n, size in enumerate(sizes, 1))
        for table, size in enumerate(sizes):
            stream.write(f"\n\\{table + 1}-grams:\n".encode())
            firsts = range(0, size, _SHARD_ENTRIES)
            shards = (np.arange(first, min(first + _SHARD_ENTRIES, size)) for first in firsts)
            for lines in map_shards(partial(_format_entries, ngrams, table), shards, threads):
                stream.write(column_bytes(lines)[0].data)
                advance(len(lines))
        stream.write(b"\n\\end\\\n")
    if ngrams is not model:
        log.info(
            "The file has the mixture's probability for each n-gram that a part lists. For others "
            "it backs off, so its perplexity can differ by a few percent."
        )


def _check_exportable(ngrams: Ngrams) -> None:
    if ngrams.settings["smoothing"] == "glm":
        raise InputError("ARPA files cannot hold the skip n-grams of a glm model; build an mkn one")
    words = ngrams.vocabulary.column
    if spaced := words.filter(pc.match_substring_regex(words, r"[ \t-\r]"))[:1].to_pylist():
        raise InputError(f"ARPA files cannot hold a word with white space, such as {spaced[0]!r}")


def _format_entries(ngrams: Ngrams, table: int, numbers: Array) -> Column:
    """The lines for some entries of a table, numbered from the table's first."""
    index = ngrams.index
    entries = numbers + index.tables["first_entry"][table]
    words = ngram_words(index, table, entries)
    probabilities = row_probabilities(index, words)
    probabilities[words[:, -1] == START] = 1.0  # never used; lmplz writes the same
    fields = [_log10_text(np.minimum(probabilities, 1.0))]
    fields.append(_join([ngrams.vocabulary.column.take(column) for column in words.T], " "))
    if table + 1 < len(index.tables):
        contexts = entries + index.tables["context_shift"][table + 1]
        fields.append(_log10_text(floats_at(index.backoffs, contexts, 1.0)))
    return _join([_join(fields, "\t"), pa.scalar("", pa.large_string())], "\n")


def _log10_text(values: Array) -> Column:
    log10s = np.log10(np.maximum(values.astype(np.float64), 10**LOG10_OF_ZERO))
    return pa.array(log10s.astype(np.float32)).cast(pa.large_string())


def _join(columns: list[Column], separator: str) -> Column:
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, pa.large_string()))
