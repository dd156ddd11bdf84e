import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from memory import phrasebook

from diglot import InputError, ModelError, TranslationModel, read_corpus
from diglot.core.journal import Journal
from diglot.memory.confirmed import open_journal

SOURCE, TARGET = "Open the old file.", "Mach die betagte AKTE auf!"

WRITER = """
import sys
from diglot.memory.confirmed import open_journal
journal = open_journal(sys.argv[1])
for number in range(int(sys.argv[3])):
    journal.append({"source": f"{sys.argv[2]} {number}", "target": "x" * 5000})
    print(number, flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return phrasebook.saved(tmp_path)


def targets(path):
    return [pair.target for pair in TranslationModel.load(path).confirmed]


def writer(path, name, count):
    command = [sys.executable, "-c", WRITER, path, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def test_a_confirmation_counts_at_once_and_everywhere(path):
    model, other = TranslationModel.load(path), TranslationModel.load(path)
    files = {file: file.read_bytes() for file in path.iterdir()}
    assert model.complete(SOURCE)[0].word == other.complete(SOURCE)[0].word == "Die"
    model.confirm(SOURCE, TARGET)
    for reader in (model, other, TranslationModel.load(path)):
        assert reader.continuation(SOURCE).word == TARGET
        assert reader.complete("Save the old table.", "Die bet")[0].word == "betagte"
        assert "AKTE" in [one.word for one in reader.complete("Unrelated", "So A", 9)]
        match = reader.matches(SOURCE)[0]
        assert (match.pair.target, match.confirmed, match.pair.line) == (TARGET, True, 1)
        assert reader.concordance("betagte").groups[0].examples[0].confirmed
    assert files == {file: file.read_bytes() for file in path.iterdir()}


def test_the_newest_confirmation_wins(path):
    model = TranslationModel.load(path)
    for target in ["Erst so", "Erst so", "Dann anders", "Erst so"]:
        model.confirm(SOURCE, target)
        assert model.continuation(SOURCE).word == model.matches(SOURCE)[0].pair.target == target


def test_it_survives_retraining_and_is_a_corpus(path, cli, tmp_path):
    TranslationModel.load(path).confirm(SOURCE, "zwei\nZeilen\u2028hier")
    (tmp_path / "new.txt").write_text("a b ||| c d\n")
    assert cli("train", tmp_path / "new.txt", "-o", path).status == 0
    assert targets(path) == [p.target for p in read_corpus(open_journal(path).path)]
    assert targets(path) == ["zwei\nZeilen\u2028hier"]


def test_saving_carries_confirmations_along_once(tmp_path):
    model = TranslationModel.train([("a", "b")])
    model.confirm("c", "d")
    assert model.complete("c")[0].word == "d"
    for name in ("one", "one", "two", "one"):
        model.save(tmp_path / name)
    model.confirm("e", "f")
    assert (targets(tmp_path / "one"), targets(tmp_path / "two")) == (["d", "f"], ["d"])


def test_a_write_cut_at_any_byte_loses_nothing_else(tmp_path, caplog):
    journal = open_journal(tmp_path / "m")
    journal.append({"source": "a", "target": "erste"})
    first = journal.path.read_bytes()
    journal.append({"source": "b", "target": "größte"})
    whole = journal.path.read_bytes()
    for cut in range(len(first), len(whole)):
        journal.path.write_bytes(whole[:cut])
        open_journal(tmp_path / "m").append({"source": "c", "target": "letzte"})
        journal.refresh()
        survivors = ["erste", "größte", "letzte"] if cut == len(whole) - 1 else ["erste", "letzte"]
        assert [pair.target for pair in journal.items] == survivors
        assert journal.path.read_bytes().startswith(whole[:cut])
    assert "line 2: skipped" in caplog.text


def test_an_entry_that_lands_on_a_torn_one_is_written_again(tmp_path, monkeypatch):
    journal, write = open_journal(tmp_path / "m"), Journal._write
    torn = [b"", b'{"version": 1, "sou']
    monkeypatch.setattr(Journal, "_write", lambda self, line: write(self, torn.pop() + line))
    journal.append({"source": "a", "target": "b"})
    assert [(pair.target, pair.line) for pair in journal.items] == [("b", 2)]


def test_two_writers_and_a_kill(tmp_path):
    with (
        writer(tmp_path / "m", "killed", 10**6) as killed,
        writer(tmp_path / "m", "b", 40) as other,
    ):
        for _ in range(20):
            killed.stdout.readline()
        other.stdout.readline()
        killed.kill()
        acknowledged = 20 + len(killed.stdout.readlines())
        other.communicate()
    journal = open_journal(tmp_path / "m")
    journal.refresh()
    sources = [pair.source for pair in journal.items]
    assert [s for s in sources if s[0] == "b"] == [f"b {n}" for n in range(40)]
    assert {f"killed {n}" for n in range(acknowledged)} <= set(sources)


def test_threads_confirm_and_complete_at_once(path):
    model = TranslationModel.load(path)

    def work(number):
        model.confirm(f"Line {number}", f"Wort{number} hier")
        return model.complete(f"Line {number}")[0].word

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == [f"Wort{n}" for n in range(24)]
    assert len(targets(path)) == 24


def test_a_journal_that_was_edited_or_removed_is_read_anew(path):
    model, file = TranslationModel.load(path), open_journal(path).path
    model.confirm(SOURCE, "Tipfehler")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"Tip", b"Tipp").rstrip())
    assert model.complete(SOURCE)[0].word == "Tippfehler"
    model.confirm("a", "b")
    assert [(pair.target, pair.line) for pair in model.confirmed] == [("Tippfehler", 1), ("b", 2)]
    file.unlink()
    assert (model.complete(SOURCE)[0].word, model.confirmed) == ("Die", [])


def test_refusals(path):
    model, file = TranslationModel.load(path), open_journal(path).path
    with pytest.raises(InputError, match="translation is blank"):
        model.confirm("a", " ")
    file.write_text(json.dumps({"version": 2}) + "\n")
    with pytest.raises(ModelError, match="format 2"):
        model.complete("a")
    file.unlink()
    file.symlink_to(path / "missing" / "folder")
    with pytest.raises(InputError, match="cannot be written"):
        model.confirm("a", "b")
    assert model.confirmed == []


def test_many_confirmations_answer_as_they_do_after_a_restart(path, monkeypatch):
    monkeypatch.setattr("diglot.memory.confirmed._RECENT_PAIRS", 2)
    monkeypatch.setattr("diglot.memory.confirmed._GROWTH", 3)
    model = TranslationModel.load(path)
    for number in range(60):
        model.confirm(f"Open the old file {number % 7}.", f"Wort{number} öffnen.")
        assert model.matches(f"Open the old file {number % 7}.")[0].pair.line == number + 1
        assert len(model._index.indexed) <= 9
    again = TranslationModel.load(path)
    assert model.concordance("öffnen").hits == again.concordance("öffnen").hits
    for source, typed in [("Open the old file 3.", ""), ("Unrelated", "Wort5")]:
        words = [[one.word for one in reader.complete(source, typed)] for reader in (model, again)]
        assert words[0] == words[1]


def test_corrections_and_withdrawals_hold_for_a_new_process_and_for_training(path):
    model = TranslationModel.load(path)
    model.confirm("Open the kernel.", "Den Krenel öffnen.")
    model.confirm("Print the shell.", "Die Muschel drucken.")
    model.confirm("Open the kernel.", "Den Kernel öffnen.")
    model.withdraw("Print the shell.")
    for one in (model, TranslationModel.load(path)):
        assert one.concordance("Krenel").hits == one.concordance("Muschel").hits == 0
        assert "Kernel" in one.look_up("kernel.")[0].word
    journal = read_corpus(f"{path}.journal.jsonl")
    assert [pair.target for pair in journal] == ["Den Kernel öffnen."]
    with pytest.raises(InputError, match="no translation of this source"):
        model.withdraw("Print the shell.")
