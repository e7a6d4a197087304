import json
import socket
from dataclasses import replace

import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from neuraltag.chain.posterior import Posterior
from neuraltag.serve import schema
from neuraltag.serve.app import create_app

TEXTS = ["  😀 Ann left\r\nNew York.", "", "we met Bob Lee in Rome", " ", "\0 \u2028"]


def connect(client, headers):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 120)
    connection.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\n%b\r\n\r\n" % headers)
    return connection


@pytest.mark.parametrize("texts", [TEXTS, []])
@pytest.mark.parametrize("options", [{}, {"probabilities": True}])
def test_results_are_those_of_the_tagger(client, tagger, texts, options):
    answer = client.post("/tag", json={"texts": texts} | options)
    assert answer.json() == {"results": [tagger(text, **options).to_dict() for text in texts]}
    schema.Answer.model_validate_json(answer.content)


def test_a_byte_order_mark_and_curls_content_type_do_no_harm(client):
    body = json.dumps({"texts": ["Ann left"]}).encode("utf-8-sig")
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert client.post("/tag", content=body, headers=form).json()["results"][0]["entities"]


def test_a_malformed_body_gets_422_and_its_cause(client):
    for body, cause in {
        b"": "Invalid JSON",
        b'["Ann"]': "should be an object",
        b"{}": "texts: Field required",
        b'{"texts": "Ann"}': "texts: Input should be a valid array",
        b'{"texts": ["Ann", 3]}': "texts.1: Input should be a valid string",
        b'{"texts": [], "n_best": 2}': "n_best: Extra",
        b'{"texts": ["\xff"]}': "Invalid JSON",
        b'{"texts": ["\\ud800"]}': "Invalid JSON",
        b'{"texts": ' + b"[" * 100_000: "recursion limit",
        b'{"texts": [' + b"9" * 100_000 + b"]}": "Invalid JSON",
    }.items():
        answer = client.post("/tag", content=body)
        assert answer.status_code == 422
        assert cause in answer.json()["detail"]


def test_an_oversized_request_gets_413(client):
    for texts in (["a" * schema.MAX_BYTES], [""] * (schema.MAX_TEXTS + 1)):
        answer = client.post("/tag", json={"texts": texts})
        assert answer.status_code == 413
        assert "4 MiB and 100,000 texts" in answer.json()["detail"]


def test_an_oversized_body_is_refused_before_it_ends(client):
    size = schema.MAX_BYTES + 1
    with connect(client, b"Content-Length: %d" % size) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    with connect(client, b"Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n%b\r\n" % (size, b" " * size))
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_client_that_reads_only_after_sending_sees_the_413(client):
    size = 5 * schema.MAX_BYTES
    with connect(client, b"Connection: close\r\nContent-Length: %d" % size) as connection:
        connection.sendall(b" " * size)
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_stalled_upload_gets_408(client, monkeypatch):
    monkeypatch.setattr(schema, "UPLOAD_SECONDS", 0.01)
    with connect(client, b"Content-Length: 10") as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


def test_health_describes_the_model(client):
    model = {"model": "hmm", "has_spans": True, "labels": ["LOC", "PER"]}
    assert client.get("/health").json() == {"status": "ok", "waiting": 0} | model


def test_the_description_has_the_routes_and_their_real_shapes(client):
    description = client.get("/openapi.json").json()
    assert description["paths"].keys() == {"/tag", "/health"}
    operation, schemas = description["paths"]["/tag"]["post"], description["components"]["schemas"]
    assert operation["responses"].keys() == {"200", "408", "413", "422", "500", "503"}
    assert "Problem" in str(operation["responses"]["422"])
    body = operation["requestBody"]["content"]["application/json"]["schema"]
    assert body["required"] == ["texts"]
    [result] = client.post("/tag", json={"texts": ["Ann left"]}).json()["results"]
    assert schemas["Result"]["required"] == list(result)
    assert schemas["Entity"]["required"] == list(result["entities"][0])


def test_warming_up_weighs_entities_even_if_the_model_finds_none(tagger, monkeypatch):
    def only_outside(inputs, mask):
        emissions = np.zeros_like(tagger.emit(inputs, mask))
        emissions[..., tagger.tagset.ids["O"]] = 1000
        return emissions

    weighed, weigh = [], Posterior.span_probabilities
    monkeypatch.setattr(Posterior, "span_probabilities", lambda *a: weighed.append(a) or weigh(*a))
    create_app(replace(tagger, emit=only_outside))
    assert weighed


def test_telemetry_stays_off_whatever_the_environment_asks(tagger, monkeypatch):
    from fastapi.telemetry import _asgi, _runtime

    asked = set()

    def start(app):
        with TestClient(app) as client:
            client.post("/tag", json={"texts": ["Ann left"]})
            client.post("/tag", json={})

    def spy(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: asked.add(name) or real(*given))

    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    monkeypatch.setattr(_runtime, "_export_endpoint", lambda _: asked.add("exporter"))
    spy(_asgi.trace, "get_tracer_provider")
    spy(_asgi.metrics, "get_meter_provider")
    spy(_asgi, "get_logger_provider")
    start(create_app(tagger))
    assert not asked
    start(FastAPI())  # as it comes, it looks for all four
    assert len(asked) == 4
