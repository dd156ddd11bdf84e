import json
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import pytest
from web.samples import FAULTS, ask, cause, memory

from diglot import TranslationModel

SOURCE, TARGET = "Save the file now.", "Enregistrer le fichier maintenant."


@pytest.fixture(scope="module")
def model(models):
    return TranslationModel.load(models / "fr")


def plain(result):
    return json.loads(json.dumps(asdict(result)))


def test_completion_is_the_librarys(client, model):
    answer = ask(client, "complete", source=SOURCE, typed="Enregistrer ", k=2, continuation=True)
    assert answer["suggestions"] == list(map(plain, model.complete(SOURCE, "Enregistrer ", 2)))
    assert answer["continuation"] == plain(model.continuation(SOURCE, "Enregistrer "))
    assert answer["continuation"]["text"].startswith("le fichier")
    assert ask(client, "complete", source=SOURCE)["continuation"] is None


def test_matches_mark_their_differences(client):
    (match,) = ask(client, "matches", source="Save the file soon.", k=1)["matches"]
    assert match["pair"]["source"].startswith("Save the file")
    assert (match["similarity"], match["query_spans"]) == (
        pytest.approx(0.752, abs=1e-3),
        [[14, 18]],
    )


def test_alignment_has_spans_and_confidences(client):
    answer = ask(client, "align", source="😀 Save the file", target="😀 Enregistrer le fichier")
    assert answer["source"][3] == {"text": "file", "start": 11, "end": 15}
    assert answer["confidences"][answer["links"].index([3, 3])] > 0.9


@pytest.mark.parametrize(
    ("word", "side", "best"),
    [(" File ", "source", ["fichier"]), ("dossier", "target", ["folder"]), ("x", "source", [])],
)
def test_lexicon(client, word, side, best):
    found = ask(client, "lexicon", word=word, side=side, k=1)["translations"]
    assert [translation["word"] for translation in found] == best


def test_concordance(client):
    answer = ask(client, "concordance", phrase="folder", examples=2)
    (group,) = answer["groups"]
    assert (answer["hits"], group["translation"], len(group["examples"])) == (24, "dossier", 2)


def test_tags(client):
    pairs = [{"source": "Save the <b>file</b> now.", "target": TARGET}]
    assert ask(client, "tags", pairs=pairs)["targets"] == [
        "Enregistrer le <b>fichier</b> maintenant."
    ]


def test_audit(client):
    pairs = [{"source": s, "target": t} for s, t in [(SOURCE, TARGET), FAULTS[0]]]
    good, bad = ask(client, "audit", pairs=pairs)["findings"]
    assert (good["flagged"], bad["flagged"]) == (False, True)
    assert "numbers" in [reason["kind"] for reason in bad["reasons"]]


@pytest.mark.parametrize("text", ["", " ", "\0", "%", "<b>", "a" * 10_000, "é " * 5000, "\u202e😀"])
def test_odd_text_is_answered_or_refused(client, text):
    pair = {"source": text, "target": text}
    for route, query in {
        "complete": {"source": text, "typed": text, "continuation": True},
        "predict": {"typed": text},
        "matches": {"source": text},
        "lexicon": {"word": text},
        "concordance": {"phrase": text},
        "align": pair,
        "tags": {"pairs": [pair]},
        "audit": {"pairs": [pair]},
    }.items():
        assert client.post(f"api/{route}", json=query).status_code in (200, 422), route


def test_a_confirmation_counts_at_once_and_after_a_restart(serve):
    first = serve()
    pair = {"source": "Feed the cat", "target": "Nourrir le chat"}
    assert first.post("api/confirm", json=pair).status_code == 204
    for client in (first, serve()):
        (match,) = ask(client, "matches", source="Feed the cat", k=1)["matches"]
        assert match["confirmed"]
        assert ask(client, "complete", source="Feed the cat")["suggestions"][0]["word"] == "Nourrir"
    assert "blank" in cause(first.post("api/confirm", json=pair | {"target": " "}))


def test_clients_at_once_get_their_own_answers(client):
    def next_word(pair):
        typed = pair[1][: pair[1].index(" le ") + 4]
        return ask(client, "complete", source=pair[0], typed=typed)["suggestions"][0]["word"]

    with ThreadPoolExecutor(32) as pool:
        words = list(pool.map(next_word, memory("fr")))
    assert words == [target.split()[2] for _, target in memory("fr")]


def test_a_language_model_serves_prediction_alone(serve):
    client = serve("lm")
    for typed, expected in {"I love ": ("you", 7), "I love t": ("tea", 7), "": ("I", 0)}.items():
        (best,) = ask(client, "predict", typed=typed, k=1)["suggestions"]
        assert (best["word"], best["start"]) == expected
    assert set(client.get("openapi.json").json()["paths"]) == {"/api/predict", "/api/info"}
    assert client.get("api/info").json()["kind"] == "language"


def test_quality_is_served_only_if_asked_for(client, serve, tmp_path, monkeypatch):
    from quality.tiny import QUICK, make_encoder, rated_rows

    from diglot import QualityModel

    monkeypatch.setenv("DIGLOT_CACHE", str(tmp_path))
    settings = QUICK | {"pretrained_model": make_encoder(tmp_path / "encoder"), "max_epochs": 1}
    scorer = QualityModel.train(rated_rows(40, 1), validation=rated_rows(40, 2), **settings)
    pairs = [{"source": "uno dos", "target": "one wrong"}]
    (segment,) = ask(serve("lm", quality=scorer), "quality", pairs=pairs)["segments"]
    (expected,) = scorer.score(["uno dos"], ["one wrong"]).segments
    assert (segment["score"], segment["low"]) == pytest.approx((expected.score, expected.low))
    assert client.post("api/quality", json={"pairs": pairs}).status_code == 404


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_command_serves_until_interrupted(models, spawn, number):
    heeded = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with spawn("-q", "serve", models / "lm", "--port", 0, **heeded) as server:
        try:
            url = server.stdout.readline().decode().strip()
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(f"{url}api/info", trust_env=False, timeout=60).json()["name"] == "lm"
        finally:
            server.send_signal(number)
        assert (server.wait(60), server.stderr.read()) == (0, b"")


def test_the_command_refuses_what_it_cannot_serve(models, client, refusal, tmp_path):
    (empty := tmp_path / "empty.tsv").touch()
    for arguments, expected in [
        ((tmp_path / "absent",), "no such model"),
        ((tmp_path,), "not a diglot model"),
        ((models / "lm", "--review", empty), "needs a model that diglot train made"),
        ((models / "fr", "--review", empty), "no translated pairs"),
        ((models / "fr", "--review", "-"), "cannot come from a pipe"),
        ((models / "fr", "--review", tmp_path / "absent.tmx"), "no such file"),
        ((models / "fr", "--port", client.base_url.port), "already in use; see --host and --port"),
    ]:
        assert expected in refusal("serve", "--port", 0, *arguments)
