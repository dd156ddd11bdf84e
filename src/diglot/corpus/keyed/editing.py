"""A file of keys with strings changed, dropped or added. New ones are modelled on the source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from diglot.core.errors import InputError
from diglot.corpus.corpus_file import CorpusFile
from diglot.corpus.format import NO_STATES
from diglot.corpus.keyed.tree import Dialect, Document, Key, Node, Place, Writing
from diglot.corpus.splicing import Replacement, line_end_in, replaced, unencodable
from diglot.corpus.units import Edit, Entry


class Spot(NamedTuple):
    """Where a pair's target belongs, and the source's node that a new one would be like."""

    place: Place
    model: Place
    is_form: bool = False


class Paired(NamedTuple):
    """An entry's origin. It has a spot for each pair."""

    source: Document
    target: Document
    key: Key
    spots: Sequence[Spot]


@dataclass
class _Wish:
    """A node as it should be. With neither text nor members, it is a copy of its model."""

    model: Node
    model_name: str = ""
    text: str | None = None
    members: dict[str, "_Wish"] = field(default_factory=dict)


class TreeEditor:
    def __init__(self, dialect: Dialect, file: CorpusFile, outputs: Sequence[IO[bytes]]) -> None:
        self._dialect, self._file, self._outputs = dialect, file, outputs
        self._drafts: list[_Draft] = []

    def put(self, entry: Entry, edit: Edit) -> None:
        paired: Paired = entry.origin
        self._drafts = self._drafts or [_Draft(self._dialect, *paired[:2]) for _ in self._outputs]
        texts = {}
        for position, new in sorted(edit.pairs.items()):
            old = entry.pairs[position]
            self._file.changes[NO_STATES] += new.state not in (old.state, "translated")
            if new.target != old.target:
                texts[paired.spots[position]] = new.target
        for output, draft in enumerate(self._drafts):
            if output != edit.output:
                draft.drop([*paired.key.wholes, *(spot.place for spot in paired.spots)])
            elif texts:
                draft.set(paired, texts)

    def finish(self) -> None:
        for number, output in enumerate(self._outputs):
            if not self._drafts:
                output.writelines(self._file.data())
                continue
            try:
                output.write(str(self._drafts[number]).encode(self._file.encoding))
            except UnicodeEncodeError as error:
                raise unencodable(self._file.name, error) from error


class _Draft:
    def __init__(self, dialect: Dialect, source: Document, target: Document) -> None:
        self._dialect, self._source, self._target = dialect, source, target
        self._gone: set[Node | None] = set()
        self._wish = _Wish(source.root)
        self._line_end = line_end_in(target.text if "\n" in target.text else source.text)

    def drop(self, places: Sequence[Place]) -> None:
        self._gone.update(map(self._target.find, places))

    def set(self, paired: Paired, texts: dict[Spot, str]) -> None:
        """A list or a message is no use in part, so what else it lacks comes from the source."""
        if any(self._target.text_at(spot.place) is None for spot in texts):
            plain = (spot.place for spot in paired.spots if not spot.is_form)
            fixed = (place for whole in paired.key.wholes for place in self._fixed(whole))
            for place in (*plain, *fixed):
                if not self._target.find(place):
                    self._wished(place, place)
        for spot, text in texts.items():
            self._wished(spot.place, spot.model).text = text

    def __str__(self) -> str:
        return replaced(self._target.text, self._changes(self._target.root, self._wish))

    def _fixed(self, place: Place) -> Iterator[Place]:
        if node := self._source.find(place):
            if node.is_fixed:
                yield place
            else:
                yield from (one for name in node.members for one in self._fixed((*place, name)))

    def _wished(self, place: Place, model: Place) -> _Wish:
        wish = self._wish
        for name, like in zip(place, model, strict=True):
            wish = wish.members.setdefault(
                name, _Wish(wish.model.members.get(like, wish.model), like)
            )
        return wish

    def _is_gone(self, node: Node, wish: _Wish | None) -> bool:
        """A group goes with its last member."""
        if wish:
            return False
        members = node.members.values()
        return node in self._gone or (
            bool(members) and all(self._is_gone(m, None) for m in members)
        )

    def _changes(self, node: Node, wish: _Wish | None) -> Iterator[Replacement]:
        text, wishes = self._target.text, wish.members if wish else {}
        if wish and wish.text is not None and node.text is not None:
            source = self._source.text[slice(*wish.model.value)]
            new = self._dialect.written(
                wish.text, Writing(text[slice(*node.value)], source, self._target)
            )
            yield *node.value, self._with_line_ends(new)
            return
        kept = {k: m for k, m in node.members.items() if not self._is_gone(m, wishes.get(k))}
        if wish and (wishes or wish.text is not None) and not kept:
            new = self._moved(self._made(wish), wish.model, node)
            yield node.start, node.end, new
            return
        yield from self._removals(node, kept)
        for name, member in kept.items():
            if member.members or name in wishes:
                yield from self._changes(member, wishes.get(name))
        for name, new_wish in _in_order(wishes):
            if name not in kept:
                last = next(reversed(kept.values()))
                gap = _gap(self._source.text, new_wish.model)
                piece = self._moved(gap + self._made(new_wish, name), new_wish.model, last)
                yield last.end, last.end, node.separator + piece

    def _removals(self, node: Node, kept: dict[str, Node]) -> Iterator[Replacement]:
        members, text, is_first = list(node.members.items()), self._target.text, True
        for at, (name, member) in enumerate(members):
            if name in kept:
                is_first = False
            elif not node.separator:
                start = member.start - len(_gap(text, member))
                yield max(start - text.endswith("\r", 0, start), node.value[0]), member.end, ""
            elif not is_first:
                yield members[at - 1][1].end, member.end, ""
            else:
                yield (
                    member.start,
                    members[at + 1][1].start if members[at + 1 : at + 2] else member.end,
                    "",
                )

    def _made(self, wish: _Wish, name: str | None = None) -> str:
        model, text = wish.model, self._source.text
        piece = text[model.start : model.end]
        if wish.text is not None:
            source = text[slice(*model.value)]
            new = self._dialect.written(wish.text, Writing(source, source, self._target))
            piece = text[model.start : model.value[0]] + new + text[model.value[1] : model.end]
        elif wish.members:
            members = (
                _gap(text, one.model) + self._made(one, own) for own, one in _in_order(wish.members)
            )
            last = next(reversed(model.members.values()))
            inside = model.separator.join(members)
            piece = text[model.start : model.value[0]] + inside + text[last.end : model.end]
        if name is not None and name != wish.model_name:
            if wish.model_name not in piece:
                raise InputError(f"{self._target.file.name}: add the key {name!r} by hand")
            piece = piece.replace(wish.model_name, name, 1)
        return self._dialect.copied(piece)

    def _moved(self, piece: str, model: Node, like: Node) -> str:
        """From the source's indentation and line ends to the target's."""
        old, new = _gap(self._source.text, model), _gap(self._target.text, like)
        piece = piece.replace("\r\n", "\n")
        if old.startswith("\n") and new.startswith("\n"):
            piece = piece.replace(old, new)
        return self._with_line_ends(piece)

    def _with_line_ends(self, piece: str) -> str:
        return piece.replace("\n", self._line_end)


def _in_order(wishes: dict[str, _Wish]) -> list[tuple[str, _Wish]]:
    return sorted(wishes.items(), key=lambda one: one[1].model.start)


def _gap(text: str, node: Node) -> str:
    """The white space before a node, from the start of its line."""
    start = node.start
    while start and text[start - 1] in " \t":
        start -= 1
    starts_line = start == 0 or text[start - 1] in "\r\n\ufeff"
    return "\n" * starts_line + text[start : node.start]
