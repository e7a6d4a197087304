import threading
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
import uvicorn

from neuraltag.serve.app import create_app
from neuraltag.serve.server import listen


@pytest.fixture
def tagger(trained):
    return trained("hmm")[0]


@pytest.fixture
def serve():
    """Starts a real server for a tagger, in a thread, and gives a client of it."""

    def serve(tagger):
        listener = stack.enter_context(listen("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(create_app(tagger), log_config=None))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return stack.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def client(serve, tagger):
    return serve(tagger)


class Gate:
    """Notes the size of each batch, and holds it until it may pass."""

    def __init__(self, emit):
        self.emit, self.sizes, self.passes = emit, [], threading.Semaphore(1)  # for the warm-up

    def __call__(self, inputs, mask):
        self.sizes.append(len(mask))
        assert self.passes.acquire(timeout=120)
        return self.emit(inputs, mask)

    def open(self):
        self.passes.release(10_000)


@pytest.fixture
def gated(serve, tagger):
    """A client, and the gate in front of its server's model."""
    gate = Gate(tagger.emit)
    client = serve(replace(tagger, emit=gate))
    gate.sizes.clear()
    yield client, gate
    gate.open()
