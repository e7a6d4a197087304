import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.mark.parametrize("first", ["pass", "import huggingface_hub.constants"])
def test_the_hub_is_asked_for_the_model_and_told_nothing_more(first, tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["user-agent"]))
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {key: value for key, value in os.environ.items() if "HF_" not in key}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "NO_PROXY": "*"}
        environment["HF_HOME"] = str(tmp_path)
        code = f"{first}; import neuraltag; neuraltag.load('owner/name')"
        subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        hub.shutdown()
    assert requests
    assert all("owner/name" in path and "torch" not in agent for path, agent in requests)
