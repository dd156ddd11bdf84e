import numpy as np
import pytest
import torch
from quality.tiny import column, scored

from diglot import InputError, QualityModel
from diglot.core.neural.encoders import Encoder, using_threads
from diglot.quality.marks import find_mark
from diglot.quality.network.features import match_tokens

TEXTS = ["uno", "uno dos tres", "dos " * 12, "tres " * 13, "seis siete vago", "ocho " * 40, ""]
ROWS = [{"src": s, "mt": "one wrong " * n, "ref": "one two"} for n, s in enumerate(TEXTS, 1)]


@pytest.mark.parametrize("mc_dropout", [0, 4])
def test_a_score_does_not_depend_on_its_batch(reference_model, mc_dropout):
    alone = [scored(reference_model, [row], mc_dropout=mc_dropout)[0] for row in ROWS]
    for size in (None, 2):
        together = scored(reference_model, ROWS[::-1], mc_dropout=mc_dropout, batch_size=size)[::-1]
        for name in ("score", "sigma"):
            assert column(together, name) == pytest.approx(column(alone, name), abs=1e-5)


def test_a_repeated_sentence_is_encoded_once(hts_model, monkeypatch):
    encoded, forward = [], Encoder.forward
    monkeypatch.setattr(
        Encoder, "forward", lambda e, rows: encoded.extend(rows) or forward(e, rows)
    )
    hts_model.compare(["uno", "dos", "uno"], {"a": ["one", "two", "one"], "b": ["one"] * 3})
    assert len(encoded) == 4


def test_dropout_gives_four_outputs_and_their_total(hts_model, mse_model):
    plain, sampled = scored(hts_model, ROWS), scored(hts_model, ROWS, mc_dropout=8)
    assert plain[0].score_variance is None
    for segment in sampled:
        assert min(segment.score_variance, segment.aleatoric_mean, segment.aleatoric_variance) > 0
        assert segment.total_variance == pytest.approx(
            segment.score_variance + segment.aleatoric_mean
        )
    assert (
        scored(hts_model, ROWS, mc_dropout=8)
        == sampled
        != scored(hts_model, ROWS, mc_dropout=8, seed=1)
    )
    assert scored(hts_model, ROWS) == plain  # dropout is off again
    (segment,) = scored(mse_model, ROWS[:1], mc_dropout=8)
    assert segment.total_variance == segment.score_variance > 0
    assert segment.aleatoric_mean is None


def test_dropout_moves_the_score_only_of_a_model_that_trained_with_it(hts_model, train, dev_rows):
    frozen = scored(hts_model, ROWS, mc_dropout=4)
    assert column(frozen, "score") == column(scored(hts_model, ROWS), "score")
    assert column(frozen, "score") != column(frozen, "score_mean")
    tuned = scored(train(dev_rows[:30], None, nr_frozen_epochs=0, max_epochs=1), ROWS, mc_dropout=4)
    assert column(tuned, "score") == pytest.approx(column(tuned, "score_mean"))


def test_dropout_reaches_the_encoder(train):
    model = train(dropout=0, max_epochs=1)
    assert min(column(scored(model, ROWS, mc_dropout=4), "score_variance")) > 1e-6


def test_dropout_is_calibrated_apart(mse_model, dev_rows, caplog):
    both = mse_model.calibrate(dev_rows[:40], mc_dropout=3)
    assert scored(both, ROWS) == scored(mse_model, ROWS)
    scored(both, ROWS, mc_dropout=3)
    assert "not calibrated" not in caplog.text
    scored(mse_model, ROWS, mc_dropout=3)
    assert "not calibrated for scoring with mc_dropout" in caplog.text


@pytest.mark.parametrize("level", [0.5, 0.9])
@pytest.mark.parametrize("method", ["conformal", "affine"])
def test_intervals_hold_and_agree_with_the_evaluation(
    hts_model, dev_rows, test_rows, method, level
):
    model = hts_model.calibrate(dev_rows, method=method)
    pairs = zip(scored(model, test_rows, level=level), test_rows, strict=True)
    covered = np.mean([segment.low <= row["score"] <= segment.high for segment, row in pairs])
    assert covered == pytest.approx(level, abs=0.06)
    evaluation = model.evaluate(test_rows, level=level)
    assert evaluation.model.coverage == pytest.approx(covered, abs=0.003)
    assert evaluation.model.nll < evaluation.fixed.nll - 0.2
    assert evaluation.model.ups > 0.5


def test_the_chance_of_being_under_an_intervals_end_is_its_tail(hts_model):
    (segment,) = scored(hts_model, ROWS[1:2])
    for threshold, chance in ((segment.low, 0.05), (segment.score, 0.5), (segment.high, 0.95)):
        (found,) = scored(hts_model, ROWS[1:2], threshold=threshold)
        assert found.chance_below == pytest.approx(chance, abs=0.002)


def test_a_named_language_pair_gets_its_own_intervals(mse_model, dev_rows, caplog):
    noisy = [
        row | {"lp": "PT_en", "score": row["truth"] + 3 * (-1) ** n}
        for n, row in enumerate(dev_rows)
    ]
    model = mse_model.calibrate(dev_rows + noisy)

    def radius(**languages):
        (segment,) = scored(model, ROWS[:1], **languages)
        return segment.high - segment.score

    assert radius(source_lang="es", target_lang="EN-us") < 1
    assert radius(source_lang="pt-BR", target_lang="en") > 2.9
    assert radius(target_lang="en") == radius()
    assert "not checked" not in caplog.text
    assert radius(source_lang="fi", target_lang="en") == radius()
    assert "not checked on fi-en" in caplog.text


def test_several_references_are_averaged_and_may_have_gaps(reference_model):
    def scores(references):
        result = reference_model.score(["uno", "dos"], ["one", "two"], references)
        return np.array(column(result.segments, "score"))

    first, second = scores(["one", "two"]), scores(["six six", "two"])
    assert first[0] != second[0]
    assert scores([["one", "two"], ["six six", " "]]) == pytest.approx(
        (first + second) / 2, abs=1e-5
    )


def test_comparison_tells_a_better_system_from_an_equal_one(hts_model, test_rows):
    sources, translations, references = (
        column(test_rows[:60], key) for key in ("src", "mt", "ref")
    )
    systems = {"machine": translations, "human": references, "twin": translations}
    comparison = hts_model.compare(sources, systems)
    assert list(comparison.systems) == ["human", "machine", "twin"]
    clear, _, tie = comparison.differences
    assert 0 < clear.low < clear.difference < clear.high
    assert (clear.wins, clear.p_value, tie.p_value) == (1, 1 / 1001, 1)
    machine = comparison.systems["machine"]
    assert machine.low < np.mean(column(test_rows[:60], "truth")) < machine.high


def test_marked_segments_are_counted_and_never_good(hts_model, reference_model, caplog):
    result = hts_model.score(["uno dos"] * 4, ["one two", " ", "Uno dos.", "one " * 31])
    assert column(result.segments, "flags") == [(), ("empty",), ("untranslated",), ("truncated",)]
    # They get the score of the worst tenth of the training rows, which is about -0.87 here.
    worst_tenth = hts_model._record.marked_score
    assert max(column(result.segments[1:3], "score")) <= worst_tenth < -0.8
    assert "1 of 4 segments cut to the encoder's length" in caplog.text
    assert hts_model.score(["uno"], ["one " * 30]).segments[0].flags == ()
    assert reference_model.score(["uno dos"], ["uno dos"], ["uno dos"]).segments[0].flags == ()


@pytest.mark.parametrize(
    ("source", "translation", "mark"),
    [
        ("Save the file.", "Datei speichern.", None),
        ("Save the file.", "\u200b\u00a0", "empty"),
        ("Save the file.", "...", "empty"),
        ("Save the file.", "save the  file", "untranslated"),
        ("He met Anna in 1990 and left.", "He met Ana in 1991 and left.", "untranslated"),
        ("我们明天去北京。", "我们明天去北京。", "untranslated"),
        ("Delete All Files", "Delete All Files", "untranslated"),
        ("WARNING: DO NOT OPEN", "WARNING: DO NOT OPEN", "untranslated"),
        ("DO NOT OPEN THE DOOR", "DO NOT OPEN THE DOOR", "untranslated"),
        ("Could not open %s", "Could not open %s", "untranslated"),
        ("Ludwig van Beethoven", "Ludwig van Beethoven", None),
        ("New York, 1999", "New York, 1999", None),
        ("%s: {name} <b>%d</b>", "%s: {name} <b>%d</b>", None),
        ("https://example.org/help", "https://example.org/help", None),
        ("3.5 km", "3.5 km", None),
        ("Window in Berlin", "Fenster in Berlin", None),
        ("***", "***", None),
    ],
)
def test_marks(source, translation, mark):
    assert find_mark(source, translation) == mark


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((["a"], ["b"]), {}, "needs a reference"),
        ((["a"], ["b"], [" "]), {}, "segment 1: the reference is empty"),
        ((["a", "b"], ["c"], ["d", "e"]), {}, "translations: 1 segment for 2 sources"),
        ((["a"], ["b"], ["c", "d"]), {}, "references: 2 segments for 1 source"),
        (("a", "b", "c"), {}, "sources must be a list"),
        ((["a"], ["b"], "c"), {}, "references must be a list"),
        ((["a"], [None], ["c"]), {}, "segment 1, must be text"),
        ((["a"], ["\ud800"], ["c"]), {}, "surrogate"),
        (([], [], []), {}, "nothing to score"),
        ((["a"], ["b"], ["c"]), {"level": 90}, "between 0 and 1"),
        ((["a"], ["b"], ["c"]), {"mc_dropout": 1}, "at least 2"),
        ((["a"], ["b"], ["c"]), {"mc_dropout": 5000}, "from 0 to 1,000"),
        ((["a"], ["b"], ["c"]), {"batch_size": 0}, "batch_size must be"),
        ((["a"], ["b"], ["c"]), {"threshold": float("nan")}, "threshold must be"),
    ],
)
def test_bad_arguments_are_refused(reference_model, arguments, options, message):
    with pytest.raises(InputError, match=message):
        reference_model.score(*arguments, **options)


def test_a_side_in_another_language_is_marked(hts_model):
    source = "The committee will meet again next week to discuss what should happen with the money."
    german = "Der Ausschuss trifft sich nächste Woche wieder und bespricht, was mit dem Geld wird."
    dutch = (
        "De commissie komt volgende week weer bijeen om te bespreken wat er met het geld gebeurt."
    )

    def marked(sources, translations, **tags):
        return [
            "language" in s.flags for s in hts_model.score(sources, translations, **tags).segments
        ]

    assert marked([source] * 4, [german, dutch, german, german]) == [False, True, False, False]
    assert marked([source] * 3 + [german], [german] * 3 + [source]) == [False, False, False, True]
    assert marked([source] * 2, [dutch] * 2, target_lang="de") == [True, True]
    assert marked([source] * 4, [german, dutch] * 2) == [False] * 4


def test_int8_scores_ignore_threads_batches_and_neighbours(reference_model, test_rows, tmp_path):
    reference_model.save(tmp_path / "model")
    model = QualityModel.load(tmp_path / "model", device="cpu", precision="int8")
    rows = [
        row | {"mt": " ".join(row["mt"].split()[: 1 + n % 6])}
        for n, row in enumerate(test_rows[:90])
    ]
    alone = [scored(model, [row])[0].score for row in rows[:20]]
    with using_threads(3):
        together = column(scored(model, rows, batch_size=4), "score")
        assert torch.get_num_threads() == 3
    assert together[:20] == pytest.approx(alone, abs=1e-5)
    exact = column(scored(reference_model, rows), "score")
    assert 0 < np.abs(np.subtract(together, exact)).mean() < 0.05


def test_auto_leaves_a_users_model_in_full_precision(mse_model, tmp_path):
    mse_model.save(tmp_path / "model")
    result = QualityModel.load(tmp_path / "model", precision="auto").score(["uno"], ["one"])
    assert "precision:float32" in result.signature


def test_token_matches_are_the_same_together_as_alone():
    torch.manual_seed(0)
    sizes = [(1, 1), (4, 5), (4, 7), (7, 4), (5, 6), (4, 4)]
    pairs = [tuple(torch.randn(2, 5, length, 8) for length in size) for size in sizes]
    torch.testing.assert_close(match_tokens(pairs), [match_tokens([pair])[0] for pair in pairs])
