import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from neuraltag import DataError
from neuraltag.serve import batching, lanes
from neuraltag.tagger import Tagger


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def waiting(client):
    return client.get("/health").json()["waiting"]


@pytest.fixture
def gate(gated):
    return gated[1]


@pytest.fixture
def send(gated):
    """Gives a request's future answer once it is queued, and the model is held at the gate."""
    client, gate = gated

    def send(*texts, **options):
        before = waiting(client)
        answer = pool.submit(client.post, "/tag", json={"texts": texts} | options)
        wait_until(lambda: waiting(client) > before and gate.sizes)
        return answer

    with ThreadPoolExecutor(16) as pool:
        yield send
        gate.open()


def results(answer):
    return answer.result(120).json()["results"]


def test_waiting_requests_share_a_batch_and_each_gets_its_own_answer(send, gate, tagger):
    texts = [f"Ann left Oslo {'and ' * n}" for n in (1, 5, 2, 4, 3, 0)]
    answers = [send(text, probabilities=n == 2) for n, text in enumerate(texts)]
    gate.open()
    for n, (text, answer) in enumerate(zip(texts, answers, strict=True)):
        assert results(answer) == [tagger(text, probabilities=n == 2).to_dict()]
    assert gate.sizes == [1, 5]


def test_a_turn_waits_for_the_clients_that_were_just_answered(gated, send, monkeypatch):
    client, gate = gated
    monkeypatch.setattr(batching, "PATIENCE", 1e9)
    monkeypatch.setattr(batching, "MAX_PAUSE", 120)
    first, second = send("Ann left"), send("Bob came")
    gate.open()
    assert results(first)
    client.post("/tag", json={"texts": ["Ann came back"]})
    assert results(second)
    assert gate.sizes == [1, 2]


@pytest.mark.parametrize(("error", "status"), [(DataError("No."), 422), (KeyError(), 500)])
def test_a_request_that_fails_fails_no_other(send, gate, monkeypatch, error, status):
    def fussy(self, texts, **options):
        if "bad" in texts:
            raise error
        return pipe(self, texts, **options)

    pipe = Tagger.pipe
    monkeypatch.setattr(Tagger, "pipe", fussy)
    answers = [send("Ann"), send("Bob"), send("Eva", "bad", *["Oslo"] * 5000), send("Rome")]
    gate.open()
    assert [answer.result().status_code for answer in answers] == [200, 200, status, 200]
    assert results(answers[3])[0]["text"] == "Rome"


def test_a_request_with_many_texts_lets_others_pass(send, gate):
    texts = [f"Ann left Oslo {n}" for n in range(5000, 0, -1)]
    large, small = send(*texts), send("Bob came")
    gate.passes.release(2)
    assert results(small)
    assert not large.done()
    gate.open()
    assert [result["text"] for result in results(large)] == texts


def test_a_long_text_holds_up_no_shorter_one(serve, tagger):
    def slow(inputs, mask):
        assert mask.size < 20_000 or finish.wait(120)
        return tagger.emit(inputs, mask)

    long, finish = "Ann left Oslo " * 7000, threading.Event()
    client = serve(replace(tagger, emit=slow))
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(client.post, "/tag", json={"texts": [long]})
        wait_until(lambda: waiting(client))
        for text in (long[:20], long[:20_000]):
            assert client.post("/tag", json={"texts": [text]}).is_success
        assert not answer.done()
        finish.set()
        assert results(answer) == [tagger(long).to_dict()]


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_CHARACTERS", 10)])
def test_a_full_queue_gets_503_until_there_is_room(gated, send, monkeypatch, limit, value):
    client, gate = gated
    monkeypatch.setattr(lanes, limit, value)
    accepted = [send("Ann"), send("Bob")]
    refused = client.post("/tag", json={"texts": ["Eva"]})
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    gate.open()
    assert all(map(results, accepted))
    assert client.post("/tag", json={"texts": ["Eva"]}).is_success


def test_a_request_whose_client_has_left_is_dropped(gated, send):
    client, gate = gated
    first = send("Ann")
    with pytest.raises(httpx.ReadTimeout):
        client.post("/tag", json={"texts": ["Bob"] * 9}, timeout=httpx.Timeout(120, read=0.3))
    wait_until(lambda: waiting(client) == 1)
    gate.open()
    assert results(first)
    assert client.post("/tag", json={"texts": ["Eva"]}).is_success
    assert gate.sizes == [1, 1]


def test_a_model_that_cannot_tag_raw_text_is_refused_at_the_start(serve, tagger):
    def needs_columns(inputs, mask):
        raise DataError("There is no column 'pos'.")

    with pytest.raises(DataError, match="column"):
        serve(replace(tagger, emit=needs_columns))
