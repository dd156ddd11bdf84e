import polib
import pytest

from diglot import InputError, Pair, read_corpus
from diglot.core import files
from diglot.corpus.reading import corpus_batches

PAIRS = [("Open the file", "Datei öffnen"), ("Yes, please", "Ja, bitte")]
ROWS = "Open the file\tDatei öffnen\nYes, please\tJa, bitte\n"


@pytest.fixture
def read(tmp_path):
    def sides(name, text, **options):
        (tmp_path / name).write_bytes(text.encode(options.get("encoding", "utf-8")))
        return [(pair.source, pair.target) for pair in read_corpus(tmp_path / name, **options)]

    return sides


def write_mo(path, language, *entries, encoding="utf-8"):
    catalog = polib.POFile(encoding=encoding)
    catalog.metadata = {"Content-Type": f"text/plain; charset={encoding}", "Language": language}
    catalog.extend(polib.POEntry(**entry) for entry in entries)
    catalog.save_as_mofile(str(path))


def test_joined_lines_stay_in_step(read):
    text = "\ufeffa|||b\r\n\n ||| c\nd\u2028e ||| f\x0cg\nx|||y ||| z"
    expected = [("a", "b"), ("", ""), ("", "c"), ("d\u2028e", "f\x0cg"), ("x|||y", "z")]
    assert read("corpus.txt", text) == expected


@pytest.mark.parametrize(
    ("line", "cause"), [("a b", r"no \|\|\| between"), ("a ||| b ||| c", "more than one")]
)
def test_a_line_needs_exactly_one_separator(read, monkeypatch, line, cause):
    monkeypatch.setattr(files, "BLOCK_BYTES", 20)
    with pytest.raises(InputError, match=f"corpus, line 8: {cause}"):
        read("corpus", "a ||| b\n" * 7 + line)


def test_a_stray_tab_makes_no_table_of_joined_lines(read):
    with pytest.raises(InputError, match=r"line 1: no \|\|\| between"):
        read("corpus", "a b\nc ||| d\te\nf ||| g\n")


def test_parallel_files(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 16)
    source, target = tmp_path / "en", tmp_path / "de"
    source.write_text("".join(f"{n}\n" for n in range(30)))
    target.write_text("".join(f"Nummer {n}\n" for n in range(30)))
    expected = [Pair(str(n), f"Nummer {n}", str(source), n + 1) for n in range(30)]
    assert list(read_corpus(source=source, target=target)) == expected

    target.write_text("x\n" * 3)
    with pytest.raises(InputError, match=r"en has 30 lines but .*de has 3 lines"):
        list(read_corpus(source=source, target=target))
    with pytest.raises(InputError, match=r"de has 3 lines but .*en has 30 lines"):
        list(read_corpus(source=target, target=source))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.tsv", ROWS),
        ("m.txt", ROWS),
        ("m.tsv", ROWS.replace("\n", "\t\t\r\n")),
        ("m.tsv", "SOURCE\tTarget\n" + ROWS),
        ("m.tsv", "Menus, 2026\n\nen-US\tde_DE\n" + ROWS),
        ("m.tsv", "Menus\n" + ROWS),
        ("m.tsv", "Menus\t\n\t\n" + ROWS),
        ("m.tsv", "Menus\t2026\nsource\ttarget\n\t\n" + ROWS + "\n"),
        ("m.csv", "Menus;2026\n\nen;de\n" + ROWS.replace("\t", ";")),
        ("m.tsv", "English\tGerman\n" + ROWS),
        ("m.tsv", '"Open the file"\t"Datei öffnen"\n"Yes, please"\t"Ja, bitte"\n'),
        ("m.tsv", 'Open the file\tDatei öffnen\n"Yes, please"\t"Ja, bitte"\n'),
        ("m.CSV", ROWS.replace("\t", ";")),
        ("m.csv", 'id,de,en\n1,Datei öffnen,Open the file\n2,"Ja, bitte","Yes, please"\n'),
        ("m.csv", "Target;Source (en)\nDatei öffnen;Open the file\nJa, bitte;Yes, please\n"),
    ],
)
def test_tables_as_people_save_them(read, name, text):
    assert read(name, text, source_lang="en") == PAIRS


def test_first_rows_that_are_no_title_and_no_header(read):
    expected = [("Untranslated", ""), ("Yes", "Ja"), ("it", "es")]
    assert read("m.tsv", "Untranslated\t\nYes\tJa\nit\tes\n") == expected


def test_another_encoding_is_an_option(read):
    assert read("m.tsv", ROWS, encoding="utf-16") == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [('"open', "a"), ("b", "c"), ('close"', "d")],
        [("a", '"open'), ('close"', "d")],
        [('"%s"', "„%s“"), ("plain", "schlicht")],
        [('"a, b" c', '"d"'), ("e", "f")],
    ],
)
def test_quotes_in_a_raw_tsv_are_text(read, pairs):
    assert read("m.tsv", "".join(f"{source}\t{target}\n" for source, target in pairs)) == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("en\tde\tfr\na\tb\tc\n", "line 1: the languages are en, de, fr; choose"),
        ("a\tb\tc\nd\te\tf\n", "line 1: 3 columns and no header"),
        (ROWS + "alone\n", "line 3: 1 cell"),
        (ROWS + "a\tb\tc\n", "line 3: 3 cells"),
    ],
)
def test_an_ambiguous_table_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read("m.tsv", text)


def test_mo_plurals_contexts_and_charset(tmp_path):
    write_mo(
        tmp_path / "ru.mo",
        "ru",
        {"msgid": "Open", "msgctxt": "menu", "msgstr": "Открыть"},
        {"msgid": "file", "msgid_plural": "files", "msgstr_plural": {0: "файл", 1: "файла"}},
        encoding="cp1251",
    )
    pairs = {(pair.source, pair.target) for pair in read_corpus(tmp_path / "ru.mo")}
    assert pairs == {("Open", "Открыть"), ("file", "файл"), ("files", "файла")}


def test_a_cut_off_mo_file_is_refused(tmp_path):
    path = tmp_path / "de.mo"
    write_mo(path, "de", {"msgid": "Open", "msgstr": "Aufmachen"})
    content = path.read_bytes()
    for size in range(len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(InputError, match=r"de\.mo"):
            list(read_corpus(path))


def test_a_folder_of_several_languages_needs_a_choice(tmp_path):
    write_mo(tmp_path / "de.mo", "de_DE", {"msgid": "Yes", "msgstr": "Ja"})
    write_mo(tmp_path / "fr.mo", "fr", {"msgid": "Yes", "msgstr": "Oui"})
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    assert [pair.target for pair in read_corpus(tmp_path, target_lang="DE")] == ["Ja"]
    with pytest.raises(InputError, match=r"several target languages \(de-de, fr\)"):
        list(read_corpus(tmp_path))


@pytest.mark.parametrize("pairs", ["corpus.txt", ["ab"], [("a", None)], [("a", "b", "c")]])
def test_pairs_in_memory_must_be_two_strings(pairs):
    with pytest.raises(InputError, match="expected"):
        list(corpus_batches(pairs))


def test_real_memories_lose_no_row(shared_data):
    for name, rows in [("en-de", 65_028), ("en-ja", 41_405)]:
        assert sum(1 for _ in read_corpus(shared_data / "memory" / f"{name}.tsv.xz")) == rows
