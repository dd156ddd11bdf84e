import json
from itertools import combinations
from math import exp

import numpy as np
import pytest
from align.toy import toy_corpus

import diglot
from diglot.tags.evidence import agreed
from diglot.tags.projection import placing
from diglot.tags.projection.labels import spans_of_tags
from diglot.text.tokenizer import locate

TOY = toy_corpus(400, seed=1)
(A, X), (B, Y), (C, Z) = list(TOY.dictionary.items())[:3]
PAIR = f"{A} {B} {C}", f"{X} {Y} {Z}"


@pytest.fixture(scope="module")
def aligner():
    return diglot.Aligner.train(TOY.pairs)


@pytest.fixture(scope="module")
def model(aligner, tmp_path_factory):
    aligner.save(path := tmp_path_factory.mktemp("projection") / "model")
    return path


@pytest.fixture
def project(cli, file, model):
    def call(labels, *options, pairs=(PAIR, PAIR)):
        text = "".join(f"{source} ||| {target}\n" for source, target in pairs)
        given = "--labels", file("labels", labels), "--model", model
        return cli("--quiet", "project", "-", *given, *options, stdin=text)

    return call


@pytest.mark.parametrize("is_saved", [True, False])
def test_labels_follow_the_true_links(is_saved, aligner):
    tags = [["O", "B-X"] + ["O"] * (len(source.split()) - 2) for source, _ in TOY.pairs]
    results = diglot.project_spans(TOY.pairs, tags, aligner if is_saved else None)
    right = [
        [j for j, tag in enumerate(one.tags) if tag != "O"] == [j for i, j in links if i == 1]
        for one, links in zip(results, TOY.links, strict=True)
    ]
    assert np.mean(right) > 0.9  # equal neighbours may have been swapped


def test_a_span_with_no_counterpart_is_dropped(aligner):
    pair = f"John Smith {A} {B}", f"{X} {Y}"
    (result,) = diglot.project_spans([pair], [[(0, 10, "PER"), (18, 24, "LOC")]], aligner)
    assert result.dropped == [(0, 10, "PER")]
    (span,) = result.spans
    assert (span.start, span.end, span.text, span.source) == (7, 13, Y, (18, 24, "LOC"))
    assert 0.5 < span.confidence < 1


def test_nested_spans_stay_nested_and_others_apart(aligner):
    spans = [(0, 13, "ORG"), (7, 13, "LOC"), (14, 20, "PER")]
    (result,) = diglot.project_spans([PAIR], [spans], aligner)
    assert [(span.start, span.end, span.label) for span in result.spans] == spans
    assert result.tags == ["B-ORG", "I-ORG", "B-PER"]
    (crowded,) = diglot.project_spans(
        [(f"{A} {A}", X)], [["B-P", "B-Q"]], aligner, min_confidence=0
    )
    assert (len(crowded.spans), len(crowded.dropped)) == (1, 1)


def test_blank_sides_and_odd_spaces_shift_nothing(aligner):
    pairs = [(A, ""), ("", X), (f" {A}\xa0{B}\x1c{C}", f"{X}\u3000{Y}\u2028{Z} ")]
    results = diglot.project_spans(pairs, [["B-P"], [], ["O", "O", "B-P"]], aligner)
    assert [one.tags for one in results] == [[], ["O"], ["O", "O", "B-P"]]
    assert results[0].dropped == [(0, 6, "P")]


def test_the_best_stretch_is_that_of_a_plain_search():
    rng = np.random.default_rng(0)
    for _ in range(100):
        picks, taken = rng.random((2, 4, 6), np.float32) ** 4, rng.random(6) < 0.2
        taken[rng.integers(6)] = False
        views = (
            placing.SideView(own, *[None] * 4, np.zeros(size, bool))
            for own, size in zip(picks, (4, 6), strict=True)
        )
        links = agreed(picks)
        gains = links[1:3].sum(0) - placing._OUTSIDE * links[[0, 3]].sum(0) - placing._ANY_WORD
        free = [slice(*ends) for ends in combinations(range(7), 2) if not taken[slice(*ends)].any()]
        beliefs = [exp(placing._SHARPNESS * gains[one].sum()) for one in free]
        found, share = placing.best_stretch(*views, slice(1, 3), taken)
        assert found == free[np.argmax(beliefs)]
        assert share == pytest.approx(max(beliefs) / sum(beliefs), rel=1e-4)


@pytest.mark.parametrize(
    "tags", ["B-P I-P B-P O", "I-P I-P B-P O", "B-P E-P S-P O", "B-P L-P U-P O"]
)
def test_tag_schemes(tags):
    tokens = locate(list("abcd"), "a b c d")
    assert spans_of_tags(tags.split(), tokens) == [(0, 3, "P"), (4, 5, "P")]


def test_the_output_has_the_form_of_the_labels(project):
    assert project("O B-P I-P\nO O O\n\n").out == "O B-P I-P\nO O O\n"
    sentence = f"{A} NN O\n{B} NN B-P\n{C} NN O\n\n"
    assert project(f"-DOCSTART- -X- O\n\n{sentence * 2}").out == f"{X}\tO\n{Y}\tB-P\n{Z}\tO\n\n" * 2
    assert json.loads(project("O B-P O\n", "--json", pairs=[PAIR]).out)["spans"][0]["text"] == Y


@pytest.mark.parametrize(
    "record",
    [
        [[7, 13, "P"]],
        [[7.0, 13.0, "P"]],
        {"text": PAIR[0], "label": [[7, 13, "P"]]},
        {"spans": [{"start": 7, "end": 13, "label": "P"}]},
        {"tokens": PAIR[0].split(), "ner_tags": ["O", "B-P", "O"]},
    ],
)
def test_json_lines(record, project):
    result = json.loads(project(json.dumps(record), pairs=[PAIR]).out)
    (span,) = result.pop("spans")
    assert result == {"text": PAIR[1], "dropped": [], "tags": ["O", "B-P", "O"]}
    assert span.pop("confidence") > 0.5
    assert span == {"start": 7, "end": 13, "label": "P", "text": Y, "source": [7, 13]}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("O O O\n", "labels for 1 pair, and the corpus has 2"),
        ("O O O\nO O\n", "line 2: there are 2 tags for the 3 source tokens"),
        ("O O O\nO PER O\n", "line 2: 'PER' is not a tag"),
        ('[]\n[[7, 99, "P"]]\n', "line 2: the span 7-99 holds no text"),
        ("[]\n[[7, 13]]\n", "line 2: a span is a start, an end and a label"),
        ('[]\n[[7.5, NaN, "P"]]\n', "line 2: a span is a start, an end and a label"),
        ("[]\n[[7,\n", "line 2: not a line of JSON"),
        ('{"names": []}\n[]\n', "line 1: no list of labels"),
        ('{"text": "other", "spans": []}\n[]\n', "line 1: these labels are for 'other'"),
        ('{"tokens": ["x", "y", "z"], "tags": ["O", "O", "O"]}\n[]\n', "are for 'x y z'"),
        ('{"ner_tags": [0, 1, 0]}\n[]\n', "line 1: tags must be names"),
        ("x O\ny O\nz O\n\nx O\ny O\nz O\n", "line 1: these labels are for 'x y z'"),
    ],
)
def test_bad_labels_are_refused(labels, cause, project):
    status, out, err = project(labels)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_accents_in_another_form_suit_tags_but_not_offsets(project):
    pairs = [(f"é {A}", f"é {X}")]
    assert project(f"e\u0301 O\n{A} B-P\n", pairs=pairs).out == f"é\tO\n{X}\tB-P\n\n"
    record = json.dumps({"text": f"e\u0301 {A}", "spans": [[3, 9, "P"]]})
    assert "accents are not composed" in project(record, pairs=pairs).err


def test_bad_arguments_are_refused(aligner):
    with pytest.raises(diglot.InputError, match="from 0 to 1"):
        diglot.project_spans([PAIR], [[]], aligner, min_confidence=2)
    with pytest.raises(diglot.InputError, match="pair 1: expected a list of labels"):
        diglot.project_spans([PAIR], ["O O O"], aligner)
