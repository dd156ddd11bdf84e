import json
import shutil
from pathlib import Path

import pytest
from released.word_rules import answers

import diglot

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["format1-words", "format2-words"])
def test_a_model_keeps_its_rules_even_when_it_is_saved_again(name, tmp_path, monkeypatch):
    # The similarities were recorded with all tokens counting alike, which shows any other split.
    for kind in ("WORD", "PARTICLE", "SIGN"):
        monkeypatch.setattr(f"diglot.memory.token_weights._{kind}_WEIGHT", 1)
    expected = json.loads((HERE / name / "answers.json").read_text())
    diglot.TranslationModel.load(HERE / name / "model").save(tmp_path / "again")
    assert answers(HERE / name / "model") == answers(tmp_path / "again") == expected


def test_a_review_log_of_format_1(tmp_path):
    folder = shutil.copytree(HERE / "format1-words", tmp_path / "copy")
    corpus = diglot.read_corpus(folder / "reviewed.xlf")
    review = diglot.Review(diglot.TranslationModel.load(folder / "model"), corpus)
    decided = {case.finding.pair.unit: case.decision for case in review.cases() if case.decision}
    assert decided == {
        "plain": ("reject", None),
        "coded": ("fix", "30 δρόμοι"),
        "broken": ("keep", None),
    }
