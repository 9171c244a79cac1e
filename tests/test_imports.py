"""Imports are most of the time that a start takes, so the quick starts must keep clear of the heavy ones."""

import subprocess
import sys

import pytest

HEAVY = {
    "aiohttp",
    "asyncio",
    "cryptography",
    "filelock",
    "httpx",
    "jinja2",
    "keyring",
    "sqlite_utils",
    "ssl",
    "pyjson5",
    "hookscope.formats.registry",
    "hookscope.receiver.service",
}
FIRST_SCREEN = "hookscope.cli.window, hookscope.gui.application"
SHORT_COMMANDS = "hookscope.__main__, hookscope.cli.log, hookscope.cli.timeline, hookscope.cli.wait"


@pytest.mark.parametrize(
    ("modules", "also_unwanted"),
    [
        (FIRST_SCREEN, {"email", "hookscope.usecases.diagnosis.causes", "hookscope.gui.sources"}),
        (SHORT_COMMANDS, {"PySide6", "email", "hookscope.usecases.diagnosis.causes"}),
        ("hookscope.cli.show", {"PySide6"}),
    ],
    ids=["first screen", "short commands", "show"],
)
def test_a_quick_start_imports_nothing_heavy(modules, also_unwanted):
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())

    assert loaded & (HEAVY | also_unwanted) == set()
