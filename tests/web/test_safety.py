import pytest
from web.samples import TOKEN, cause

from diglot import InputError
from diglot.web.safety import MAX_BODY_BYTES, access_for

PAIR = {"source": "a", "target": "b"}
JSON = {"content-type": "application/json"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "tm.example", "127.0.0.1.test"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(InputError, match="needs a token"):
        access_for(host, None)
    assert access_for(host, TOKEN).token == TOKEN


def test_the_command_checks_access_first(refusal, monkeypatch):
    monkeypatch.delenv("DIGLOT_TOKEN", raising=False)
    monkeypatch.delattr("diglot.web.server.listen")
    assert "needs a token" in refusal("serve", "model", "--host", "0.0.0.0")
    assert "needs a token" in refusal("serve", "model", "--allow-host", "tm.example")
    assert "the token must be" in refusal("serve", "model", "--token", "")
    monkeypatch.setenv("DIGLOT_TOKEN", TOKEN)
    assert "a bare name" in refusal("serve", "model", "--allow-host", "https://tm.example")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:9", "LOCALHOST", "127.0.0.1", "[::1]:8000")),
        *((host, 403) for host in ("other.test", "localhost.other.test", "a@localhost", "")),
        ("192.0.2.1", 403),
    ],
)
def test_host(client, host, status):
    for path in ("", "api/info"):
        assert client.get(path, headers={"host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_write(client, models, headers):
    for response in (
        client.get("api/review/download", headers=headers),
        client.post("api/confirm", json=PAIR, headers=headers),
        client.options("api/confirm", headers=headers),
    ):
        assert "another site" in cause(response, 403)
        assert "access-control-allow-origin" not in response.headers
    assert not (models / "fr.journal.jsonl").exists()


def test_a_token_guards_all_but_the_pages_own_files(serve):
    client = serve(access=access_for("127.0.0.1", TOKEN, ["TM.example"]))
    right = {"authorization": f"Bearer {TOKEN}"}
    description = client.get("openapi.json", headers=right).json()
    assert description["security"] == [{"token": []}]
    for path, methods in (description["paths"] | {"/openapi.json": ["get"]}).items():
        for method in methods:
            assert "token" in cause(client.request(method, path), 401)
    for wrong in (b"Bearer", b"Bearer \xe9", f"Basic {TOKEN}", f"Bearer {TOKEN}x"):
        assert client.get("api/info", headers={"authorization": wrong}).status_code == 401
    for host, status in {"tm.example": 200, "192.0.2.1:8000": 200, "other.test": 403}.items():
        assert client.get("api/info", headers=right | {"host": host}).status_code == status
    assert {client.get(path).status_code for path in ("", "docs", "static/main.js")} == {200}


def test_only_the_pages_files_are_served(client):
    for path in ("static/%2e%2e/app.py", "static/..%2fapp.py", "static/%2e%2e", "static/%00"):
        assert client.get(path).status_code == 404


def test_every_answer_has_the_policy(client):
    for path in ("", "docs", "api/info", "absent"):
        policy = client.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("route", "query", "expected"),
    [
        ("complete", {"source": "a" * 10_001}, "source: String should have at most 10000 char"),
        ("predict", {"typed": "a" * 10_001}, "typed: String should have at most 10000 char"),
        ("complete", {"source": "a", "k": 101}, "k: Input should be less than or equal to 100"),
        ("predict", {"k": 0}, "k: Input should be greater than or equal to 1"),
        ("complete", {}, "source: Field required"),
        ("audit", {"pairs": [PAIR], "path": "a.tmx"}, "path: Extra inputs are not permitted"),
        ("tags", {"pairs": [PAIR] * 1001}, "pairs: List should have at most 1000 items"),
        ("align", PAIR | {"target": "a " * 5000}, "target has 5,000 tokens, and the limit is"),
    ],
)
def test_limits_name_their_cause(client, route, query, expected):
    assert expected in cause(client.post(f"api/{route}", json=query))


@pytest.mark.parametrize(
    ("body", "status", "expected"),
    [
        (b'{"source": ', 422, "not valid JSON"),
        (b"", 422, "body: Field required"),
        (rb'{"source": "\ud800"}', 422, "unicode"),
        (rb'{"source": "a", "\ud800": 1}', 422, "unicode"),
        (b'{"source": "a", "k": NaN}', 422, "k: "),
        (b'{"source": "\xe9"}', 400, "body"),
        pytest.param(b"[" * 100_000, 400, "body", id="nested"),
    ],
)
def test_broken_bodies(client, body, status, expected):
    assert expected in cause(client.post("api/complete", content=body, headers=JSON), status)


def test_a_body_must_be_small_and_say_that_it_is_json(client):
    large = b" " * (MAX_BODY_BYTES + 1)
    for content in (large, iter([large])):  # with a length, and in chunks
        assert "1,048,576" in cause(client.post("api/align", content=content, headers=JSON), 413)
    as_form = client.post("api/confirm", content=b"{}", headers={"content-type": "text/plain"})
    assert "application/json" in cause(as_form, 415)
