import json

import numpy as np
import pytest
from vocab.samples import ENGLISH_JAVA, GERMAN_NAMES

import diglot
from diglot.core.plots import log_scale, panels
from diglot.vocab.reading.sources import Tree, choose_held_out, fingerprint

PLOTS = "growth coverage min_freq_vocabulary min_freq_unknown filter foreign foreign_words styles"


@pytest.fixture(scope="module")
def files(python_code):
    found = {path.name: path.read_text() for path in sorted(python_code.glob("*.py"))}
    return found | {f"{n}.java": ENGLISH_JAVA + GERMAN_NAMES * n for n in (1, 2, 3)}


@pytest.fixture(scope="module")
def stats(files):
    return diglot.vocabulary_stats(files, merges=300, held_out=0.25, min_freq=3, keywords=False)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("+ camelCase", {"snake": False, "digits": False, "numbers": False, "same_case": "off"}),
        ("+ same-case", {}),
        ("+ BPE, 300 merges", {"bpe": True, "merges": 300}),
        ("min-freq 3, no BPE", {"min_freq": 3}),
        ("non-English words, no BPE", {"non_english": diglot.NonEnglish(words=True)}),
    ],
)
def test_a_row_is_what_a_codec_with_those_steps_gives(files, stats, name, options):
    held = choose_held_out([fingerprint(document) for document in Tree(files)], 0.25)
    training, held_out = (np.array([*files.values()])[side].tolist() for side in (~held, held))
    codec = diglot.Codec.train(training, **{"bpe": False} | options)
    ids = np.concatenate([codec.encode(text).ids for text in held_out])
    (step,) = (step for step in stats.steps if step.name == name)
    assert step.vocabulary == len(codec.vocabulary)
    assert step.tokens == sum(len(codec.encode(text)) for text in training)
    assert step.unknown_rate == pytest.approx(np.mean(ids == codec.tokens.index("<unk>")))
    assert step.lossy == bool(codec.lossy)


def test_the_curves_agree_with_the_table(stats):
    steps, curves = {step.name: step for step in stats.steps}, stats.curves
    assert set(curves) == set(PLOTS.split())
    for name in ("whole words", "+ same-case"):
        assert curves["growth"][name]["y"][-1] == steps[name].vocabulary
        assert curves["coverage"][name]["y"][-1] == pytest.approx(1)
    by_min_freq = dict(zip(*curves["min_freq_vocabulary"]["+ same-case"].values(), strict=True))
    assert by_min_freq[3] == steps["min-freq 3, no BPE"].vocabulary
    assert curves["styles"]["separators"]["y"][-1] == steps["+ BPE, 300 merges"].tokens
    assert curves["filter"]["identifiers"]["y"][0] == 0 < curves["filter"]["identifiers"]["y"][-1]


def test_the_command_prints_the_table_and_draws_the_plots(cli, python_code, tmp_path):
    status, out, _ = cli("vocab", "stats", python_code, "--plot", tmp_path / "plots.svg")
    assert status == 0
    assert out.split()[:3] == ["step", "vocabulary", "tokens"]
    assert "min-freq 5, no BPE (LOSSY)" in out
    assert (tmp_path / "plots.svg").read_text().count('<g id="axes_') == 8


@pytest.mark.parametrize("span", [(130, 180), (150, 900), (150, 2900), (3, 90_000), (0.2, 0.7)])
def test_a_logarithmic_axis_of_any_length_has_numbers(span, tmp_path):
    with panels(tmp_path / "plot.svg") as (axes,):
        axes.plot(span, [0, 1])
        log_scale(axes.xaxis)
    low, high = axes.get_xlim()
    assert 3 <= sum(low <= tick <= high for tick in axes.get_xticks()) <= 7


@pytest.mark.parametrize("text", ["x", "\n", "1 + 2"])
def test_one_tiny_file_has_figures_but_no_unknown_rate(cli, tmp_path, text):
    status, out, _ = cli("vocab", "stats", "-", "--json", stdin=text)
    assert status == 0
    assert {step["unknown_rate"] for step in json.loads(out)["steps"]} == {None}


def test_bad_options_are_refused_before_the_work(refusal):
    assert "plot format" in refusal("vocab", "stats", "nowhere", "--plot", "plots.bmp")
    assert "held-out share" in refusal("vocab", "stats", "nowhere", "--held-out", "1")
