"""New targets and states in the text of a PO entry."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO

from diglot.core.errors import InputError
from diglot.core.printing import printable
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import Editor, is_encodable
from diglot.corpus.formats.gettext.po import CHARACTERS, flags_of
from diglot.corpus.formats.gettext.po_grammar import Record
from diglot.corpus.plurals import new_targets
from diglot.corpus.splicing import CharacterCutter, Replacement, Splicer, line_end_in, replaced
from diglot.corpus.units import Edit, Entry

_WIDTH = 79  # gettext's
_ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in CHARACTERS.items()})
_WORD = re.compile(r"[^ \n]+ *\n?| +\n?|\n")
_FUZZY = re.compile(r"(?<=[\s,])fuzzy\b[ \t]*,[ \t]*|,[ \t]*fuzzy\b")


def editor(file: CorpusFile, outputs: Sequence[IO[bytes]]) -> Editor:
    return Splicer(file, outputs, CharacterCutter(file), partial(_edited, file))


def holds(file: CorpusFile, text: str) -> bool:
    return "\0" not in text and "\4" not in text and is_encodable(file, text)


def _edited(file: CorpusFile, entry: Entry, edit: Edit, text: str) -> str:
    record: Record = entry.origin
    changes = [*_new_strings(entry, edit)]
    pairs = [edit.pairs.get(position, pair) for position, pair in enumerate(entry.pairs)]
    if states := {
        new.state for old, new in zip(entry.pairs, pairs, strict=True) if new.state != old.state
    }:
        changes += new_flags(record, is_fuzzy="fuzzy" in states)
    if edit.provenances:
        note, previous = _provenance_lines(entry, edit, file)
        start = next(iter(record.fields.values())).start
        top = record.comments[0].start if record.comments else start
        stale = [(one.start, one.end, "") for one in record.comments if one.text.startswith("#|")]
        changes = [(top, top, note), *changes, *stale, (start, start, previous)]
    line_end = line_end_in(text)
    return replaced(
        text,
        (
            (a - record.start, b - record.start, new.replace("\n", line_end))
            for a, b, new in changes
        ),
    )


def _provenance_lines(entry: Entry, edit: Edit, file: CorpusFile) -> tuple[str, str]:
    """A comment, and the previous source, which editors show beside the present one."""
    last = edit.provenances[max(edit.provenances)]
    origin, own = last.origin, entry.pairs[max(edit.provenances)]
    fields = {"msgctxt": origin.context} if origin.context else {}
    fields["msgid"] = origin.form.singular if origin.form else origin.source
    fields |= {"msgid_plural": origin.form.plural} if origin.form else {}
    lines = [line for field in fields.items() for line in _written(*field).split("\n")]
    previous = "".join(f"#| {line}\n" for line in lines)
    is_shown = origin.source != own.source and holds(file, previous)
    note = printable(last.note).encode(file.encoding, "replace").decode(file.encoding)
    return f"# {note}\n", previous * is_shown


def _new_strings(entry: Entry, edit: Edit) -> Iterator[Replacement]:
    record: Record = entry.origin
    targets = new_targets(entry, edit)
    if any("\0" in target or "\4" in target for target in targets.values()):
        raise InputError(
            f"{entry.pairs[0].place}: a catalog cannot hold the characters NUL and EOT"
        )
    keys = [key for key in record.fields if key.startswith("msgstr")]
    for position, key in enumerate(keys):
        if position in targets:
            yield record.fields[key].start, record.fields[key].end, _written(key, targets[position])
    end = record.fields[keys[-1]].end
    surplus = {p.form.position: p.target for p in entry.pairs if p.form and p.form.is_surplus}
    if surplus and targets and not any(targets.get(at, old) for at, old in surplus.items()):
        yield record.fields[keys[min(surplus) - 1]].end, end, ""  # msgfmt would refuse them now
    for position in range(len(keys), max(targets, default=0) + 1):  # the forms that it lacked
        yield end, end, "\n" + _written(f"msgstr[{position}]", targets.get(position, ""))


def _written(key: str, text: str) -> str:
    """On one line if it fits, and else wrapped as gettext wraps it."""
    whole = f'{key} "{text.translate(_ESCAPES)}"'
    if len(whole) <= _WIDTH and "\n" not in text[:-1]:
        return whole
    lines, is_ended = [""], False
    for word in _WORD.findall(text):
        escaped = word.translate(_ESCAPES)
        if is_ended or (lines[-1] and len(lines[-1]) + len(escaped) > _WIDTH - 2):
            lines.append("")
        lines[-1] += escaped
        is_ended = word.endswith("\n")
    return "\n".join([f'{key} ""', *(f'"{line}"' for line in lines)])


def new_flags(record: Record, *, is_fuzzy: bool) -> Iterator[Replacement]:
    lines = [one for one in record.comments if one.text.startswith("#,")]
    if is_fuzzy == ("fuzzy" in flags_of(record)):
        return
    if is_fuzzy and lines:
        yield lines[0].start, lines[0].end, f"#, fuzzy,{lines[0].text[2:]}\n"
    elif is_fuzzy:
        previous = (one.start for one in record.comments if one.text.startswith("#|"))
        start = next(previous, next(iter(record.fields.values())).start)
        yield start, start, "#, fuzzy\n"
    else:
        for line in lines:
            if (rest := _FUZZY.sub("", line.text)) != line.text:
                yield line.start, line.end, f"{rest}\n" if rest.strip("#, \t") else ""
