import pytest

import diglot
from diglot import InputError, Pair, read_corpus
from diglot.audit import by_rules
from diglot.audit.terms import check

TBX = """<tbx xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry id="1">
<langSec xml:lang="fr"><termSec><term>dossier</term></termSec></langSec>
<langSec xml:lang="en"><termSec><term>folder</term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Ordner</term></termSec><termSec><term>Mappe</term>
<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termSec></langSec>
</conceptEntry></body></text></tbx>"""


def told(source, target, terms, language="de"):
    pair = Pair(source, target, source_lang="en", target_lang=language)
    [finding] = diglot.audit([pair], glossary=terms, rules_only=True).findings
    return [one.message for one in finding.reasons if one.kind == "glossary" and one.risk > 0.5]


@pytest.mark.parametrize(
    ("term", "source", "target", "language", "is_kept"),
    [
        (("window", "окно"), "All windows", "Список окон", "ru", True),
        (("day", "день"), "Seven days", "Семь дней", "ru", True),
        (("person", "человек"), "A person", "Люди", "ru", True),
        (("sign in", "anmelden"), "Signed in", "Angemeldet", "de", True),
        (("sign in", "anmelden"), "Sign in", "Melden Sie sich an", None, True),
        (("sign in", "anmelden"), "Sign in", "Melden Sie es", "de", False),
        (("sign in", "anmelden"), "No sign, in short", "Kein Zeichen", "de", True),
        (("enable", "aktivieren"), "Enabling it", "Es deaktivieren", "de", False),
        (("enable", "activer"), "Enable it", "Le désactiver", "fr", False),
        (("folder", "Ordner"), "Target _folders", "Zielord_ner", "de", True),
        (("folder", "Ordner"), "Open {folder} with --folder", "{folder} mit --folder", "de", True),
        (("plan", "Tarif"), "A plant", "Eine Pflanze", None, True),
        (("entry", "Eintrag"), "All entries", "Alle Posten", "de", False),
        (("ON", "EIN"), "Click on it", "Klicken Sie darauf", "de", True),
        (("ON", "EIN"), "It is ON", "Es ist ein AN", "de", False),
        (("file", "ファイル"), "Open files", "ファイルを開く", "ja", True),
        (("file", "ファイル"), "Open files", "イルカのファン", "ja", False),
        (("file", "ملف"), "The file", "الملف", "ar", True),
        (("file", "파일"), "The file", "파일을", "ko", True),
    ],
)
def test_a_term_in_any_of_its_forms(term, source, target, language, is_kept):
    assert (not told(source, target, [term], language)) == is_kept


def test_a_table_s_statuses(file):
    rows = "en,de,Status\naccount,Konto,\naccount,Account,Forbidden\nMail,,do not translate\n,Handy,forbidden\n"
    terms = read_corpus(file("terms.csv", rows))
    assert told("An account", "Ein Konto (Accounts)", terms) == [
        "“Account” is forbidden; use “Konto”"
    ]
    assert told("Open Mail", "Post öffnen", terms) == ["“Mail” should stay “Mail”"]
    assert told("A phone", "Ein Handy", terms) == ["“Handy” is forbidden"]
    with pytest.raises(InputError, match=r"line 2.*verboten"):
        told("a", "b", read_corpus(file("odd.csv", "en,de,status\na,b,verboten\n")))


def test_a_forbidden_word_inside_an_allowed_term():
    terms = [("log", "journal système"), Pair("log", "journal", notes=("status: forbidden",))]
    assert not told("The log", "Le journal système", terms, "fr")
    assert told("The log", "Le journal", terms, "fr")


def test_tbx_in_the_memory_s_language(file):
    terms = read_corpus(file("terms.tbx", TBX))
    assert told("A folder", "Eine Mappe", terms) == ["“Mappe” is forbidden; use “Ordner”"]
    assert told("A folder", "Un classeur", terms, "fr") == ["“folder” should be “dossier”"]
    with pytest.raises(InputError, match="--target-lang"):
        list(terms)


@pytest.mark.parametrize("language", ["de", "ru"])
def test_the_shared_cases(shared_cases, language):
    folder = shared_cases / "terms"
    pairs, terms = (read_corpus(folder / f"{language}{end}.tsv") for end in ("-pairs", ""))
    for one in diglot.audit(pairs, glossary=terms, rules_only=True).findings:
        assert one.flagged == (one.pair.unit != "ok"), one


def test_a_second_process_finds_the_same(monkeypatch):
    pairs = [("All entries", "Alle Posten"), ("An entry", "Ein Eintrag")] * 3
    options = {"glossary": [("entry", "Eintrag")], "rules_only": True}
    alone = diglot.audit(pairs, threads=1, **options)
    monkeypatch.setattr(by_rules, "WORTH_A_PROCESS", 1)
    monkeypatch.setattr(by_rules, "_WORTH_SENDING", 1)
    monkeypatch.setattr(check, "SourceTerms", None)  # so it cannot be done here
    assert diglot.audit(pairs, threads=2, **options).findings == alone.findings
    assert len(alone.flagged) == 3


@pytest.mark.parametrize(
    "table",
    [
        "en,de,Usage status\naccount,Konto,\naccount,Account,forbidden",
        "en,de,Forbidden terms\naccount,Konto,Zugang; Account",
        "ID,Term (de-DE),Term (en-US),Part of speech,Forbidden\n1,Konto,account,n,no\n2,Account,account,n,x",
    ],
)
def test_tables_as_terminologists_save_them(file, table):
    terms = read_corpus(file("terms.csv", table))
    assert told("An account", "Ein Account", terms) == ["“Account” is forbidden; use “Konto”"]
