"""Stand-ins for cloudflared and ngrok, as executables on the PATH. They listen on loopback only."""

import json
import os
import socket
import socketserver
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Tunnels:
    """Its folder is the whole PATH, so that no real tunnel program can ever be found."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        monkeypatch.setenv("PATH", str(folder))

    def install(self, name, behaviour="works"):
        script = self.folder / name
        script.write_text(
            f"#!{sys.executable}\nfrom tests.support.tunnels import act\n"
            f"act({name!r}, {behaviour!r}, {str(self.folder)!r})\n"
        )
        script.chmod(0o755)

    def runs(self):
        """The process id and arguments of each run so far."""
        record = self.folder / "runs"
        return [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []

    def alive(self):
        return [run["pid"] for run in self.runs() if _exists(run["pid"])]

    def end(self):
        (self.folder / "end").touch()

    def disconnect(self):
        (self.folder / "disconnected").touch()


def _exists(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def act(name, behaviour, folder):
    folder = Path(folder)
    with (folder / "runs").open("a") as runs:
        print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:]}), file=runs)
    if behaviour == "fails":
        sys.exit(_FAILURES[name])
    if behaviour == "works":
        server = _ngrok() if name == "ngrok" else _cloudflared(folder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    while not (folder / "end").exists():
        time.sleep(0.02)
    (folder / "end").unlink()


_FAILURES = {
    "cloudflared": 'failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": EOF',
    "ngrok": json.dumps(
        {
            "lvl": "eror",
            "msg": "session closing",
            "err": f"authentication failed: Your authtoken: {'a' * 27}_{'b' * 21}\r\nERR_NGROK_107",
        }
    )
    + "\nERROR:  ",
}


def _ngrok():
    port = int(sys.argv[2].rpartition(":")[2])

    def pour(source, sink):
        with suppress(OSError):
            while piece := source.recv(65536):
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as receiver:
                threading.Thread(target=pour, args=(self.request, receiver), daemon=True).start()
                pour(receiver, self.request)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    server.daemon_threads = True
    print(json.dumps({"lvl": "info", "msg": "open config file", "err": "<nil>"}))
    url = f"http://127.0.0.1:{server.server_address[1]}"
    print(json.dumps({"lvl": "info", "msg": "started tunnel", "url": url}), flush=True)
    return server


def _cloudflared(folder):
    class Metrics(BaseHTTPRequestHandler):
        def do_GET(self):
            ready = self.path != "/ready" or not (folder / "disconnected").exists()
            self.send_response(200 if ready else 503)
            self.end_headers()
            self.wfile.write(b'{"hostname": "made-up.invalid"}' if self.path == "/quicktunnel" else b"{}")

    return HTTPServer(
        ("127.0.0.1", int(sys.argv[sys.argv.index("--metrics") + 1].rpartition(":")[2])), Metrics
    )
