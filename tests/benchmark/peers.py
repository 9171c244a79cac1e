"""Starting the programs that Hookscope is measured beside."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.handler import free_port
from tests.support.traffic import SECRET, eventually

MITMPROXY = "mitmproxy==12.3.2"
_ADDON = "from mitmproxy import http\ndef request(flow):\n    flow.response = http.Response.make(204)\n"


def require_debian_programs():
    packages = {"wrk": "wrk", "webhook": "webhook", "node": "nodejs"}
    if missing := [package for program, package in packages.items() if not shutil.which(program)]:
        install = ["apt-get", "install", "-y", *missing]
        if os.geteuid() != 0 or not shutil.which("apt-get"):
            sys.exit(f"The benchmark needs: sudo {' '.join(install)}")
        for command in (["apt-get", "update"], install):
            subprocess.run(command, stdout=sys.stderr, check=True)


def _mitmdump():
    program = Path(".peers/bin/mitmdump")
    if found := shutil.which("mitmdump") or shutil.which(program):
        return found
    for python in (sys.executable, "python3.14", "python3.13", "python3.12"):
        new_enough = [python, "-c", "import sys; assert sys.version_info >= (3, 12)"]
        if shutil.which(python) and subprocess.run(new_enough, capture_output=True).returncode == 0:
            subprocess.run([python, "-m", "venv", ".peers"], check=True)
            subprocess.run([".peers/bin/pip", "install", "--quiet", MITMPROXY], check=True)
            return program
    sys.exit("The benchmark needs mitmdump on PATH, or Python 3.12 or later to install it with.")


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _serving(command, port):
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            eventually(lambda: _listens(port), 60)
            yield port
        finally:
            process.kill()


def mitmproxy(folder):
    """Reverse mode, an addon that answers 204, and flows saved to a file. Nothing goes upstream."""
    (folder / "addon.py").write_text(_ADDON)
    port = free_port()
    options = ["--mode", f"reverse:http://127.0.0.1:{free_port()}", "--listen-host", "127.0.0.1", "-p", port]
    settings = ["--set", "connection_strategy=lazy", "--set", f"confdir={folder}"]
    return _serving(
        [_mitmdump(), "-q", *options, *settings, "-s", folder / "addon.py", "-w", folder / "flows"], port
    )


def mitmproxy_before(folder, upstream_port):
    """Reverse mode in front of a real handler, with flows saved to a file."""
    port = free_port()
    options = [
        "--mode",
        f"reverse:http://127.0.0.1:{upstream_port}",
        "--listen-host",
        "127.0.0.1",
        "-p",
        port,
    ]
    return _serving([_mitmdump(), "-q", *options, "--set", f"confdir={folder}", "-w", folder / "flows"], port)


def bare_relay(folder, upstream_port):
    port, program = free_port(), Path(__file__).with_name("bare_relay.py")
    return _serving([sys.executable, program, folder / "bare.sqlite3", port, upstream_port], port)


def node_handler():
    """It answers 204 at once, and notes when each request came."""
    port = free_port()
    return _serving(["node", Path(__file__).with_name("handler.js"), port], port)


def webhook(folder):
    """It checks an HMAC, runs no command, and stores nothing."""
    check = {
        "type": "payload-hmac-sha256",
        "secret": SECRET,
        "parameter": {"source": "header", "name": "X-Signature"},
    }
    hook = {"id": "notta", "trigger-rule": {"match": check}, "trigger-rule-mismatch-http-response-code": 401}
    (folder / "hooks.json").write_text(json.dumps([hook]))
    port = free_port()
    return _serving(
        ["webhook", "-hooks", folder / "hooks.json", "-ip", "127.0.0.1", "-port", port, "-urlprefix", ""],
        port,
    )


def hookscope(data):
    port = free_port()
    return _serving([sys.executable, "-m", "hookscope", "--data-dir", data, "listen", "--port", port], port)
