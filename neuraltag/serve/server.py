"""From an open port to a clean exit."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn

from neuraltag.errors import ConfigError
from neuraltag.serve.app import create_app
from neuraltag.tagger import Tagger

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {reason}. Give another --port or --host."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def run(load: Callable[[], Tagger], listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests that were accepted."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the model to load
    with ThreadPoolExecutor(1) as thread:  # its OpenMP workers end with it: see `Lanes`
        tagger = thread.submit(load).result()
    config = uvicorn.Config(create_app(tagger), log_level="warning", access_log=False)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn passes it on when it is done
    host, port = listener.getsockname()[:2]
    logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    uvicorn.Server(config).run([listener])
