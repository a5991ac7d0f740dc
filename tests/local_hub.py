"""A hub on a local port, and an empty cache for it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

CONTENT = save({"model.other": np.ones(3, np.float32)})


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, statuses = 404, self.server.statuses
        if "/resolve/" in self.path:
            self.server.asked.append((self.command, name := self.path.split("/")[2]))
            status = statuses.get(name) or statuses.get(self.command, 200)
        self.send_response(status)
        for header in {"ETag": '"abc"', "X-Repo-Commit": "1" * 40, "Content-Length": len(CONTENT)}.items():
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT)

    def log_message(self, *_):
        pass


def point_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("HF_ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Its `statuses` are by method or by repository, without the publisher."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.statuses, server.asked = {}, []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    point_at(server.server_port, monkeypatch)
    for name in ("HF_TOKEN", "HF_HUB_OFFLINE", "HF_HUB_CACHE", "THEO_WEIGHTS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("THEO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    yield server
    server.shutdown()
    server.server_close()
