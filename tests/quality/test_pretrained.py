"""Real encoders, which are downloaded from Hugging Face on the first run."""

import csv
import json
import lzma
import subprocess
import sys

import huggingface_hub
import pytest
from quality.tiny import column

from diglot import QualityModel
from diglot.core.neural import int8
from diglot.quality.loading import BUILT_IN

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NOUNS = "dog:Hund cat:Katze house:Haus river:Fluss bread:Brot train:Zug book:Buch moon:Mond"
COLOURS = "red:rot green:grün blue:blau black:schwarz white:weiß yellow:gelb"


def test_a_head_on_minilm_tells_right_from_wrong_and_then_works_offline(tmp_path, monkeypatch):
    nouns, colours = ([pair.split(":") for pair in words.split()] for words in (NOUNS, COLOURS))
    rows = [
        {"src": f"{noun}, {colour}", "mt": f"{nouns[n - slip][1]}, {farbe}", "score": -slip}
        for n, (noun, _) in enumerate(nouns)
        for colour, farbe in colours
        for slip in (0, 1)
    ]
    QualityModel.train(rows, pretrained_model=MINILM, max_epochs=10).save(tmp_path / "model")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    result = QualityModel.load(tmp_path / "model").score(
        ["tree, small"] * 2, ["Baum, klein", "Auto, klein"]
    )
    right, wrong = column(result.segments, "score")
    assert right > wrong + 0.3


def test_the_built_in_model_is_small():
    assert sum(file.stat().st_size for file in BUILT_IN.iterdir()) < 2_000_000


@pytest.fixture(scope="module")
def built_in():
    return QualityModel.load(precision="auto")


def test_the_built_in_model_ranks_plain_cases(built_in, caplog):
    caplog.set_level("INFO", "diglot")
    source = "Guvernul a aprobat ieri construirea unui nou spital în capitală."
    translations = [
        "The government yesterday approved the construction of a new hospital in the capital.",
        "The government of the of the hospital new yesterday.",
        "The cat sleeps on the sofa all afternoon.",
        source,
        "",
    ]
    result = built_in.score([source] * 5, translations, source_lang="ro", target_lang="fr")
    good, *bad = result.segments
    assert good.score > 0.5
    assert max(column(bad, "score")) < -0.5
    assert column(bad[2:], "flags") == [("untranslated",), ("empty",)]
    assert "Scale: MLQE-PE z-scores" in caplog.text
    assert "Checked on: en-de, en-zh, et-en, ne-en, ro-en, ru-en, si-en." in caplog.text
    assert "not checked on ro-fr" in caplog.text


def test_the_command_rounds_unless_asked_and_needs_no_transformers(tmp_path):
    source, translation = "Muzeul este închis lunea.", "The museum is closed on Mondays."
    exact = QualityModel.load(device="cpu").score([source], [translation])
    assert "precision:float32" in exact.signature
    assert exact.score == pytest.approx(0.86605, abs=1e-4)  # as the first release gives
    for name, text in (("src", source), ("mt", translation)):
        (tmp_path / name).write_text(text, "utf-8")
    program = (
        "import sys; sys.modules['transformers'] = None; import diglot.__main__ as d; d.main()"
    )
    arguments = ["-s", tmp_path / "src", "-t", tmp_path / "mt", "--gpus", "0", "--to_json", "-"]
    printed = subprocess.check_output(
        [sys.executable, "-c", program, "quality", "score", *arguments]
    )
    ((row,),) = json.loads(printed).values()
    assert row["score"] == pytest.approx(exact.score, abs=0.1)
    assert (abs(row["score"] - exact.score) > 1e-5) == int8.is_fast()


def test_the_built_in_model_agrees_with_raters(built_in, shared_data):
    with lzma.open(shared_data / "quality" / "mlqe-pe.test.csv.xz", "rt", newline="") as table:
        result = built_in.evaluate(list(csv.DictReader(table))[::70])
    assert result.pps > 0.6
    assert result.model.coverage > 0.8
