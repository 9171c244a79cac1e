"""Runs the handlers that `hookscope snippet` writes, each the way that its first lines say."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from hookscope.usecases.snippets.handlers import write_handler
from tests.support.handler import free_port
from tests.support.runtimes import HANDLERS, RUNTIMES, lacking
from tests.support.traffic import SECRET

COMMANDS = {
    "express": (["node"], RUNTIMES["express"].installed, "Node.js and a run of `packaging/dev.py test`"),
    "fastapi": ([sys.executable], lambda: find_spec("fastapi"), "FastAPI"),
    "php": (["php"], lambda: shutil.which("php"), "PHP (Debian's php-cli)"),
    # The options only make it start sooner.
    "java": (
        ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"],
        lambda: shutil.which("javac"),
        "a JDK (Debian's default-jdk-headless)",
    ),
}


def start(folder, profile, framework, edit=str, **variables):
    """Writes a handler into a folder and starts it. Its output goes to the file `output` there."""
    command, installed, needs = COMMANDS[framework]
    if not installed():
        lacking(f"The {framework} handler needs {needs}.")
    snippet = write_handler(profile, framework)
    (folder / snippet.file_name).write_text(edit(snippet.text))
    environment = {**os.environ, "NODE_PATH": str(HANDLERS / "express" / "node_modules"), **variables}
    with (folder / "output").open("wb") as output:
        return subprocess.Popen(
            [*command, snippet.file_name], cwd=folder, env=environment, stdout=output, stderr=output
        )


@contextmanager
def running(folder, profile, framework, edit=str, **variables):
    """Yields the URL of a handler that holds `SECRET`, and shows its state."""
    port = free_port()
    variables = {"PORT": str(port), "WEBHOOK_SECRET": SECRET, "WEBHOOK_SHOW_STATE": "1", **variables}
    with start(folder, profile, framework, edit, **variables) as process:
        try:
            while not _listens(port):
                assert process.poll() is None, (folder / "output").read_text()
                time.sleep(0.03)
            yield f"http://127.0.0.1:{port}/webhooks"
        finally:
            process.kill()


def applied(folder):
    """The types of the events that the handler in a folder has applied."""
    lines = (folder / "output").read_text().splitlines()
    return [line.partition("Applied ")[2].strip('"') for line in lines if "Applied " in line]


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
