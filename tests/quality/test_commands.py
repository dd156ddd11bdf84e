import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from quality.tiny import column, scored, write_table

from diglot import QualityModel


@pytest.fixture
def folder(tmp_path, monkeypatch, hts_model, test_rows):
    """The working folder, with a model, its rated rows and their columns as text files."""
    monkeypatch.chdir(tmp_path)
    hts_model.save("model")
    write_table(tmp_path / "rated.csv", test_rows)
    for name in ("src", "mt", "ref"):
        Path(name).write_text("".join(text + "\n" for text in column(test_rows[:30], name)))
    return tmp_path


@pytest.fixture
def quality(cli, folder):
    def run(line, **options):
        outcome = cli("quality", *line.split(), **options)
        assert outcome.status == 0, outcome.err
        return outcome

    return run


def test_score_takes_comets_arguments(quality, hts_model, test_rows):
    _, out, err = quality(
        "score --model model -s src -t ./mt ref --batch_size 4 --gpus 0 "
        "--to_json o.json --threshold 0"
    )
    written = json.loads(Path("o.json").read_text())
    assert list(written) == ["./mt", "ref"]
    first, expected = written["./mt"][0], scored(hts_model, test_rows[:1], threshold=0)[0]
    assert list(first) == ["src", "mt", "score", "sigma", "low", "high", "chance_below", "flags"]
    assert (first["mt"], first["low"]) == (
        test_rows[0]["mt"],
        pytest.approx(expected.low, abs=1e-5),
    )
    lines = out.splitlines()
    assert len(lines) == 62
    assert lines[0].startswith(f"./mt\tSegment 0\tscore: {first['score']:.4f}\tsigma: ")
    assert lines[-1].startswith("ref\tscore: ")
    assert "Scale: that of the training scores" in err
    assert "Checked on: es-en" in err


def test_score_with_references_dropout_and_standard_streams(quality, reference_model):
    reference_model.save("with")
    line = "score -m with -s src -t - -r ref -r mt --mc_dropout 2 --to_json -"
    row = json.loads(quality(line, stdin=Path("mt").read_text()).out)["-"][0]
    assert len(row["ref"]) == 2
    assert row["total_variance"] > row["aleatoric_mean"] > 0


def test_compare(quality):
    line = "compare -m model -s src -t mt -t ref"
    assert quality(line).out.splitlines()[-1].split()[:2] == ["ref", "mt"]
    (difference,) = json.loads(quality(line + " --json").out)["differences"]
    assert difference["p_value"] < 0.01
    assert difference["verdict"] == "significant"


def test_calibrate_then_evaluate(quality):
    quality("calibrate rated.csv -m model -o model")
    result = json.loads(quality("evaluate rated.csv -m model --json --plot plot.svg").out)
    assert result["model"]["coverage"] == pytest.approx(0.9, abs=0.003)
    assert "fixed σ" in Path("plot.svg").read_text()
    header, model, fixed = quality("evaluate rated.csv -m model").out.splitlines()
    assert header.split()[2:8] == ["PPS", "σ", "UPS", "NLL", "ECE", "sharpness"]
    assert (model.split()[-1][:3], fixed.split()[0]) == ("90.", "fixed")


def test_train_and_dup_without_a_config(quality, encoder, folder, dev_rows):
    write_table(folder / "new.csv", dev_rows[:300])
    settings = "--set max_epochs=1 --set features=false --set hidden_sizes=[8,4]"
    quality(f"train rated.csv -o first --encoder {encoder} --loss MSE {settings}")
    quality("dup new.csv -m first -o second --validation rated.csv --set hidden_sizes=[32,8]")
    first, second = (
        json.loads(quality(f"score -m {name} -s src -t mt --to_json -").out)["mt"]
        for name in ("first", "second")
    )
    assert [len(set(column(rows, "sigma"))) for rows in (first, second)] == [1, 30]
    assert column(first, "score") == column(second, "score")
    assert [QualityModel.load(name)._network.dup is None for name in ("first", "second")] == [1, 0]
    assert not list(folder.glob("*.checkpoints"))


def write_config(name, encoder, **arguments):
    arguments |= {"pretrained_model": str(encoder), "hidden_sizes": [8], "batch_size": 32}
    metric = {"class_path": "comet.models.ReferencelessRegression", "init_args": arguments}
    document = {"referenceless_regression_metric": metric, "trainer": {"max_epochs": 1}}
    Path(name).write_text(yaml.dump(document))


def test_train_from_comets_config(quality, encoder, folder, train_rows):
    write_table(folder / "train.csv", train_rows[:64], ["src", "mt", "score"])
    write_config("run.yaml", encoder, train_data="train.csv", validation_data=["rated.csv"])
    assert "Saved run.model" in quality("train --cfg run.yaml").err
    assert "90%: " in quality("score --model run.model -s src -t mt --only_system").out


def test_a_dup_config_makes_a_model_to_put_beside_the_first(
    quality, refusal, encoder, folder, dev_rows
):
    errors = [r | {"f1": r["truth"], "score": abs(r["score"] - r["truth"])} for r in dev_rows[:64]]
    write_table(folder / "errors.csv", errors, ["src", "mt", "score", "f1"])
    bottleneck = {"feature_size": 1, "hidden_sizes_bottleneck": [4]}
    write_config("dup.yaml", encoder, train_data="errors.csv", loss="squared", **bottleneck)
    quality("train --cfg dup.yaml")
    line = "score -s src -t mt --to_json - -m dup.model"
    joined = json.loads(quality(line + " -m model").out)["mt"]
    alone = json.loads(quality(line.replace("dup.", "")).out)["mt"]
    assert column(joined, "score") == column(alone, "score")
    assert column(joined, "sigma") != column(alone, "sigma")

    Path("f1").write_text("".join(f"{score}\n" for score in column(alone, "score")))
    errors = json.loads(quality(line + " --f1 f1").out)["mt"]
    assert column(errors, "score") == pytest.approx(column(joined, "sigma"), abs=1e-5)
    _, out, err = quality(line)
    assert "Scale: the predicted error" in err
    assert "mean in training" in err
    assert 0 < min(column(json.loads(out)["mt"], "score")) != min(column(errors, "score"))
    for refused, message in [
        (line + " --threshold 0", "also name the model"),
        ("compare -s src -t mt ref -m dup.model", "also name the model"),
        (line + " --f1 f1 f1", "one file for each"),
        (line + " --f1 src", "segment 1: f1"),
        (line + " --f1 f1 -m model", "only for a DUP model by itself"),
    ]:
        assert message in refusal("quality", *refused.split())
    assert "only predicts errors" in refusal(
        *"audit -s src -t mt --quality-model dup.model".split()
    )


def test_a_table_from_a_spreadsheet_gives_the_same_result(quality, folder):
    text = (
        Path("rated.csv").read_text().replace(",", ";").replace(".", ",").replace("score", "Score")
    )
    Path("sheet.csv").write_text("\ufeffRatings\n\n" + text + ";;;;\n", newline="\r\n")
    assert quality("evaluate sheet.csv -m model").out == quality("evaluate rated.csv -m model").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score -m model -s src -t mt short", "short has 2 lines and src has 30"),
        ("score -m model -s src -t mt -r short", "short has 2 lines"),
        ("score -m model -s empty -t empty", "empty: the file is empty"),
        ("score -m model -s - -t -", "only one of the files"),
        ("score -m model -s src -t mt --to_json no/o.json", "there is no folder no"),
        ("score -m model -s src -t mt --precision int4", "unknown precision 'int4'"),
        ("score -m nothing -s src -t mt", "nothing: no such model"),
        ("score -m src -s src -t mt", "not a diglot model"),
        ("compare -m model -s src -t mt", "two or more systems"),
        ("evaluate bad.csv -m model", "bad.csv, line 3: score 'n/a' is not a number"),
        ("evaluate rated.csv -m model --plot p.bmp", "unknown plot format"),
        ("calibrate short -m model -o out", "at least 20 rows, and there are 1"),
        ("calibrate rated.csv -m model -o src", "src exists and is not a diglot model"),
        ("train rated.csv -o out --loss kl", "rated.csv, line 2: the loss kl needs the raters'"),
        ("train bad.csv -o out --reference", "no column named ref"),
        ("train rated.csv -o out --set epochs", "KEY=VALUE"),
        ("train rated.csv", "name the model with -o"),
        ("train -o out", "no training data"),
        ("dup rated.csv -m model -o out --loss kl", "unknown DUP loss 'kl'"),
    ],
)
def test_bad_input_gets_one_message(refusal, folder, line, message):
    Path("short").write_text("src,mt,score\nuno,one,1\n")
    Path("bad.csv").write_text("src,mt,score\nuno,one,1\ndos,two,n/a\n")
    Path("empty").touch()
    assert message in refusal("quality", *line.split())


def test_without_the_extra_the_message_says_how_to_install_it(folder):
    program = "import sys; sys.modules['torch'] = None; from diglot.cli.main import main; main()"
    command = [sys.executable, "-c", program, "quality", "score", "-s", "src", "-t", "mt"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install ".[neural]"' in done.stderr


def test_json_never_replaces_an_input(refusal, folder):
    for command, systems in (("score", "mt"), ("compare", "mt ref")):
        line = f"quality {command} -m model -s src -t {systems} --to_json mt"
        assert "never written over" in refusal(*line.split())


def test_a_few_segments_get_no_verdict(quality):
    for name in ("src", "mt", "ref"):
        Path(name).write_text("".join(Path(name).read_text().splitlines(True)[:3]))
    assert "too few segments" in quality("compare -m model -s src -t mt ref").out
    (difference,) = json.loads(quality("compare -m model -s src -t mt ref --json").out)[
        "differences"
    ]
    assert difference["verdict"] == "too few segments to tell"


def test_ratings_on_another_scale_draw_a_warning(quality, folder, test_rows):
    write_table(folder / "100.csv", [row | {"score": 60 + 20 * row["score"]} for row in test_rows])
    assert "one scale" in quality("calibrate 100.csv -m model -o out").err
    assert "one scale" not in quality("calibrate rated.csv -m model -o out").err


def test_an_audit_counts_the_models_memory_and_names_its_languages(cli, refusal, folder):
    line = "audit -s src -t mt --quality-model model -o a.jsonl".split()
    assert "400 MB" in refusal(*line, "--memory", "400M")
    Path("pairs.csv").write_text("en,fr\nuno dos,one two\n")
    assert "en-fr" in cli("audit", "pairs.csv", *line[5:]).err
