import csv
import json
import random

import openpyxl
import pytest
from align.toy import toy_corpus
from memory import phrasebook

import diglot
from diglot.audit.rules import rule_doubts
from diglot.quality.results import QualityScores, SegmentScore
from diglot.text.codes import Code

TOY = toy_corpus(900, seed=3, words=350, longest=14)
LONG = [row for row, (source, _) in enumerate(TOY.pairs) if len(source.split()) >= 10]
WORDS = list(TOY.dictionary.items())


def sentence(first, count=10):
    source, target = zip(*WORDS[first : first + count], strict=True)
    return " ".join(source), " ".join(target)


def faults():
    (source, target), (_, other) = sentence(0), sentence(12)
    words = target.split()
    return {
        "wrong": (source, other),
        "omitted": (source, " ".join(words[:4])),
        "added": (" ".join(source.split()[:4]), target),
        "empty": (source, " "),
        "untranslated": (source, source),
        "garbled": (source, target.replace(words[3], words[3] + "Ã¼")),
        "numbers": (f"{source} 25", f"{target} 52"),
        "placeholders": (f"{source} %s", f"{target} %d"),
        "tags": (f"<b>{source}</b>", f"<b>{target}"),
    }


@pytest.fixture(scope="module")
def audited():
    planted = faults()
    # Each fault has a context of its own, or they would all be inconsistent with one another.
    extra = [diglot.Pair(*pair, context=kind) for kind, pair in planted.items()]
    result = diglot.audit([*TOY.pairs, *extra])
    return result, dict(zip(planted, result.findings[len(TOY.pairs) :], strict=True))


@pytest.mark.parametrize("kind", faults())
def test_each_fault_is_flagged_for_its_reason(audited, kind):
    finding = audited[1][kind]
    assert finding.flagged
    assert kind in [reason.kind for reason in finding.reasons if reason.risk > 0.5]


def test_good_pairs_are_left_alone(audited):
    result, _ = audited
    assert sum(finding.flagged for finding in result.findings[: len(TOY.pairs)]) <= 3
    assert all(0 <= finding.risk <= 1 for finding in result.findings)
    assert result.false_alarms is None


def test_spans_point_at_the_fault(audited):
    def marked(kind):
        finding = audited[1][kind]
        reason = next(reason for reason in finding.reasons if reason.kind == kind)
        return (
            [finding.pair.source[a:b] for a, b in reason.source_spans],
            [finding.pair.target[a:b] for a, b in reason.target_spans],
        )

    assert marked("omitted") == ([sentence(4, 6)[0]], [])
    assert marked("added") == ([], [sentence(4, 6)[1]])
    assert marked("numbers") == (["25"], ["52"])
    assert marked("tags") == (["</b>"], [])
    assert marked("garbled") == ([], ["Ã¼"])


def test_shifted_rows_name_their_neighbour():
    pairs = [TOY.pairs[row] for row in LONG]
    for row in range(20, 25):
        pairs[row] = pairs[row][0], pairs[row + 1][1]
    pairs[25] = pairs[25][0], "zz zz zz"
    findings = diglot.audit([*pairs, *toy_corpus(900, seed=4, words=350).pairs]).findings
    for finding in findings[20:25]:
        assert finding.reasons[0].kind == "shifted"
        assert "next source" in finding.reasons[0].message


def test_an_error_does_not_vouch_for_itself_even_if_repeated_or_trained_on():
    wrong = sentence(100)[0], sentence(200)[1]
    pairs = [*TOY.pairs, *[wrong] * 5]
    assert diglot.audit(pairs).findings[-1].flagged
    model = diglot.TranslationModel.train(pairs)
    new = [wrong, sentence(5), (sentence(30)[0], sentence(50)[1])]
    assert [f.flagged for f in diglot.audit(new, model=model).findings] == [True, False, True]


def kinds(source, target, **more):
    return [reason.kind for _, reason in rule_doubts([diglot.Pair(source, target, **more)])]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("%s of %d", "%2$d の %1$s", []),
        ("%q+D isn%'t %i", "%qD ist nicht %d", []),
        ("%1custom%2 $NEW {a,b}", "%1eigene%2 $NEWの a, b", []),
        ("%s: %u not %u", "%1$s %2$u %3$u %2$u", []),
        ("One file was deleted", "%(count)d件を削除", []),
        ("%qs at %L", "»%s« bei %L", []),
        ("1,000.50 kg", "1 000,50 kg", []),
        ("page 25", "صفحة ٢٥", []),
        ("page 25", "２５ページ", []),
        ("2 files", "zwei Dateien", []),
        ("f(1,2)", "f(1; 2)", []),
        ("%b %e, %Y", "%Y年%m月%d日", []),
        ("use <file>", "nutze <Datei>", []),
        ('<a title="Go">x</a>', '<a title="Los">x</a>', []),
        ("Hi {name}, {name}", "Hallo {name}", []),
        ("({anonymous})", "({anonym})", []),
        ("%s FOLDER", "%s {フォルダー}", []),
        ("run $SHELL", "${SHELL} starten", []),
        ("%d table found", "Eine Tabelle gefunden", []),
        ("changes from the last hour", "%d 時間前からの変更", []),
        ("over 2 billion rows", "20億行以上", []),
        ("over 2 billion rows", "30億行以上", ["numbers"]),
        ("%d tables found", "Tabellen gefunden", ["placeholders"]),
        ("Hi {name}", "こんにちは {名前}", ["placeholders"]),
        ("Hi {name}", "Hallo {Name}", ["placeholders"]),
        ("%s and %s", "%s", ["placeholders"]),
        ("100 files", "Dateien", ["numbers"]),
        ("page 2", "Seite 3", ["numbers"]),
        ("dose 1.5 mg", "Dosis 15 mg", ["numbers"]),
        ("a<br>b", "a b", ["tags"]),
    ],
)
def test_literals(source, target, expected):
    assert kinds(source, target) == expected


def test_inline_codes_are_compared():
    bold = Code(0, "open", 1, "<b>"), Code(4, "close", 1, "</b>")
    assert kinds("Save", "Sichern", source_codes=bold, target_codes=bold) == []
    assert kinds("Save", "Sichern", source_codes=bold) == ["tags"]


def reasons_of(pairs, kind, **options):
    findings = diglot.audit(pairs, **options).findings
    return {n: r for n, f in enumerate(findings) for r in f.reasons if r.kind == kind}


def test_the_rarer_translation_is_inconsistent_unless_its_context_differs():
    pairs = [
        ("Open the file", "Datei öffnen"),
        ("Open the file", "Akte aufmachen"),
        ("Open the file", "Datei ö_ffnen."),
        diglot.Pair("Open the file", "Feile auspacken", context="tool"),
    ]
    found = reasons_of(pairs, "inconsistent")
    assert list(found) == [1]
    assert "“Datei öffnen” in pair 1 and 1 more" in found[1].message


def test_a_term_against_the_habit_allows_for_inflection():
    (source, target), usual = sentence(0), WORDS[2][1]
    variants = ["xyxyxy", usual + "en", "zu" + usual]
    found = reasons_of(
        [*((source, target.replace(usual, v)) for v in variants), *TOY.pairs], "term"
    )
    assert list(found) == [0]
    assert usual in found[0].message
    assert "xyxyxy" in found[0].message


def test_the_glossary_allows_for_inflection_compounds_and_longer_terms():
    glossary = [("file", "Datei"), ("file", "Akte"), ("file system", "Ablage"), ("record", "Satz")]
    pairs = [
        ("Delete all Files", "Alle Textdateien löschen"),
        ("Close the file", "Akte schließen"),
        ("Two records", "Zwei Datensätze"),
        ("The file system", "Die Ablage"),
        ("A filter", "Ein Sieb"),
        ("Copy the files", "Dokumente kopieren"),
        ("Check file systems", "Dateisysteme prüfen"),
    ]
    found = reasons_of(pairs, "glossary", glossary=glossary)
    assert {row: reason.source_spans for row, reason in found.items()} == {
        5: ((9, 14),),
        6: ((6, 18),),
    }
    assert found[5].message == "“files” should be “Datei”, “Akte”"


def test_trusted_pairs_hold_the_rate_of_false_alarms():
    trusted = toy_corpus(600, seed=8, words=350, longest=14).pairs
    result = diglot.audit(TOY.pairs, trusted=trusted, false_alarms=0.1)
    assert len(result.findings) == len(TOY.pairs)
    assert 0.05 < len(result.flagged) / len(TOY.pairs) < 0.14
    assert sum(result.counts().values()) == len(result.flagged)
    with pytest.raises(diglot.InputError, match="takes 49 trusted pairs or more, and there are 5"):
        diglot.audit(TOY.pairs, trusted=trusted[:5])


def test_a_quality_score_counts(tmp_path):
    class Judge:
        needs_reference, _size = False, 0

        def score(self, sources, targets, threshold, **languages):
            segments = [
                SegmentScore(score=s, low=s - 1, high=s + 1, chance_below=c)
                for s, c in ((0.5, 0.01), (-2, 0.95))
            ]
            return QualityScores(score=0, low=0, high=0, level=0.9, segments=segments, signature="")

    result = diglot.audit([("Open", "Öffnen"), ("Save", "Retten")], quality=Judge())
    assert [finding.flagged for finding in result.findings] == [False, True]
    assert "-2.00 (90% interval -3.00 to -1.00)" in result.flagged[0].reasons[0].message
    result.save(tmp_path / "report.jsonl")
    first = json.loads((tmp_path / "report.jsonl").read_text().splitlines()[0])
    assert first["quality"] == {"score": 0.5, "low": -0.5, "high": 1.5}


@pytest.mark.parametrize("seed", range(4))
def test_odd_memories_get_a_finding_for_each_pair(seed, tmp_path):
    rng = random.Random(seed)
    pieces = ["", " ", "a", "word ", "猫", "%s", "<b>", "1,5", "\0", "😀", ".", "\n", "Ã¼", "_"]
    size = [1, 3, 200, 200][seed]
    pairs = [
        tuple("".join(rng.choices(pieces, k=rng.randrange(7))) for _ in "st") for _ in range(size)
    ]
    pairs = [("same words here", "same words here")] * (400 if seed == 3 else 1) + pairs[
        : size * (seed < 3)
    ]
    result = diglot.audit(pairs, threshold=0.0, glossary=[("word", "Wort")])
    assert [(f.pair.source, f.pair.target) for f in result.findings] == pairs
    assert all(finding.reasons for finding in result.flagged)
    for suffix in ("html", "xlsx"):
        result.save(tmp_path / f"report.{suffix}")


@pytest.fixture
def memory(tmp_path):
    path = tmp_path / "memory.tmx"
    hostile = "=1+1 <script>alert(7)</script>", "@SUM(25) <img src=x onerror=alert(8)>"
    diglot.write_corpus(
        [*TOY.pairs, faults()["wrong"], hostile], path, source_lang="en", target_lang="de"
    )
    return path


def test_reports_keep_text_as_text(cli, memory, tmp_path):
    paths = [tmp_path / f"report.{suffix}" for suffix in ("jsonl", "html", "csv", "xlsx")]
    status, _, err = cli("audit", memory, *(part for path in paths for part in ("-o", path)))
    assert status == 0
    assert "false alarms" not in err
    records = [json.loads(line) for line in paths[0].read_text().splitlines()]
    assert [record["source"] for record in records[:900]] == [source for source, _ in TOY.pairs]
    assert records[900]["flagged"]
    assert records[900]["unit"] == "901"
    page = paths[1].read_text()
    assert "<line " in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<img" not in page
    with paths[2].open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert any(row["Source"].startswith("'=1+1") for row in rows)
    assert [float(row["Risk"]) for row in rows] == sorted(
        (float(r["Risk"]) for r in rows), reverse=True
    )
    cells = [cell for row in openpyxl.load_workbook(paths[3]).active for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}


def test_the_exit_status_serves_ci_and_threads_change_nothing(cli, memory):
    strict, lenient = (
        cli("audit", memory, "--max-flagged", n, "--threads", t) for n, t in ((0, 1), (50, 3))
    )
    assert (strict.status, lenient.status) == (1, 0)
    assert strict.out == lenient.out


def test_kept_and_rejected_make_up_the_input(cli, memory, tmp_path):
    status, _, err = cli("clean", memory, "-o", tmp_path / "kept.tmx")
    kept, rejected, whole = (
        [(pair.source, pair.target) for pair in diglot.read_corpus(tmp_path / name)]
        for name in ("kept.tmx", "kept.rejected.tmx", "memory.tmx")
    )
    assert status == 0
    assert sorted(kept + rejected) == sorted(whole)
    assert whole[900] in rejected
    assert len(rejected) < 6
    assert "Wrong target" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("clean memory.tmx -o memory.tmx", "never written over"),
        ("audit memory.tmx --glossary terms.csv -o terms.csv", "never written over"),
        ("audit memory.tmx -o report.pdf", "unknown report format '.pdf'"),
        ("audit memory.tmx --false-alarms 0.01", "only with trusted pairs"),
        ("audit memory.tmx --trusted terms.csv --threshold 0.4", "cannot be given too"),
        ("audit memory.tmx --glossary terms.csv", "line 3: a glossary entry needs"),
    ],
)
def test_bad_requests_are_refused(refusal, memory, monkeypatch, arguments, cause):
    monkeypatch.chdir(memory.parent)
    (memory.parent / "terms.csv").write_text("source,target\nfile,Datei\nfolder,\n")
    assert cause in refusal(*arguments.split())


def test_a_batch_in_which_no_pair_can_be_aligned_has_finite_risks():
    result = diglot.audit([("é " * 5000, "è " * 5000)], model=phrasebook.model())
    assert 0 <= result.findings[0].risk <= 1


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("%s has %d files", "%d Dateien hat %s", ["placeholders"]),
        ("%s has %d files", "%2$d Dateien hat %1$s", []),
        ("%s or %s", "%s oder %s", []),
        ("Open <b>file</b>", "</b>Datei<b> öffnen", ["tags"]),
        ("<i>a</i><br><b>b</b>", "<b>b</b><br><i>a</i>", []),
        ("{g, select, male {He} other {They}} left", "{g, select, male {Er} other {Sie}} ging", []),
    ],
)
def test_order_and_branches(source, target, expected):
    assert kinds(source, target) == expected


def test_a_glossary_is_read_in_the_memorys_direction(tmp_path):
    (tmp_path / "memory.csv").write_text("en,de\nOpen file,Akte öffnen\n")
    (tmp_path / "terms.csv").write_text("de,fr,en\nDatei,fichier,file\n")
    memory, terms = (diglot.read_corpus(tmp_path / name) for name in ("memory.csv", "terms.csv"))
    assert "Datei" in reasons_of(memory, "glossary", glossary=terms)[0].message


def test_a_model_of_other_languages_draws_a_warning(caplog):
    diglot.audit(TOY.pairs[:100], model=phrasebook.model())
    assert "never saw most words of the target" in caplog.text
    with pytest.raises(diglot.InputError, match="expected a model"):
        diglot.audit(TOY.pairs, model="a path")
