"""The routes of open files."""

import base64

import httpx
import pytest
from web.samples import CATALOG, cause

from diglot.translate.jobs import uploads


def content(name, text):
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


def opened(client, name="fr.po", text=CATALOG, **options):
    response = client.post("api/files", json=content(name, text) | options)
    assert response.status_code == 200, response.text
    return f"api/files/{response.json()['id']}"


def save(client, route, number, *texts, **options):
    revision = client.get(f"{route}/units/{number}").json()["unit"]["revision"]
    query = {"targets": [{"text": text} for text in texts], "revision": revision}
    return client.put(f"{route}/units/{number}", json=query | options)


def test_only_what_is_saved_changes(serve):
    client = serve()
    route = opened(client)
    assert client.get(f"{route}/download").content == CATALOG.encode()
    client.put(f"{route}/units/4/draft", json={"targets": [{"text": "Enreg"}], "revision": 0})
    counts = save(client, route, 1, "Gardé.").json()["counts"]
    assert [counts[name] for name in ("all", "translated", "draft")] == [5, 2, 1]
    expected = CATALOG.replace('now."\nmsgstr ""', 'now."\nmsgstr "Gardé."')
    assert client.get(f"{route}/download").content == expected.encode("latin-1")


@pytest.mark.parametrize("text", ["Copier %d de %s", "Copier %s de %d\n", "Copier\n", "%d → %s\n"])
def test_what_breaks_the_file_is_never_saved(serve, text):
    client = serve()
    route = opened(client)
    assert cause(save(client, route, 2, text, anyway=True))
    assert client.get(f"{route}/download").content == CATALOG.encode()


def test_a_stale_save_is_refused(serve):
    client = serve()
    route = opened(client)
    save(client, route, 1, "Un.")
    assert cause(save(client, route, 1, "Deux.", revision=0), 409)
    assert b'"Un."' in client.get(f"{route}/download").content


def test_pretranslation_filters_and_search(serve, tmp_path, msgfmt):
    client = serve()
    route = opened(client)
    filled = client.post(f"{route}/pretranslate").json()["filled"]
    assert (filled["translated"], filled["fuzzy"]) == (1, 1)

    def numbers(**query):
        return [one["number"] for one in client.get(f"{route}/units", params=query).json()["units"]]

    assert numbers(filter="fuzzy") == numbers(search="DOSSIER") == [4]
    assert numbers(filter="open", after=2, k=1) == numbers(before=4, k=1) == [3]
    (tmp_path / "fr.po").write_bytes(client.get(f"{route}/download").content)
    assert msgfmt(tmp_path / "fr.po")


def test_a_source_file_of_keys_comes_back_as_its_translation(serve):
    client = serve()
    route = opened(client, "en.json", '{"a": "Open", "b": "Close"}', target_lang="fr")
    save(client, route, 2, "Fermer")
    download = client.get(f"{route}/download")
    assert download.json() == {"b": "Fermer"}
    assert "fr.json" in download.headers["Content-Disposition"]


def test_work_survives_a_killed_server(serve, spawn, tmp_path):
    other = serve()
    process = spawn("serve", tmp_path / "fr", "--port", "0")
    url = process.stdout.readline().decode().strip()
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        route = opened(client)
        save(client, route, 1, "Garder.")
        client.put(f"{route}/units/4/draft", json={"targets": [{"text": "Enreg"}], "revision": 0})
    process.kill()
    process.communicate()

    assert b'"Garder."' in other.get(f"{route}/download").content
    assert other.get(f"{route}/units/4").json()["unit"]["draft"][0]["text"] == "Enreg"
    assert other.delete(route).status_code == 204
    assert cause(other.get(route), 404)
    assert not list((tmp_path / "fr.files").iterdir())


def test_refusals_name_the_file_and_leave_nothing(serve, tmp_path, monkeypatch):
    client = serve()

    def refused(name, text):
        return cause(client.post("api/files", json=content(name, text)))

    assert refused("fr.po", 'msgid "a"\nmsgstr "b').startswith("fr.po, line 2")
    assert "bare name" in refused("../fr.po", CATALOG)
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 10)
    assert "up to 50 MiB" in refused("fr.po", CATALOG)
    assert not list(tmp_path.glob("fr.files/*"))
