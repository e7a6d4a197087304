import json
import os
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from neuraltag import ConfigError
from neuraltag.cli import serve as command
from neuraltag.serve.server import listen


def test_it_serves_on_loopback_and_finishes_accepted_requests_on_sigterm(trained):
    arguments = [sys.executable, "-m", "neuraltag", "serve", trained("hmm")[1], "--port", "0"]
    environment = os.environ | {"OTEL_PROPAGATORS": "not-installed"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, env=environment, **pipes) as server:
        try:
            address, _, port = server.stderr.readline().rpartition(":")
            assert address == "Serving on http://127.0.0.1"
            body = json.dumps({"texts": ["Ann left Oslo."] * 2000}).encode()
            accepted, idle = (HTTPConnection("127.0.0.1", int(port), 120) for _ in range(2))
            accepted.request("POST", "/tag", body[:9], {"Content-Length": len(body)})
            idle.request("GET", "/health")
            idle.getresponse().read()
            server.send_signal(signal.SIGTERM)
            assert not idle.sock.recv(1)  # the shutdown has begun
            accepted.send(body[9:])
            assert len(json.load(accepted.getresponse())["results"]) == 2000
            assert server.communicate(timeout=120) == ("", "")
            assert server.returncode == 0
        finally:
            server.kill()


def test_a_busy_port_is_reported_before_the_model_is_opened():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ConfigError, match=rf"port {port}: .* in use\. Give another --port"):
            command.serve("no-such-model", port)


def test_a_missing_model_is_one_message(tmp_path):
    arguments = [sys.executable, "-m", "neuraltag", "serve", tmp_path / "absent", "--port", "0"]
    stopped = subprocess.run(arguments, capture_output=True, text=True)
    assert (stopped.returncode, len(stopped.stderr.splitlines())) == (2, 1)


def test_answers_are_not_held_back_by_nagles_algorithm():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
    with connection:
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_server_imports_no_torch():
    code = "import sys, neuraltag.serve.server; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
