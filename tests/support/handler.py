"""A real HTTP server that records what reaches it, and answers as a test tells it to."""

import os
import secrets
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Received(NamedTuple):
    method: str
    target: str
    headers: list[tuple[str, str]]
    body: bytes

    def header(self, name):
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)


class Handler(ThreadingHTTPServer):
    """Set `answer` to a function from a `Received` to a status, or to a status, a body and headers."""

    def __init__(self, port=0, tls=None):
        self.connections = set()
        super().__init__(("127.0.0.1", port), _Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.received = []
        self.answer = lambda request: 204
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def server_close(self):
        """Drops the open connections too, as a process that ends does."""
        super().server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def free_port():
    """A port that stays free: the system hands out none this low, and each test process has its own."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    while True:
        port = 12_000 + worker % 40 * 500 + secrets.randbelow(500)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


@contextmanager
def serving_handler(port=0, tls=None, answer=None):
    with Handler(port, tls) as server:
        server.answer = answer or server.answer
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, self.requestline.split(" ")[1], self.headers.items(), body)
        self.server.received.append(request)
        answer = self.server.answer(request)
        status, reply, headers = (answer, b"", {}) if isinstance(answer, int) else answer
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply)

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(OSError):  # The sender gave up, or was killed.
            super().handle()
        self.server.connections.discard(self.connection)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_details):
        pass
