import json
import random
from xml.etree import ElementTree

import pytest
from align.toy import parse_pharaoh, pharaoh_text

import diglot
from diglot.align.options import HEURISTICS


def plain_symmetrize(forward, reverse, heuristic):
    forward, reverse = set(forward), set(reverse)
    if heuristic == "union":
        return sorted(forward | reverse)
    kept = forward & reverse

    def new_words(i, j):
        return all(i != a for a, _ in kept) + all(j != b for _, b in kept)

    size = None
    while heuristic != "intersection" and size != len(kept):
        size = len(kept)
        for i, j in sorted(forward | reverse):
            if new_words(i, j) and any(abs(i - a) <= 1 >= abs(j - b) for a, b in kept):
                kept.add((i, j))
    if "final" in heuristic:
        for link in [*sorted(forward), *sorted(reverse)]:
            if new_words(*link) >= (2 if heuristic.endswith("and") else 1):
                kept.add(link)
    return sorted(kept)


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_symmetrisation_matches_the_plain_algorithm(cli, tmp_path, heuristic):
    rng = random.Random(3)
    forward, reverse = (
        [
            [(rng.randrange(7), rng.randrange(7)) for _ in range(rng.randrange(16))]
            for _ in range(300)
        ]
        for _ in range(2)
    )
    expected = [plain_symmetrize(*both, heuristic) for both in zip(forward, reverse, strict=True)]
    assert diglot.symmetrize(forward, reverse, heuristic) == expected
    (tmp_path / "reverse").write_text(pharaoh_text(reverse))
    arguments = "-", tmp_path / "reverse", "--heuristic", heuristic
    assert parse_pharaoh(cli("symmetrize", *arguments, stdin=pharaoh_text(forward)).out) == expected


def test_symmetrize_refuses_files_of_unequal_length(refusal, tmp_path):
    (tmp_path / "reverse").write_text("0-0\n\n1-1\n")
    message = refusal("symmetrize", "-", tmp_path / "reverse", stdin="0-0\n")
    assert "1 line " in message
    assert "3 lines" in message


GOLD = {
    "pharaoh": "0-0 1?1 2-2\n0-1\n",
    "letters": "\ufeff0-0  1p1\t2-2\r\n0-1\r\n",
    "naacl": "0001 1 1 S\n0001 2 2 P\n\n0001 3 3\n0002 1 2 s\n0002 0 1 S\n",
}


@pytest.mark.parametrize("form", GOLD)
def test_error_rates(cli, tmp_path, form):
    (tmp_path / "gold").write_bytes(GOLD[form].encode())
    guessed = "0-0 1-1 1-2\n0-1\n5-5\n"
    score = json.loads(cli("aer", tmp_path / "gold", "-", "--json", stdin=guessed).out)
    assert score == pytest.approx({"precision": 3 / 4, "recall": 2 / 3, "aer": 2 / 7, "pairs": 2})
    mean = cli("aer", tmp_path / "gold", "-", "--average", "sentence", stdin=guessed).out
    assert mean == "precision 0.8333  recall 0.7500  AER 0.2000\n"
    from_python = diglot.alignment_error(
        parse_pharaoh(guessed), *diglot.read_links(tmp_path / "gold")
    )
    assert from_python.aer == score["aer"]


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ("0-0\n", "links for only 1"),
        ("0-0\n0-x\n", "line 2: '0-x' is not a link"),
        ("0-0\n0-70000\n", "line 2: 0-70000: positions must be"),
        ('{"links": [[0, 0]]}\n{"links": 3}\n', "line 2: not a JSON line"),
    ],
)
def test_bad_links_are_refused(refusal, tmp_path, links, cause):
    (tmp_path / "gold").write_text(GOLD["pharaoh"])
    assert cause in refusal("aer", tmp_path / "gold", "-", stdin=links)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "text").write_text("a ||| b\n<i>\x1b red 猫 ||| x&y 猫\n")
    (tmp_path / "links").write_text("0-0\n0-0 1-0 2-1\n")
    (tmp_path / "gold").write_text("0-0\n0-0 1?0 1-1\n")
    return tmp_path / "text", tmp_path / "links", "--gold", tmp_path / "gold"


def test_the_terminal_grid_marks_each_kind_of_link(cli, files):
    assert cli("show", *files, "--pairs", 2).out.splitlines() == [
        "Pair 2",
        r"<i>\x1b [●] ·",
        r"    red (●)[ ]",
        r"     猫  ·  ●",
        r"         │  └ 猫",
        r"         └ x&y",
        "● guessed   [ ] sure   ( ) possible",
    ]


def test_pictures_keep_text_as_text(cli, files, tmp_path):
    for name in ("grids.svg", "grids.html"):
        cli("show", *files, "-o", tmp_path / name)
    labels = [
        text.text for text in ElementTree.parse(tmp_path / "grids.svg").iterfind(".//{*}text")
    ]
    assert {"Pair 1", r"<i>\x1b", "x&y"} <= set(labels)
    assert "&lt;i&gt;" in (tmp_path / "grids.html").read_text()
    assert "<i>" not in diglot.draw_alignment(["<i>"], ["b"], [(0, 0)], format="html")


def test_json_lines_bring_their_own_tokens(cli, tmp_path):
    (tmp_path / "text").write_text("Yes, now. ||| Yes, now.\n")
    links = cli("align", tmp_path / "text", "--tokenize").out
    assert "  ,  ·  ●  ·  ·" in cli("show", tmp_path / "text", "-", stdin=links).out


def test_links_for_other_text_are_refused(refusal, files):
    assert "cannot have the link 0-4" in refusal("show", files[0], "-", stdin="0-4\n")
    assert "does not fit" in refusal("show", files[0], "-", stdin="\n\n\n")
    assert "from 1 to 2" in refusal("show", *files, "--pairs", "2-3")


def test_the_learning_curve_improves(cli, toy, toy_file, tmp_path):
    (tmp_path / "gold").write_text(pharaoh_text(toy.links[:50]))
    options = "--sizes", "10,300", "--method", "ibm1,joint", "--json", "-o", tmp_path / "curve.png"
    points = json.loads(cli("curve", toy_file, tmp_path / "gold", *options).out)
    aers = {(point["method"], point["pairs"]): point["aer"] for point in points}
    assert aers["joint", 300] < aers["ibm1", 300] < aers["ibm1", 10]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    from_python = diglot.learning_curve(toy.pairs, toy.links[:50])
    assert [(p.pairs, p.aer) for p in from_python][1:] == [(300, aers["joint", 300])]


@pytest.mark.parametrize("links", ["0-0\n1-1\n", "0-0\n1-1\n" + "2-2\n" * 5])
def test_blank_lines_after_the_gold_are_no_pairs(cli, tmp_path, links):
    (tmp_path / "gold").write_text("0-0\n1-1\n\n \n")
    score = json.loads(cli("aer", tmp_path / "gold", "-", "--json", stdin=links).out)
    assert (score["aer"], score["pairs"]) == (0, 2)
