import gzip
import lzma
import random

import pytest

from diglot import InputError
from diglot.core import files
from diglot.core.files import format_suffix, open_output, read_lines


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"", []),
        (b"\xef\xbb\xbf", []),
        (b"\n", [""]),
        (b"a\nb", ["a", "b"]),
        (b"a\r\n\r\nb\r\n", ["a", "", "b"]),
        (b"a\rb\r", ["a", "b"]),
        (b"a\rb\nc\rd", ["a\rb", "c\rd"]),
        (b"\xef\xbb\xbfa\n", ["a"]),
        ("a\u2028b\x0cc\x85d\x00\n".encode(), ["a\u2028b\x0cc\x85d\x00"]),
    ],
)
def test_lines(tmp_path, content, lines):
    (tmp_path / "text").write_bytes(content)
    assert list(read_lines(tmp_path / "text")) == lines


@pytest.mark.parametrize("block_bytes", [1, 2, 7, 64])
def test_lines_do_not_depend_on_block_size(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
    rng = random.Random(block_bytes)
    lines = ["".join(rng.choices("a é猫😀", k=rng.randrange(9))) for _ in range(60)]
    content = "\ufeff" + "".join(line + "\r\n" for line in lines)
    (tmp_path / "text").write_bytes(content.encode())
    assert list(read_lines(tmp_path / "text")) == lines

    (tmp_path / "text").write_bytes(content.encode() + b"caf\xe9\n")
    with pytest.raises(InputError, match="text, line 61: byte 0xe9 is not utf-8"):
        list(read_lines(tmp_path / "text"))


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".XZ", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    path = tmp_path / f"text.TSV{suffix}"
    with open_output(path) as stream:
        stream.write(b"a\nb\n")
    assert module.decompress(path.read_bytes()) == b"a\nb\n"
    assert list(read_lines(path)) == ["a", "b"]
    assert format_suffix(path) == ".tsv"

    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="cannot be read"):
        list(read_lines(path))


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 10)
    (tmp_path / "text").write_text("short\n" + "x" * 11)
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        list(read_lines(tmp_path / "text"))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def write():
        with open_output(path) as stream:
            stream.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match=r"out\.txt: cannot be written: No space"):
        write()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
