"""The tmserver protocol, asked as Weblate and Virtaal ask."""

from urllib.parse import quote

import pytest
from web.samples import TOKEN

from diglot.corpus.pairs import Languages
from diglot.web.safety import Access

FRENCH = {"default_languages": Languages("en", "fr-FR")}


def unit(client, text, languages="en/fr", **options):
    return client.get(f"tmserver/{languages}/unit/{quote(text, safe='')}", **options)


def test_languages_and_candidates(serve):
    client = serve(**FRENCH)
    listed = {"sourceLanguages": ["en"], "targetLanguages": ["fr_fr", "fr"]}
    assert client.get("tmserver/languages/").json() == listed
    best, *others = unit(client, "Save the file now.").json()
    target = "Enregistrer le fichier maintenant."
    assert best == {"source": "Save the file now.", "target": target, "quality": 100}
    assert {50 <= one["quality"] < 100 for one in others} == {True}
    assert unit(client, "Save the file now.", "en/de").json() == []


@pytest.mark.parametrize("source", ["a/b/../c", "50% of?#", "two\nlines", "%2F"])
def test_any_text_arrives_whole(serve, source):
    client = serve(**FRENCH)
    client.post("api/confirm", json={"source": source, "target": "x"})
    assert unit(client, source).json()[0] == {"source": source, "target": "x", "quality": 100}


def test_weblates_masks_come_back_in_the_target(serve):
    client = serve(**FRENCH)
    client.post("api/confirm", json={"source": "Send {a} to {b}", "target": "À {b}, envoyer {a}"})
    best = unit(client, "Send [X5X] to [X12X]").json()[0]
    assert (best["target"], best["quality"]) == ("À [X12X], envoyer [X5X]", 100)


def test_its_token_opens_nothing_else(serve):
    lookup = "only-for-looking-up"
    client = serve(access=Access(TOKEN, tmserver_token=lookup), **FRENCH)
    assert unit(client, "Open").status_code == 401
    assert unit(client, "Open", auth=("diglot", "wrong")).status_code == 401
    assert unit(client, "Open", auth=("diglot", lookup)).status_code == 200
    assert client.get("api/info", auth=("diglot", TOKEN)).status_code == 401
    assert client.get("api/info", headers={"Authorization": f"Bearer {lookup}"}).status_code == 401
