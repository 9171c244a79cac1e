"""Mocks for cloudflared and ngrok, as executables on the PATH. They listen on loopback only."""

import json
import os
import select
import socket
import socketserver
import ssl
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from tests.support.certificates import self_signed
from tests.support.processes import is_alive


class Tunnels:
    """Its folder is the whole PATH, so that no real tunnel program can ever be found."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        folder.mkdir()
        monkeypatch.setenv("PATH", str(folder))

    def install(self, name, behaviour="works"):
        if name == "cloudflared" and behaviour in ("works", "no udp"):
            self._certify()
        code = f"from tests.support.tunnels import act\nact({name!r}, {behaviour!r}, {str(self.folder)!r})\n"
        script = self.folder / name
        if sys.platform == "win32":  # As with a package manager's shim, the program is a grandchild.
            script.with_suffix(".mock").write_text(code)
            script.with_suffix(".cmd").write_text(f'@"{sys.executable}" "{script}.mock" %*\n')
        else:
            script.write_text(f"#!{sys.executable}\n{code}")
            script.chmod(0o755)

    def runs(self):
        """The process id and arguments of each run so far."""
        record = self.folder / "runs"
        return [json.loads(line) for line in record.read_text().splitlines()] if record.exists() else []

    def alive(self):
        return [run["pid"] for run in self.runs() if is_alive(run["pid"])]

    def end(self):
        (self.folder / "end").touch()

    def disconnect(self):
        (self.folder / "disconnected").touch()

    def _certify(self):
        """cloudflared's URL is always https."""
        (self.folder / "server.pem").write_bytes(self_signed("127.0.0.1"))


def act(name, behaviour, folder):
    folder = Path(folder)
    with (folder / "runs").open("a") as runs:
        settings = [each for each in os.environ if each.startswith("TUNNEL_")]
        print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:], "settings": settings}), file=runs)
    if behaviour == "no udp" and "http2" in sys.argv:
        behaviour = "works"
    elif behaviour == "no udp":
        print('ERR Failed to dial a quic connection error="timeout: no recent network activity"', flush=True)
    if behaviour == "fails":
        sys.exit(_FAILURES[name])
    if behaviour == "works":
        (_ngrok if name == "ngrok" else _cloudflared)(folder)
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


def _port_after(argument):
    return int(sys.argv[sys.argv.index(argument) + 1].rpartition(":")[2])


def _serve(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()


def _relay(port, tls=None):
    """Returns the address that leads to the port."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as receiver:
                far_end = {self.request: receiver, receiver: self.request}
                while piece := (ready := select.select(list(far_end), [], [])[0][0]).recv(65536):
                    far_end[ready].sendall(piece)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    server.daemon_threads = True
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    _serve(server)
    return f"127.0.0.1:{server.server_address[1]}"


def _ngrok(_folder):
    print(json.dumps({"lvl": "info", "msg": "open config file", "err": "<nil>"}))
    url = f"http://{_relay(_port_after('http'))}"
    print(json.dumps({"lvl": "info", "msg": "started tunnel", "url": url}), flush=True)


def _cloudflared(folder):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(folder / "server.pem")
    quick_tunnel = json.dumps({"hostname": _relay(_port_after("--url"), tls)}).encode()

    class Metrics(BaseHTTPRequestHandler):
        def do_GET(self):
            ready = self.path != "/ready" or not (folder / "disconnected").exists()
            self.send_response(200 if ready else 503)
            self.end_headers()
            self.wfile.write(quick_tunnel if self.path == "/quicktunnel" else b"{}")

    _serve(HTTPServer(("127.0.0.1", _port_after("--metrics")), Metrics))
