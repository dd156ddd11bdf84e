"""`Codec`, the public face of the engine."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from diglot.core.arrays import Int64s
from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, display_name, open_output
from diglot.core.outputs import check_outputs
from diglot.core.progress import counted, log, progress
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.workplace import Memory, Scheduler, Workplace
from diglot.core.store import Bundle, load_bundle, save_bundle
from diglot.vocab.bpe.codes import read_codes, write_codes
from diglot.vocab.bpe.merging import Merges
from diglot.vocab.decoder import Decoder
from diglot.vocab.encoder import KIND, VERSION, Encoded, TextEncoder
from diglot.vocab.encoding import Encoding
from diglot.vocab.languages import check_language, language_of
from diglot.vocab.learning import Learner, check_kept, make_finder
from diglot.vocab.markers import FIRST_ENTRY, escape
from diglot.vocab.printing import Printer
from diglot.vocab.reading.corpus import CountedCorpus, Removal, count_corpus
from diglot.vocab.reading.sources import Source, Tree, check_text, read_exactly
from diglot.vocab.reading.word_counts import WordCounts, chunks_of_counts
from diglot.vocab.settings import DEFAULT_MERGES, CodecSettings, NonEnglish, check_count
from diglot.vocab.splitting.alphabet import current_alphabet
from diglot.vocab.splitting.lexicon import WordCosts, usage_in
from diglot.vocab.splitting.non_english import filter_text
from diglot.vocab.streams import (
    numbered_blocks,
    stream_of_items,
    stream_of_lines,
    with_ids_looked_up,
)


@dataclass(frozen=True)
class Report:
    """What training read, what it passed over, and what each lossy step removed."""

    files: int
    skipped: tuple[str, ...]
    removed: Mapping[str, Removal]


class Codec:
    """Turns text into tokens from a small vocabulary, and back. Threads can share one.

    >>> codec = Codec.train(["best players", "test_modified"], bpe=False)
    >>> codec.encode("test_BestPlayers").tokens
    ['test', '<us_sep>', '<cap>', 'best', '<cc_sep>', 'players']
    >>> codec.decode(codec.encode("İ said:\\t«getURL»"))
    'İ said:\\t«getURL»'
    """

    def __init__(self, encoder: TextEncoder, counts: Int64s, language: str) -> None:
        """Not for direct use: see `train` and `load`."""
        self._encoder = encoder
        self._counts = counts
        self._language = language
        self.report: Report | None = None  # only straight after training

    @classmethod
    def train(
        cls,
        source: Source | None = None,
        *,
        counts: WordCounts | None = None,
        merges: int | None = None,
        style: str = "separators",
        case: bool = True,
        camel: bool = True,
        snake: bool = True,
        digits: bool = True,
        numbers: bool = True,
        same_case: str = "frequency",
        bpe: bool = True,
        keywords: bool = True,
        keep: Iterable[str] = (),
        codes: PathLike | None = None,
        min_freq: int = 0,
        non_english: NonEnglish | None = None,
        language: str | None = None,
        include: Sequence[str] = (),
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> "Codec":
        """Learn a codec.

        source: the path of a file or folder; a list of `Path`s or of texts; or texts by file name.
        counts: words with their counts, as a mapping or a file, beside `source` or in its place.
        merges: at most this many; by default 10,000, or all of `codes`.
        style: "separators" or "boundaries".
        case, camel, snake, digits, numbers, bpe: the lossless steps.
        same_case: "frequency", "original" or "off".
        keywords, keep: never split the keywords of the source's languages, nor these words.
        codes: a subword-nmt file to take the merges from. `source` is then optional.
        min_freq, non_english: the lossy steps.
        language: a Pygments name for all of the source; by default each file's suffix tells.
        include: read only those files of a folder whose name matches one of these globs.
        memory, temp_dir, scheduler: see docs/large-corpora.md.
        """
        settings = CodecSettings(
            style=style,
            case=case,
            camel=camel,
            snake=snake,
            digits=digits,
            numbers=numbers,
            same_case=same_case,
            bpe=bpe,
            min_freq=min_freq,
            non_english=non_english or NonEnglish(),
        )
        kept, given = check_kept(keep), _given_merges(settings, merges, codes)
        if source is None and given is None and counts is None:
            raise InputError(
                "give some text or word counts to learn from, or codes to take the merges from"
            )
        listed = None if counts is None else chunks_of_counts(counts)
        tree = Tree(() if source is None else source, include)
        language = language and check_language(language)
        with Workplace(threads, memory, temp_dir, scheduler) as place:
            documents = () if source is None else tree
            corpus = count_corpus(documents, settings.non_english, language, place, listed)
        if keywords:
            kept |= corpus.languages.keywords()
        most = DEFAULT_MERGES if merges is None else merges
        codec, removed = cls._learn(corpus, settings, kept, given or most)
        codec.report = Report(tree.files, tuple(tree.skipped), removed)
        codec._log_summary(removed)
        return codec

    @classmethod
    def _learn(
        cls, corpus: CountedCorpus, settings: CodecSettings, kept: set[str], merges: Merges | int
    ) -> tuple["Codec", dict[str, Removal]]:
        removed = dict(corpus.removed)
        if removed and not corpus.chunks.strings.size:
            raise InputError("the non-English filter dropped every file; raise its limits")
        with progress("Learning"):
            lexicon = WordCosts.build(usage_in(corpus.chunks, current_alphabet()))
            learner = Learner(corpus.chunks, make_finder(corpus.chunks, settings, kept, lexicon))
            encoder = learner.encoder(
                merges if isinstance(merges, Merges) else learner.learn_merges(merges)
            )
        if settings.non_english.words:
            removed["non-English words"] = Removal(learner.foreign_uses)
        if settings.min_freq:
            removed["min-freq"] = Removal(learner.rare_uses)
        return cls(encoder, learner.entry_counts(encoder), corpus.languages.main), removed

    def _log_summary(self, removed: Mapping[str, Removal]) -> None:
        merges, kept = len(self.merges), len(self._encoder.finder.kept)
        size = np.count_nonzero(self._counts) or len(self._counts)  # codes alone have no counts
        log.info(
            f"{'LOSSY' if self.lossy else 'Lossless'} codec: a vocabulary of "
            f"{size:,}, from {counted(merges, 'merge')} and "
            f"{counted(kept, 'word')} kept whole. Markers and bytes are {FIRST_ENTRY} more."
        )
        for step, removal in removed.items():
            log.info(f"Lossy step {step} removed {removal}.")
            for name in removal.files:
                log.info(f"  dropped file {name}")
            for name in removal.projects:
                log.info(f"  vanished project {name}")

    @classmethod
    def load(cls, path: PathLike) -> "Codec":
        """Open a saved codec."""
        return cls._from_bundle(load_bundle(path, KIND, VERSION))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the model as a folder. `path` holds the old model or the new one throughout.

        force: replace a model of another kind too.
        """
        save_bundle(self._to_bundle(), path, force=force)

    @classmethod
    def _from_bundle(cls, bundle: Bundle) -> "Codec":
        encoder = TextEncoder.from_bundle(bundle)
        return cls(encoder, bundle.arrays["entries_counts"], bundle.settings["language"])

    def _to_bundle(self) -> Bundle:
        bundle = self._encoder.to_bundle()
        return replace(
            bundle,
            settings={**bundle.settings, "language": self._language},
            arrays={**bundle.arrays, "entries_counts": self._counts},
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bundle, (self._to_bundle(),), {"report": self.report}

    def export_codes(self, path: PathLike) -> None:
        """Write the merges in subword-nmt's codes format."""
        if not self._encoder.merges.pairs:
            raise InputError("this codec has no merges to export")
        write_codes(self._encoder.merges, path)

    @property
    def lossy(self) -> tuple[str, ...]:
        """The lossy steps. Without any, `decode(encode(text)) == text` for every text."""
        return self._encoder.settings.lossy_steps

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """Every token, by id: markers, bytes, kept words, then characters and merges."""
        return tuple(self._encoder.tokens)

    @cached_property
    def vocabulary(self) -> Mapping[str, int]:
        """The tokens that the training text uses, with their counts, without markers and bytes."""
        counts = zip(self.tokens[FIRST_ENTRY:], self._counts.tolist(), strict=True)
        return {token: count for token, count in counts if count}

    @cached_property
    def merges(self) -> tuple[tuple[str, str], ...]:
        """The two halves of each merge, in the order of learning."""
        return tuple((escape(left), escape(right)) for left, right in self._encoder.merges.learned)

    def __repr__(self) -> str:
        lossy = f"lossy ({', '.join(self.lossy)})" if self.lossy else "lossless"
        return f"<Codec: {self._encoder.settings.style}, {len(self.tokens):,} tokens, {lossy}>"

    def encode(self, text: str, *, language: str | None = None) -> Encoding:
        """`language` is for finding non-English blocks; the default is the training text's."""
        encoded = self._encode(check_text(text), check_language(language) if language else None)
        return Encoding(encoded, self._encoder.tokens)

    def decode(self, tokens: Iterable[str] | Iterable[int]) -> str:
        """Decode an `Encoding`, tokens, ids, or one string of tokens with whitespace between them.

        A stream that no encoder writes raises `InputError`, with the position of the fault.
        """
        if isinstance(tokens, str):
            return self._decoder.decode(*stream_of_lines(check_text(tokens)))
        return self._decoder.decode(*stream_of_items(tokens, self._encoder.tokens))

    def encode_file(
        self,
        path: PathLike,
        output: PathLike,
        *,
        form: str = "tokens",
        language: str | None = None,
        threads: int | None = None,
    ) -> None:
        """Write a line for each line of a UTF-8 file of any size: its "tokens", "ids" or "json"."""
        check_outputs(output, inputs=[path])
        if language:
            language = check_language(language)
        elif self._encoder.settings.non_english.blocks:
            language = language_of(display_name(path))
        printer = Printer(self._encoder.tokens, form)
        blocks = map_shards(
            lambda block: printer.print(self._encode(block, language)), read_exactly(path), threads
        )
        losses: Counter[str] = Counter()
        with open_output(output) as stream:
            for data, lost in blocks:
                stream.write(data)
                losses.update(lost)
        written = ", ".join(f"{count:,} {marker}" for marker, count in losses.items())
        if self.lossy:
            log.info(f"LOSSY encoding: {written or 'nothing was replaced'}.")
        elif written:
            log.warning(f"wrote {written}: without BPE, a word that training never saw has no id")

    def decode_file(
        self, path: PathLike, output: PathLike, *, form: str = "tokens", threads: int | None = None
    ) -> None:
        """Undo `encode_file`, from "tokens" or "ids"."""
        check_choice("form", form, ("tokens", "ids"))
        check_outputs(output, inputs=[path])

        def decode_block(block: tuple[int, str]) -> bytes:
            stream = stream_of_lines(block[1], display_name(path), first_line=block[0])
            if form == "ids":
                stream = with_ids_looked_up(stream, self._encoder.tokens)
            return self._decoder.decode(*stream).encode()

        with open_output(output) as stream:
            stream.writelines(map_shards(decode_block, numbered_blocks(path), threads))

    def _encode(self, text: str, language: str | None) -> Encoded:
        if self._encoder.settings.non_english.blocks:
            rules, alphabet = NonEnglish(blocks=True), self._encoder.finder.alphabet
            text = filter_text(text, language or self._language, rules, alphabet).text
        return self._encoder.encode(text)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self._encoder)


def _given_merges(
    settings: CodecSettings, most: int | None, codes: PathLike | None
) -> Merges | None:
    if most is not None:
        check_count("merges", most)
    if not settings.bpe and (most is not None or codes is not None):
        raise InputError("merges and codes need BPE, which is switched off")
    if codes is None:
        return None
    merges = read_codes(codes, current_alphabet())
    return merges.first(most)
