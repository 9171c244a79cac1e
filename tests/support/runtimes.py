"""Runs the handlers in tests/handlers, each on its real runtime. To add a runtime, add it to `RUNTIMES`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.traffic import SECRET

HANDLERS = Path(__file__).parents[1] / "handlers"
OLD_SECRET = "nt_whsec_the-one-before"


class Runtime(NamedTuple):
    command: list[str]
    """Run in the handlers' folder. It prints a port, and ends when its input closes."""
    installed: Callable[[], object]
    needs: str


def _on_node(name, package):
    return Runtime(
        ["node", "server.js"],
        lambda: shutil.which("node") and (HANDLERS / name / "node_modules" / package).exists(),
        "Node.js and npm",
    )


RUNTIMES = {
    "express": _on_node("express", "express"),
    "node_sdks": _on_node("node_sdks", "@slack/bolt"),
    "flask": Runtime([sys.executable, "server.py"], lambda: find_spec("flask"), "Flask"),
    "python_sdks": Runtime([sys.executable, "server.py"], lambda: find_spec("stripe"), "Stripe's SDK"),
}


def lacking(reason):
    """Skips the test for want of a runtime, or fails it in CI."""
    (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(reason)


@contextmanager
def serving(name):
    """Yields the base URL of a runtime's handlers. Without the runtime the test skips, or fails in CI."""
    runtime = RUNTIMES[name]
    if not runtime.installed():
        lacking(f"The {name} handlers need {runtime.needs}, and a run of `packaging/dev.py test`.")
    environment = {**os.environ, "SECRET": SECRET, "OLD_SECRET": OLD_SECRET}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(runtime.command, cwd=HANDLERS / name, env=environment, **pipes) as process:
        yield f"http://127.0.0.1:{int(process.stdout.readline())}"


@pytest.fixture(scope="module")
def express():
    with serving("express") as url:
        yield url


@pytest.fixture(scope="module")
def flask():
    with serving("flask") as url:
        yield url
