import pytest

import diglot

TEXT = "déjà vu\nça va déjà\n"


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-16", "utf-8-sig"])
def test_lm_reads_the_named_encoding_unless_a_mark_says_otherwise(cli, file, tmp_path, saved_as):
    text, plain, model = file("t.txt", TEXT, saved_as), file("u.txt", TEXT), tmp_path / "lm"
    named = ("--encoding", "cp1252")
    assert cli("lm", "build", text, "-o", model, "--order", 2, *named).status == 0
    assert diglot.LanguageModel.load(model).vocabulary == ["déjà", "va", "vu", "ça"]
    for command in (["score"], ["score", "--words"], ["savings"], ["predict", "--queries"]):
        first, *rest = command
        expected = cli("lm", first, model, *rest, plain).out
        assert cli("lm", first, model, *rest, text, *named).out == expected != ""
    assert cli("lm", "predict", model, *named, stdin=text.read_bytes()).out == expected
    arpa = file("m.arpa", cli("lm", "export", model).out, saved_as)
    assert cli("lm", "import", arpa, "-o", tmp_path / "back", *named).status == 0
    assert "déjà" in diglot.LanguageModel.load(tmp_path / "back").vocabulary


def test_a_wrong_encoding_names_the_option(refusal, file, tmp_path):
    text = file("t.txt", TEXT, "cp1252")
    assert "--encoding" in refusal("lm", "build", text, "-o", tmp_path / "lm")
    assert "--encoding" in refusal("quality", "score", "-s", text, "-t", text)


@pytest.mark.parametrize(("memory_as", "glossary_as"), [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_a_glossary_has_an_encoding_of_its_own(cli, file, memory_as, glossary_as):
    memory = file(
        "m.tsv", "Open the menu\tÖffne das Menü\nClose the menu\tSchließe die Liste\n", memory_as
    )
    glossary = file("g.tsv", "menu\tMenü\n", glossary_as)
    named = ("--encoding", memory_as, "--glossary-encoding", glossary_as)
    out = cli("audit", memory, "--glossary", glossary, *named).out
    assert "Schließe die Liste" in out
    assert out.count("should be “Menü”") == 1


def test_a_no_break_space_is_warned_of_once(cli, file):
    corpus = file("c.txt", "a ||| b\n" + "10\xa0000 men ||| 10\xa0000 hommes\n" * 2)
    assert cli("align", corpus).err.count("line 2: a no-break") == 1
    assert "no-break" not in cli("align", corpus, "--tokenize").err


def test_an_arpa_word_may_hold_a_no_break_space(file, tmp_path):
    arpa = (
        "\\data\\\nngram 1=4\n\\1-grams:\n-1\t<unk>\n-99\t<s>\n-0.5\t</s>\n-0.25\tb\xa0c\n\\end\\\n"
    )
    diglot.LanguageModel.import_arpa(file("m.arpa", arpa)).save(tmp_path / "lm")
    model = diglot.LanguageModel.load(tmp_path / "lm")
    for score in (model.score(file("t.txt", "b\xa0c\n")), model.score_sentence("b\xa0c")):
        assert (score.log10_probability, score.oov) == (pytest.approx(-0.75), 0)


def test_an_encoding_meant_for_the_glossary_garbles_nothing_in_silence(cli, refusal, file):
    memory, glossary = file("m.tsv", "menu\tMenü\n"), file("g.tsv", "menu\tMenü\n", "cp1252")
    assert "--glossary-encoding" in refusal("audit", memory, "--glossary", glossary)
    err = cli("audit", memory, "--glossary", glossary, "--encoding", "cp1252").err
    assert err.count("looks like UTF-8") == err.count("m.tsv looks like UTF-8") == 1
