import pytest
from memory import phrasebook

import diglot

SOURCE, TARGET = "The file was not found", "Die Datei wurde nicht gefunden"
APPROVED = [*phrasebook.pairs(), (SOURCE, TARGET), ("Close", "Schließen")]


@pytest.fixture(scope="module", params=["model", "trusted"])
def change(request):
    known = APPROVED if request.param == "trusted" else diglot.TranslationModel.train(APPROVED)

    def of(source, target):
        (finding,) = diglot.audit([(source, target)], **{request.param: known}).findings
        return next((reason for reason in finding.reasons if reason.kind == "changed"), None)

    return of


def test_the_difference_is_shown(change):
    lost = change(SOURCE, "Die Datei wurde gefunden")
    assert lost.message == f"“nicht” is gone; approved is “{TARGET}”"
    assert lost.risk > 0.5
    other = change(f" {SOURCE}", "Die Seite wurde nicht gefunden")
    assert other.message.startswith("“Datei” became “Seite”;")
    assert other.target_spans == ((4, 9),)


def test_a_long_text_is_shown_from_near_its_change():
    start = "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"
    trusted = [*APPROVED, ("Count up to the end", f"{start} Ende")]
    (finding,) = diglot.audit(
        [("Count up to the end", f"{start} Anfang")], trusted=trusted
    ).findings
    assert any(one.message.endswith("“…zehn elf zwölf Ende”") for one in finding.reasons)


def test_the_same_or_a_new_source_is_no_change(change):
    assert change(SOURCE, TARGET) is None
    assert change("The page was not found", "Die Seite wurde nicht gefunden") is None


def test_punctuation_or_a_lone_word_is_only_noted(change):
    assert 0 < change(SOURCE, f"{TARGET}.").risk < change("Close", "Nah").risk < 0.5


def test_a_confirmation_overrules_the_models_text(tmp_path):
    model = diglot.TranslationModel.load(phrasebook.saved(tmp_path))
    source, old = phrasebook.pairs()[0]
    model.confirm(source, new := f"Bitte: {old}")
    found = diglot.audit([(source, old), (source, new)], model=model).findings
    assert ["changed" in [reason.kind for reason in one.reasons] for one in found] == [True, False]
