"""Runs the real `open_window`. It creates the QApplication, so it needs a process of its own."""

import json
import subprocess
import sys

import psutil

from tests.support.logs import verdicts

PROGRAM = """
import json

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from hookscope.gui.application import open_window
from hookscope.usecases.workspace import Folders, Workspace
from tests.support.traffic import Client, notta_body

window = open_window(Workspace(Folders.chosen(), long_running=True), "127.0.0.1", 0)
session, model, seen = window.session, window.deliveries.model, {}


def deliver_once_listening():
    if session.url and not seen:
        seen.update(status=Client(session.port).deliver(notta_body()), receiver=session.supervisor.pid)


def close_once_listed():
    if model.ids and window.isVisible():
        seen.update(ids=list(model.ids), menu=window.file_menu.title())
        window.close()


session.receiver_changed.connect(deliver_once_listening)
model.updated.connect(close_once_listed)
QTimer.singleShot(40_000, window.close)
QApplication.exec()
print(json.dumps(seen))
"""


def test_open_window_applies_preferences_receives_and_ends_its_receiver(add_source, workspace):
    add_source()
    workspace.folders.config.mkdir(exist_ok=True)
    (workspace.folders.config / "preferences.toml").write_text('language = "es"')

    result = subprocess.run(
        [sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=60, check=False
    )

    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    seen = json.loads(result.stdout)
    assert not psutil.pid_exists(seen.pop("receiver"))
    assert seen == {"status": 204, "ids": [1], "menu": "&Archivo"}
    assert verdicts(workspace) == ["verified"]
