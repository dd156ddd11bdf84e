"""The way back into a user's files: an entry is kept, edited or dropped, and all else stays."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from diglot.core.errors import InputError, check_choice
from diglot.core.files import PathLike, format_suffix, open_output
from diglot.core.outputs import FolderOutput, Output, check_outputs
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Editor, Filling, warn_of
from diglot.corpus.formats import format_of, with_suffix
from diglot.corpus.formats.lines import FILLING, ParallelEditor
from diglot.corpus.outputs import inputs_of, new_folder
from diglot.corpus.pairs import STATES, Pair, with_target
from diglot.corpus.reading import Corpus
from diglot.corpus.units import Edit, Entry, check_length
from diglot.text.codes import with_codes_as_text

_NO_MORE = object()


def update_corpus(corpus: Corpus, pairs: Iterable[Pair | None], path: PathLike) -> int:
    """Write a corpus's own file with new targets, codes or states. Returns how many changed.

    `pairs` has one item for each pair of the corpus, in order, as `dataclasses.replace` or
    `transfer_tags` make them. None drops the pair's whole unit. Every other byte stays as it is.
    Codes that are left as they were follow their words.

    For a folder or several files, `path` is a new folder.
    """
    given, changed = iter(pairs), 0

    def decide(entry: Entry) -> Edit:
        nonlocal changed
        new: dict[int, Pair | None] = {}
        for position in entry.taken:
            old, one = entry.pairs[position], next(given, _NO_MORE)
            if not (one is None or (isinstance(one, Pair) and one.source == old.source)):
                raise InputError(f"{old.place}: expected this pair with its own source, or None")
            if one and _has_stale_codes(old, one):
                one = replace(with_target(old, one.target), state=one.state)
            new[position] = one
        if None in new.values():
            changed += len(new)
            return Edit(output=None)
        edit = edit_of(entry, {position: one for position, one in new.items() if one})
        changed += len(edit.pairs)
        return edit

    def finish() -> None:
        if next(given, _NO_MORE) is not _NO_MORE:
            raise InputError("there are more new pairs than the corpus has")

    rewrite(corpus, decide, [path], finish)
    return changed


def _has_stale_codes(old: Pair, new: Pair) -> bool:
    """Whether the codes were left as they were, though the text up to the last one has changed."""
    if not old.target_codes or new.target_codes != old.target_codes or new.target == old.target:
        return False
    last = old.target_codes[-1].offset
    return old.target[:last] != new.target[:last] or new.target[last : last + 1].isalnum()


def edit_of(entry: Entry, pairs: dict[int, Pair], output: int = 0) -> Edit:
    """Only what differs."""
    changed = {}
    for position, new in pairs.items():
        old = entry.pairs[position]
        state = new.state or old.state
        check_choice("state", state or STATES[0], STATES)
        if state == old.state == "untranslated" and new.target.strip():
            state = "translated"
        codes = new.target_codes
        if (new.target, codes, state) != (old.target, old.target_codes, old.state):
            changed[position] = replace(old, target=new.target, target_codes=codes, state=state)
            check_length(changed[position])
    return Edit(output, {} if entry.is_unreadable else changed)


def writes_folders(corpus: Corpus) -> bool:
    """Whether each output is a folder, as it is for anything but a single file."""
    return len(corpus._paths) != 1 or Path(corpus._paths[0]).is_dir()


def has_own_format(corpus: Corpus, path: PathLike) -> bool:
    """Whether the name of an output asks for the corpus's own files, and for no other format."""
    suffix = format_suffix(path)
    if writes_folders(corpus) or os.fspath(path) == "-":
        return os.fspath(path) != "-" and not with_suffix(suffix)
    corpus._keep_pipes()
    file = corpus._open(corpus._paths[0])
    return suffix == file.suffix or suffix in format_of(file).suffixes


def check_rewrite(corpus: Corpus, outputs: Sequence[PathLike]) -> None:
    """Refuse what `rewrite` would refuse, before the edits are worked out."""
    kind = FolderOutput if writes_folders(corpus) else Output
    check_outputs(*map(kind, outputs), inputs=inputs_of(corpus))
    corpus._keep_pipes()
    places = {Path(path).resolve() for path in corpus._inputs}
    if len(places) < len(corpus._inputs) or any(places.intersection(one.parents) for one in places):
        raise InputError(f"{corpus}: a file is named twice")
    for output in map(Path, outputs):
        if output.name != "-" and any(map(output.resolve().is_relative_to, places)):
            raise InputError(
                f"{output}: inside the input folder, it would become part of the input"
            )
        if kind is Output and _names_other_format(corpus, output):
            cause = f"it gets the input's format; name a file that ends as {corpus} does"
            raise InputError(f"{output}: {cause}")


def _names_other_format(corpus: Corpus, output: Path) -> bool:
    suffix = format_suffix(output)
    return suffix != ".txt" and bool(with_suffix(suffix)) and not has_own_format(corpus, output)


def rewrite(
    corpus: Corpus,
    decide: Callable[[Entry], Edit],
    outputs: Sequence[PathLike],
    finish: Callable[[], None],
    begin: Callable[[CorpusFile, Filling], None] = lambda _file, _filling: None,
) -> None:
    """Write all outputs or none. `finish` is called after the last entry, and may still refuse.

    `begin` is called before the entries of each file.
    """
    check_rewrite(corpus, outputs)
    with ExitStack() as whole:
        if not writes_folders(corpus):
            streams = [whole.enter_context(open_output(output)) for output in outputs]
            changes = list(_rewrite_files(corpus, decide, begin, lambda _file, _stack: streams))
            for stream in streams:
                stream.flush()  # a full disk must show before any file takes its name
        else:
            folders = [whole.enter_context(new_folder(output)) for output in outputs]
            inputs = [Path(os.path.normpath(Path(path).absolute())) for path in corpus._inputs]
            root = os.path.commonpath([one if len(inputs) == 1 else one.parent for one in inputs])

            def streams_for(file: CorpusFile, stack: ExitStack) -> list[IO[bytes]]:
                places = [folder / os.path.relpath(file.path, root) for folder in folders]
                for place in places:
                    place.parent.mkdir(parents=True, exist_ok=True)
                return [stack.enter_context(open_output(place)) for place in places]

            changes = list(_rewrite_files(corpus, decide, begin, streams_for))
        finish()
    warn_of(sum(changes, Counter()))


def _rewrite_files(
    corpus: Corpus,
    decide: Callable[[Entry], Edit],
    begin: Callable[[CorpusFile, Filling], None],
    streams_for: Callable[[CorpusFile, ExitStack], list[IO[bytes]]],
) -> Iterator[Counter[str]]:
    """Yields what each file could not hold."""
    if corpus._parallel:
        files = corpus._parallel_files()
        with ExitStack() as stack:
            begin(files[1], FILLING)
            editor = ParallelEditor(files, [streams_for(file, stack) for file in files])
            _pass_through(corpus._parallel_entries(files), decide, editor, has_codes=False)
        yield files[1].changes
        return
    for file, format, entries in corpus._files():
        with ExitStack() as stack:
            first = list(islice(entries, 1))  # by then the file has declared its encoding
            begin(file, format.filling)
            own = format.editor(file, streams_for(file, stack))
            _pass_through(chain(first, entries), decide, own, has_codes=format.has_codes)
        yield file.changes


def _pass_through(
    entries: Iterable[Entry], decide: Callable[[Entry], Edit], editor: Editor, *, has_codes: bool
) -> None:
    for entry in entries:
        put(editor, entry, decide(entry), has_codes=has_codes)
    editor.finish()


def put(editor: Editor, entry: Entry, edit: Edit, *, has_codes: bool) -> None:
    if edit.pairs and not has_codes:
        edit = edit._replace(pairs={at: without_codes(new) for at, new in edit.pairs.items()})
    editor.put(entry, edit)


def without_codes(pair: Pair) -> Pair:
    """With its codes written into its texts."""
    source = with_codes_as_text(pair.source, pair.source_codes)
    target = with_codes_as_text(pair.target, pair.target_codes)
    return replace(pair, source=source, target=target, source_codes=(), target_codes=())
