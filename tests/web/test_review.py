import io
import json
import zipfile

import pytest
from web.samples import FAULTS, FRENCH, cause, memory

from diglot import ModelError, Pair, read_corpus, write_corpus
from diglot.text.codes import Code

FIXED = "Ouvrir le rapport %s maintenant."
CLEANED = [*memory("fr"), (FAULTS[1][0], FIXED), FAULTS[2]]


def findings(client, **query):
    found = client.get("api/review", params=query).json()["findings"]
    return {(case["pair"]["source"], case["pair"]["target"]): case for case in found}


def decide(client, pair, **decision):
    return client.put(f"api/review/findings/{findings(client)[pair]['id']}", json=decision)


def decide_all(client):
    decide(client, FAULTS[0], action="reject")
    decide(client, FAULTS[1], action="fix", target=FIXED)
    return decide(client, FAULTS[2], action="keep").json()


def download(client, folder, **query):
    response = client.get("api/review/download", params=query)
    assert response.status_code == 200, response.text
    path = folder / response.headers["content-disposition"].split('"')[1]
    path.write_bytes(response.content)
    return path


def texts(path):
    return [(pair.source, pair.target) for pair in read_corpus(path)]


def test_findings_are_ranked_filtered_and_paged(client):
    found = findings(client)
    assert {pair: case["copies"] for pair, case in found.items()} == dict(
        zip(FAULTS, [2, 1, 1], strict=True)
    )
    risks = [case["risk"] for case in found.values()]
    assert risks == sorted(risks, reverse=True)
    assert list(findings(client, kind="placeholders")) == [FAULTS[1]]
    assert list(findings(client, after=1, k=1)) == list(found)[1:2]
    assert client.get("api/review?k=1").json()["more"] == 2
    links = client.get(f"api/review/findings/{found[FAULTS[0]]['id']}/links").json()
    assert [2, 2] in links["links"]
    assert links["target"][2]["text"] == "fichier"


def test_decisions_shape_the_download_and_outlive_the_server(serve, tmp_path):
    assert decide_all(serve()) == {"open": 0, "keep": 1, "fix": 1, "reject": 1}
    client = serve()
    assert texts(download(client, tmp_path)) == CLEANED
    assert texts(download(client, tmp_path, part="rejected", format="jsonl")) == [FAULTS[0]] * 2

    client.delete(f"api/review/findings/{findings(client)[FAULTS[2]]['id']}")
    assert list(findings(serve(), state="open")) == [FAULTS[2]]
    assert texts(download(client, tmp_path)) == CLEANED
    assert texts(download(client, tmp_path, undecided="reject")) == CLEANED[:-1]


def test_a_corpus_comes_back_in_its_own_format(serve, tmp_path):
    write_corpus(FRENCH, original := tmp_path / "menus.tmx", source_lang="en", target_lang="fr")
    original.write_text(original.read_text().replace("<body>", "<body><!-- ours -->"))
    before = original.read_bytes()
    client = serve(corpus=read_corpus(original))
    decide_all(client)
    cleaned = download(client, tmp_path)
    assert (cleaned.name, texts(cleaned)) == ("kept-menus.tmx", CLEANED)
    assert "<!-- ours -->" in cleaned.read_text()
    assert original.read_bytes() == before
    summary = client.get("api/review/download").headers["diglot-summary"]
    assert summary == "146 pairs kept, 1 of them fixed; 2 rejected."

    write_corpus(FRENCH[::-1], original, source_lang="en", target_lang="fr")
    assert texts(download(client, tmp_path)) == CLEANED[::-1]


def test_a_fix_keeps_inline_codes_in_any_format(serve, tmp_path):
    def bold(start, end):
        return Code(start, "open", 1, "<b>"), Code(end, "close", 1, "</b>")

    pair = Pair(*FAULTS[0], source_codes=bold(9, 13), target_codes=bold(15, 22))
    languages = {"source_lang": "en", "target_lang": "fr"}
    write_corpus([pair], tmp_path / "one.tmx", **languages)
    client = serve(corpus=read_corpus(tmp_path / "one.tmx"))
    decide(client, FAULTS[0], action="fix", target="Garder le fichier 3 fois.")
    for query in ({}, {"format": "xliff", **languages}):
        (fixed,) = read_corpus(download(client, tmp_path, **query))
        assert [code.offset for code in fixed.target_codes] == [10, 17]


def test_a_folder_comes_back_as_an_archive(serve, tmp_path):
    (folder := tmp_path / "memory").mkdir()
    write_corpus(memory("fr"), folder / "good.tsv")
    write_corpus(FAULTS, folder / "bad.jsonl")
    client = serve(corpus=read_corpus(folder))
    decide(client, FAULTS[0], action="reject")
    archive = zipfile.ZipFile(io.BytesIO(client.get("api/review/download").content))
    assert archive.read("good.tsv") == (folder / "good.tsv").read_bytes()
    sources = [json.loads(line)["source"] for line in archive.open("bad.jsonl")]
    assert sources == [source for source, _ in FAULTS[1:]]


def test_bad_requests(client):
    assert "needs a target" in cause(decide(client, FAULTS[0], action="fix", target=" "))
    assert "only a fix" in cause(decide(client, FAULTS[0], action="keep", target="a"))
    assert "no such finding" in cause(client.delete("api/review/findings/1"), 404)
    assert "needs source_lang" in cause(client.get("api/review/download?format=tmx"))
    assert "path: Extra" in cause(client.get("api/review/download?path=a.tsv"))


def test_a_decision_that_cannot_be_saved_does_not_count(serve, tmp_path):
    client = serve()
    (tmp_path / "fr.review.jsonl").symlink_to(tmp_path / "missing" / "folder")
    assert "cannot be written" in cause(decide(client, FAULTS[0], action="reject"))
    assert not findings(client, state="reject")


def test_a_cut_off_entry_is_skipped_and_a_newer_one_refused(serve, tmp_path, caplog):
    (path := tmp_path / "fr.review.jsonl").write_text('{"version": 1, "id": "a')
    decide(serve(), FAULTS[0], action="reject")
    assert "line 1: skipped" in caplog.text
    assert list(findings(serve(), state="reject")) == [FAULTS[0]]
    path.write_text('{"version": 2}\n')
    with pytest.raises(ModelError, match="upgrade diglot"):
        serve()
