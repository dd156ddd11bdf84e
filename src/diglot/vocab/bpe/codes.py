"""subword-nmt's codes format: a version line, then one merge a line."""

from diglot.core.errors import InputError
from diglot.core.files import PathLike, display_name, open_output, read_lines
from diglot.core.progress import counted, log
from diglot.vocab.bpe.merging import END_OF_WORD, Merges
from diglot.vocab.markers import escape, unescape
from diglot.vocab.splitting.alphabet import Alphabet, is_uniform

_HEADER = "#version:"
_VERSIONS = ("0.1", "0.2")


def write_codes(merges: Merges, path: PathLike) -> None:
    lines = [f"{_HEADER} {merges.version}", *(f"{escape(a)} {escape(b)}" for a, b in merges.pairs)]
    with open_output(path) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())


def read_codes(path: PathLike, alphabet: Alphabet) -> Merges:
    name = display_name(path)
    version = "0.1"
    pairs: list[tuple[str, str]] = []
    unusable = 0
    for number, line in enumerate(read_lines(path), 1):
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if not pairs and line.strip().lower().startswith(_HEADER):
            version = line.partition(":")[2].strip()
            if version not in _VERSIONS:
                cause = f"unknown version {version!r}; diglot reads {' and '.join(_VERSIONS)}"
                raise InputError.at(name, number, cause)
        elif len(fields) == 2:
            left, right = map(unescape, fields)
            if is_uniform(left + right.removesuffix(END_OF_WORD), alphabet):
                pairs.append((left, right))
            else:
                unusable += 1
        elif fields:
            cause = f"a merge is two symbols with a space between them, not {line[:80]!r}"
            raise InputError.at(name, number, cause)
    if unusable:
        log.warning(
            f"{name}: left out {counted(unusable, 'merge')} of word characters with punctuation, "
            "which a codec always keeps apart"
        )
    if not pairs:
        raise InputError(f"{name} holds no merges that a codec can use")
    if version == "0.1" and any(r.endswith(END_OF_WORD) for _, r in pairs):
        _check_lone_end(pairs, name)
    return Merges(pairs, version)


def _check_lone_end(pairs: list[tuple[str, str]], name: str) -> None:
    """Version 0.2 codes that lost their header would be read without a word, and cut wrongly."""
    if not any(right == END_OF_WORD for _, right in pairs):
        raise InputError.at(name, 1, f'these merges need the first line "{_HEADER} 0.2"')
