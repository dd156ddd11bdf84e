import multiprocessing
from operator import attrgetter, methodcaller

import pytest
from memory import phrasebook

import diglot
from diglot.audit import findings
from diglot.core.runtime import stash

MARKUP = "<img src=x> Save 3 files for $a$", "<img src=x> 4 Dateien für $a$ speichern"


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_an_audit_goes_to_a_worker_even_from_disk(method, tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "_ALWAYS_HELD_BYTES", 0)
    monkeypatch.setattr(stash.Stash, "_has_room", lambda *_: False)
    diglot.write_corpus([*phrasebook.pairs(), MARKUP], tmp_path / "memory.tsv")
    result = diglot.audit(diglot.read_corpus(tmp_path / "memory.tsv"))
    with multiprocessing.get_context(method).Pool(1) as pool:
        for call in (attrgetter("flagged"), methodcaller("alignment", 0), repr):
            assert pool.apply_async(call, [result]).get(600) == call(result)


def test_an_audit_draws_itself_with_text_as_text():
    result = diglot.audit([("Open", "Öffnen"), MARKUP], rules_only=True)
    assert repr(result) == "<Audit: 1 of 2 pairs flagged, above a risk of 0.5>"
    assert "&lt;img src=x&gt; Save <mark>3</mark> files" in result._repr_html_()
    assert "<img" not in result._repr_html_()
