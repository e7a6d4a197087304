import shutil
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import huggingface_hub
import pytest

import neuraltag
from neuraltag import ModelError
from neuraltag.encoders.pretrained import load_pretrained
from neuraltag.hub import check_encoder


@pytest.fixture
def hub_at(monkeypatch, tmp_path):
    def point_to(port):
        url = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 0.2)

    return point_to


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("runs/nre", "There is no folder runs/nre. Did you mean runs/ner?"),
        ("runs/long", "still being trained"),
        ("runs/ner", "Did you mean runs/ner/best?"),
        ("runs/ner/best/model.json", "is a file"),
    ],
)
def test_a_wrong_folder_is_told_from_the_right_one(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs/ner/best").mkdir(parents=True), (tmp_path / "runs/long.partial").mkdir()
    (tmp_path / "runs/ner/best/model.json").touch()
    with pytest.raises(ModelError) as raised:
        neuraltag.load(name)
    assert message in str(raised.value)


def test_a_slip_beside_a_config_is_not_asked_of_the_hub(write, tmp_path):
    (tmp_path / "runs/ner").mkdir(parents=True)
    config = write("data: {corpus: sample}\nmodel: {type: bilstm, start_from: runs/nre}", "c.yaml")
    with pytest.raises(ModelError, match=r"Did you mean .*runs/ner"):
        neuraltag.train(config)


def test_a_trained_tagger_is_no_encoder(trained):
    with pytest.raises(ModelError, match="start_from"):
        check_encoder(str(trained("hmm")[1]))


def test_a_hub_that_never_answers_is_given_up_on(hub_at):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        hub_at(mute.getsockname()[1])
        with pytest.raises(ModelError, match="Check the connection"):
            neuraltag.load("someone/tagger")


def test_a_cached_encoder_is_read_with_no_hub(hub_at, tiny_encoder, tmp_path):
    repository, commit = tmp_path / "models--someone--encoder", "a" * 40
    shutil.copytree(tiny_encoder(), repository / "snapshots" / commit)
    (repository / "refs").mkdir(), (repository / "refs/main").write_text(commit)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        hub_at(mute.getsockname()[1])
        check_encoder("someone/encoder")
        assert load_pretrained("someone/encoder")[0].config.hidden_size == 32


def test_a_name_that_the_hub_lacks_is_not_blamed_on_the_connection(hub_at):
    class NotFound(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), NotFound) as server:
        hub_at(server.server_port)
        Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(ModelError, match="gives no such model"):
            check_encoder("someone/encoder")
