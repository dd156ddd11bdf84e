import pytest

from diglot import Pair, TranslationModel, read_corpus
from diglot.text.codes import Code

CATALOG = r"""msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2;\n"

msgid "Open"
msgstr "Otwórz"

msgctxt "state"
msgid "Open"
msgstr "Otwarte"

msgid "Save the file"
msgstr "Zapisz plik"

msgid "Delete %s now"
msgstr "Usuń teraz %s"

msgid "Copy %s to %d"
msgstr "Kopiuj %d do %s"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d plik"
msgstr[1] "%d pliki"
msgstr[2] "%d plików"
"""
BOLD = Code(6, "open", 1, "<b>"), Code(10, "close", 1, "</b>")
OTHERS = [
    Pair("Close", "Zamknij", "old.tmx"),
    Pair("Close", "Blisko", "old.tmx"),
    Pair("Sign in", "Wejdź", "old.tmx", changed="2020-01-01T00:00:00Z"),
    Pair("Sign in", "Zaloguj", "old.tmx", changed="2024-01-01T00:00:00Z"),
    Pair("Draft", "Szkic", "old.xlf", state="fuzzy"),
    Pair("Mon", "Pn", "old.tmx"),
    Pair(
        "Click here",
        "Kliknij tutaj",
        "old.tmx",
        source_codes=BOLD,
        target_codes=(BOLD[0]._replace(offset=8), BOLD[1]._replace(offset=13)),
    ),
]


@pytest.fixture(scope="session")
def polish_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("polish")
    (folder / "memory.po").write_text(CATALOG, "utf-8")
    TranslationModel.train([*read_corpus(folder / "memory.po"), *OTHERS]).save(folder / "model")
    return folder / "model"


@pytest.fixture(scope="session")
def polish(polish_path):
    return TranslationModel.load(polish_path)
