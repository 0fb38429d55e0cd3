import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Server(ThreadingHTTPServer):
    """A real HTTP server on loopback, which answers from `replies` and notes what it is asked."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests = {}, []

    def serve(self, path, body="", status=200, **headers):
        self.replies[path] = (
            status,
            body.encode(),
            {name.replace("_", "-"): value for name, value in headers.items()},
        )
        return self.url + path

    def gist(self, path, **files):
        entries = {
            name.replace("__", "."): file if isinstance(file, dict) else {"content": file}
            for name, file in files.items()
        }
        self.serve(f"/gists/{path}", json.dumps({"files": entries}))
        return f"https://gist.github.com/ann/{path}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        status, body, headers = self.server.replies.get(self.path, (404, b"", {}))
        self.send_response(status)
        for name, value in ({"content-length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def running():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def github(monkeypatch, no_outside_world):
    for server in running():
        monkeypatch.setenv("ASMVIEW_GITHUB_API", server.url)
        yield server


@pytest.fixture
def elsewhere():
    yield from running()
