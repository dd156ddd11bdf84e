import http.server
import socket
import threading

import huggingface_hub
import pytest
import torch
import transformers
from quality.tiny import make_encoder
from safetensors.torch import load_file, save_file

from diglot import InputError, ModelError
from diglot.core.neural import encoders
from diglot.core.neural.encoders import assemble_encoder, load_config, load_encoder, load_tokenizer

ROWS = [[2, 6, 7, 8, 9, 3], [2, 10, 3]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(make_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("bert", {}),
        ("xlm-roberta", {}),
        ("distilbert", {"hidden_dim": 32}),
        ("t5", {"num_layers": 2, "num_decoder_layers": 1, "d_ff": 32, "d_kv": 4}),
    ],
)
def test_states_are_those_of_transformers_for_each_row_alone(tmp_path, kind, changes):
    folder = make_encoder(tmp_path, kind=kind, **changes)
    plain = transformers.AutoModel.from_pretrained(folder)
    plain = plain.get_encoder() if kind == "t5" else plain
    states, mask = load_encoder(str(folder))(ROWS)
    assert mask.sum(1).tolist() == [6, 3]
    for number, row in enumerate(ROWS):
        expected = plain(torch.tensor([row]), output_hidden_states=True).hidden_states
        torch.testing.assert_close(
            [s[number, : len(row)] for s in states], [s[0] for s in expected]
        )


def test_dropout_and_the_weights_of_a_plain_bert_are_those_of_transformers(folder):
    own = load_encoder(folder)
    theirs = assemble_encoder(load_config(folder), own.tokenizer, own.network.state_dict(), "same")
    assert type(own.network) is not type(theirs.network)
    assert list(own.state_dict()) == list(theirs.state_dict())
    states = []
    for encoder in (own, theirs):
        torch.manual_seed(0)
        states.append(encoder.train()(ROWS)[0])
    torch.testing.assert_close(*states)


def test_a_bert_with_other_names_or_another_activation_still_loads_right(folder, tmp_path):
    expected = load_encoder(folder)(ROWS)[0]
    path = make_encoder(tmp_path / "prefixed") / "model.safetensors"
    weights = {f"bert.{name}": values.clone() for name, values in load_file(path).items()}
    path.unlink()
    save_file(weights, path)
    torch.testing.assert_close(load_encoder(str(path.parent))(ROWS)[0], expected)
    other = load_encoder(str(make_encoder(tmp_path / "relu", hidden_act="relu")))(ROWS)[0]
    assert not torch.allclose(other[-1], expected[-1], atol=1e-3)


def test_the_upper_layers_can_be_dropped(folder):
    encoder = load_encoder(folder)
    whole, _ = encoder(ROWS)
    encoder.keep_layers(1)
    torch.testing.assert_close(encoder(ROWS)[0], whole[:2])
    with pytest.raises(InputError, match="layers 1 to 1"):
        encoder.keep_layers(2)


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_fewer_bits_stay_close_and_ignore_the_batch(folder, precision):
    encoder = load_encoder(folder)
    exact, fingerprint = encoder(ROWS[:1])[0][-1], encoder.fingerprint()
    encoder.set_precision(precision)
    alone = encoder(ROWS[:1])[0][-1]
    assert 0 < (alone - exact).abs().max() < 0.05
    torch.testing.assert_close(encoder([ROWS[0], [2, 4, 4, 4, 5, 3]])[0][-1][:1], alone)
    assert encoder.fingerprint() == fingerprint


def test_tokens_have_offsets_and_truncation_is_told(folder):
    short, full, long = load_encoder(folder).tokenize(["uno  dos", "uno " * 30, "uno " * 31])
    assert short.encoding.offsets[1:-1] == [(0, 3), (5, 8)]
    assert [s.truncated for s in (short, full, long)] == [False, False, True]
    assert len(long.encoding.ids) == 32


def test_batches_hold_every_sentence_once_among_its_like(folder):
    lengths = [5, 30, 5, 29, 5, 12]
    assert list(load_encoder(folder).batches(lengths, 2)) == [[1, 3], [5], [0, 2], [4]]


def test_missing_weights_are_never_made_up(folder, tmp_path):
    weights = load_encoder(folder).network.state_dict()
    del weights["encoder.layer.1.output.dense.weight"]
    with pytest.raises(ModelError, match=r"weights lack encoder\.layer\.1"):
        assemble_encoder(load_config(folder), load_tokenizer(folder), weights, "mine")
    config = make_encoder(tmp_path) / "config.json"
    config.write_text(
        config.read_text().replace('"num_hidden_layers": 2', '"num_hidden_layers": 3')
    )
    with pytest.raises(ModelError, match=r"weights lack encoder\.layer\.2"):
        load_encoder(str(tmp_path))


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_incomplete_folder_is_refused(tmp_path, file):
    (make_encoder(tmp_path) / file).write_text("{broken")
    with pytest.raises(ModelError, match="cannot be loaded"):
        load_encoder(str(tmp_path))
    (tmp_path / file).unlink()
    with pytest.raises(ModelError, match=file):
        load_encoder(str(tmp_path))


def test_a_failed_download_gives_its_real_cause(tmp_path, monkeypatch):
    class Refuser(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    with http.server.HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        constants, template = huggingface_hub.constants, "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + template)
        with pytest.raises(ModelError, match=r"downloading it failed.*403 Forbidden.*127\.0\.0\.1"):
            load_encoder("team/encoder")
        server.shutdown()


def test_a_cached_encoder_needs_no_network_and_has_its_pinned_revision(tmp_path, monkeypatch):
    name = "sentence-transformers/LaBSE"
    home = tmp_path / f"models--{name.replace('/', '--')}"
    (snapshot := home / "snapshots" / encoders._revision(name)).mkdir(parents=True)
    words = load_tokenizer(str(make_encoder(snapshot))).get_vocab()
    (snapshot / "vocab.txt").write_text("\n".join(sorted(words, key=words.get)))
    for file in snapshot.glob("tokenizer*.json"):
        file.unlink()
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text("f" * 40)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    lookups = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *host, **_: lookups.append(host) or [])
    assert words.items() <= load_encoder(name).tokenizer.get_vocab().items()
    assert not lookups


def test_a_gpu_is_chosen_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)
    assert [str(encoders.choose_device(n)) for n in (None, "cpu", "cuda:1")] == [
        "cuda",
        "cpu",
        "cuda:1",
    ]
    with pytest.raises(InputError, match="choose from cpu, cuda, cuda:0, cuda:1"):
        encoders.choose_device("cuda:2")
