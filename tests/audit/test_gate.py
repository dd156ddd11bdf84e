import json
import subprocess
import sys
from pathlib import Path

import pytest

import diglot
from diglot import Finding, Pair, Reason
from diglot.audit.silencing import Silencer

GOOD = {"Open": "Öffnen", "Save %s": "%s sichern"}
BAD = {"Delete %d files": "Dateien löschen"}


def catalog(language, entries, name="app.po"):
    path = Path("locales", language, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f'msgid ""\nmsgstr "Language: {language}\\n"\n'
    text += "".join(
        f'\nmsgid "{source}"\nmsgstr "{target}"\n' for source, target in entries.items()
    )
    path.write_text(text)
    return path


@pytest.fixture
def gate(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()
    catalog("de", GOOD | BAD)
    catalog("fr", {"Open": "Ouvrir", "Take 5": "Prenez 6"})
    return lambda *arguments: cli("audit", "locales", "--rules-only", *arguments)


def flagged(outcome):
    return [one["source"] for one in map(json.loads, outcome.out.splitlines()) if one["flagged"]]


def test_each_language_is_audited_and_summed_up(gate):
    outcome = gate()
    assert (outcome.status, flagged(outcome)) == (0, ["Delete %d files", "Take 5"])
    assert [line.split() for line in outcome.err.splitlines()[-2:]] == [
        ["1", "3", "0", "0", "de"],
        ["1", "2", "0", "0", "fr"],
    ]


def test_each_language_has_its_own_model(gate):
    result = diglot.audit_languages(diglot.read_corpus("locales"))
    alone = diglot.audit(diglot.read_corpus("locales/fr"))
    assert result.by_language["fr"].findings == alone.findings
    assert len(result.findings) == 5


def test_a_broken_file_does_not_stop_the_rest(gate):
    Path("locales/de/broken.po").write_text('msgid "a"\nmsgstr "b\n')
    outcome = gate("--baseline", "base.txt", "--update-baseline", "-o", "-")
    assert (outcome.status, len(flagged(outcome))) == (2, 2)
    assert outcome.err.count("broken.po, line 2") == 1
    assert not Path("base.txt").exists()


def test_a_baseline_accepts_only_what_it_has_seen(gate):
    def status():
        return gate("--baseline", "base.txt").status

    assert status() == 2
    assert gate("--baseline", "base.txt", "--update-baseline").status == 0
    lines = Path("base.txt").read_text().splitlines()
    assert lines == sorted(lines)
    assert status() == 0
    catalog("de", {"New": "Neu"} | BAD | GOOD).rename("locales/de/moved.po")
    assert status() == 0
    catalog("de", BAD, "copy.po")
    assert status() == 1
    Path("locales/de/copy.po").unlink()
    catalog("de", {"Delete %d files": "Alle löschen"}, "moved.po")
    assert status() == 1


def test_an_unchanged_string_does_not_start_to_fail(gate):
    def audited(threshold):
        return diglot.audit_languages(diglot.read_corpus("locales"), threshold=threshold)

    audited(0.5).save_baseline("base.txt")
    assert not audited(0.5).against("base.txt").new
    stricter = audited(0).against("base.txt")  # it stands in for a model that has drifted
    assert len(stricter.flagged) > len(audited(0.5).flagged)
    assert not stricter.new
    catalog("de", {f"Open file {n}": f"Datei {n} öffnen" for n in range(50)}, "more.po")
    new = audited(0.5).against("base.txt").new
    assert all(finding.pair.file.endswith("more.po") for finding in new)


def test_updating_one_language_keeps_the_others(gate):
    gate("--baseline", "base.txt", "--update-baseline")
    gate("--baseline", "base.txt", "--update-baseline", "--target-lang", "de")
    assert gate("--baseline", "base.txt").status == 0


def test_sarif_has_relative_paths_and_lines(gate, cli, tmp_path):
    cli("audit", tmp_path / "locales", "--rules-only", "-o", "found.sarif")
    report = json.loads(Path("found.sarif").read_text())
    [run] = report["runs"]
    places = [one["locations"][0]["physicalLocation"] for one in run["results"]]
    assert report["version"] == "2.1.0"
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        ("locales/de/app.po", 10),
        ("locales/fr/app.po", 7),
    ]
    assert {one["ruleId"] for one in run["results"]} <= {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }


def test_annotations_keep_text_as_text(gate):
    catalog("de", {"100% of %s\\n::error::x": "nichts\\n::error::x"}, "a,b.po")
    lines = gate("--annotate", "github").out.splitlines()
    assert len(lines) == 3
    assert sum(line.startswith("::error file=locales/de/a%2Cb.po,line=4") for line in lines) == 1
    issues = json.loads(gate("--annotate", "gitlab").out)
    assert len({one["fingerprint"] for one in issues}) == 3
    assert {"path": "locales/fr/app.po", "lines": {"begin": 7}} in [i["location"] for i in issues]


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("diglot.toml", '[audit]\ndisable = ["numbers"]', ["Delete %d files"]),
        ("pyproject.toml", '[tool.diglot.audit]\ndisable = "Placeholders"', ["Take 5"]),
        ("diglot.toml", '[audit.languages.fr]\ndisable = ["numbers", "placeholders"]', [*BAD]),
        ("diglot.toml", '[[audit.strings]]\nsource = "Take 5"', [*BAD]),
        ("diglot.toml", '[[audit.strings]]\nfile = "locales/de"', ["Take 5"]),
        ("pyproject.toml", "[tool.other]\nx = 1", [*BAD, "Take 5"]),
    ],
)
def test_settings_turn_checks_off(gate, name, text, left):
    Path(name).write_text(text)
    assert flagged(gate()) == left


def test_a_note_turns_a_check_off(gate):
    path = Path("locales/fr/app.po")
    path.write_text(
        path.read_text().replace('msgid "Take', '# diglot: ignore numbers\nmsgid "Take')
    )
    assert flagged(gate()) == [*BAD]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[audit]\ntreshold = 0.4", "did you mean threshold?"),
        ('[audit]\ndisable = ["number"]', "number"),
        ('[audit]\nrules-only = "yes"', "true or false"),
        ("rules-only = true", "under [audit]"),
        ("[audit.languages.zz]", "no language"),
        ("[audit", "diglot.toml"),
    ],
)
def test_a_misspelt_setting_is_an_error(gate, refusal, text, cause):
    Path("diglot.toml").write_text(text)
    assert cause in refusal("audit", "locales")


def test_settings_name_the_paths_from_any_folder(gate, cli, monkeypatch):
    Path("diglot.toml").write_text(
        '[audit]\npaths = ["locales"]\nrules-only = true\nmax-flagged = 1'
    )
    monkeypatch.chdir("locales/de")
    assert cli("audit").status == 1
    assert cli("audit", "app.po").status == 0


def test_the_rules_alone_load_no_compiler(gate):
    command = [sys.executable, "-X", "importtime", "-m", "diglot", "audit", "locales"]
    done = subprocess.run(
        [*command, "--rules-only", "-o", "r.html"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, loaded & {"numba", "numpy", "pyarrow"}) == (0, set())


def test_leaving_a_reason_out_never_raises_the_risk():
    reasons = tuple(Reason(kind, "", 0.4) for kind in ("negation", "opposite", "numbers"))
    finding = Finding(Pair("a", "b"), 0.45, False, reasons)
    (left,) = Silencer(["numbers"]).applied([finding], 0.5)
    assert (left.risk, left.flagged, len(left.reasons)) == (0.45, False, 2)
