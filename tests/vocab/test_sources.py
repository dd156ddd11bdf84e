import gzip
import os

import pytest
from vocab.samples import write_tree

import diglot
from diglot.vocab.reading.sources import Tree, choose_held_out, read_exactly


def test_what_cannot_be_read_is_skipped_named_and_counted(cli, tmp_path):
    files = {"a.py": "x = 1\n", "image.png": b"\x89PNG", "data.bin": b"a\0b", "old.py": b"\n\xe9"}
    tree = write_tree(tmp_path / "tree", files | {".git/HEAD": "ref", "bad.gz": "plain"})
    (tree / "loop").symlink_to(tree)
    (tree / "itself").symlink_to(tree / "itself")
    (tree / "twin.py").symlink_to(tree / "a.py")
    os.mkfifo(tree / "pipe")
    status, _, err = cli("vocab", "learn", tree, "-o", tmp_path / "codec")
    assert status == 0
    for name in ("image.png", "data.bin", "bad.gz", "loop", "itself", "twin.py", "pipe"):
        assert f"skipped {tree / name}" in err
    assert f"skipped {tree / 'old.py'}, line 2: byte 0xe9 is not UTF-8" in err
    assert "1 file read, 8 skipped; 1 folder not entered: .git" in err


def test_text_is_read_exactly(tmp_path):
    text = "\ufeffa\r\nb\rc\u2028"
    write_tree(tmp_path, {"a.txt": text, "b.txt.gz": gzip.compress(text.encode()), "c.md": "c"})
    assert [document.text for document in Tree(tmp_path, ["*.txt", "*.gz"])] == [text, text]


def test_a_long_file_is_taken_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setattr("diglot.vocab.reading.sources.BLOCK_BYTES", 10)
    tree = Tree(write_tree(tmp_path, {"bad": b"fine\n" * 20 + b"\xff", "good": "éé é\n" * 20}))
    assert "".join(document.text for document in tree) == "éé é\n" * 20
    assert (tree.files, tree.skipped) == (1, [str(tmp_path / "bad")])


@pytest.mark.parametrize("block", [10, 40, 1000])
@pytest.mark.parametrize("end", ["", "\n", "\nc\n"])
def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch, block, end):
    monkeypatch.setattr("diglot.vocab.reading.sources.BLOCK_BYTES", block)
    write_tree(tmp_path, {"fits": (fits := "a\n" + "b" * 50 + end), "long": "a\n" + "b" * 51 + end})
    assert "".join(read_exactly(tmp_path / "fits", 50)) == fits
    with pytest.raises(diglot.InputError, match="line 2: longer than the limit of 50 bytes"):
        list(read_exactly(tmp_path / "long", 50))


def test_a_source_without_text_is_refused(refusal, tmp_path):
    tree = write_tree(tmp_path / "tree", {"empty.py": ""})
    assert "found no text" in refusal("vocab", "learn", tree, "-o", tmp_path / "c")
    assert "no such file" in refusal("vocab", "learn", tree / "none", "-o", tmp_path / "c")
    assert "give some text" in refusal("vocab", "learn", "-o", tmp_path / "c")


def test_a_text_in_place_of_a_path_gets_a_hint():
    with pytest.raises(diglot.InputError, match="give texts in a list"):
        diglot.Codec.train("x = 1\n" * 1000)


def test_copies_of_a_file_are_held_out_together():
    assert choose_held_out([5, 1, 9, 1], 0.3).tolist() == [False, True, False, True]
    assert choose_held_out([5, 5], 0.9).tolist() == [False, False]
