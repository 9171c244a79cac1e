"""Gathers all that Hookscope writes, prints, shows or passes to a child, and looks for secrets in it."""

import base64
import os
import shutil
import subprocess
from contextlib import suppress

import psutil
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from tests.support.platforms import WINDOWS

_TELLING = 16
"""A secret's last characters give it away, with its prefix or without."""
_PIECE = 4096
_OVERLAP = 2 * _TELLING
"""The length of the longest spelling, so that each lies whole in some piece."""
_MAX_COLUMNS = 12
_CAT = shutil.which("cat")
_PROPERTIES = ("text", "plainText", "toolTip", "windowTitle", "accessibleName")


class Watch:
    """Call `look` after each step, since a log's WAL or a label may hold something only for a while."""

    def __init__(self, window, folders, keyring, capfd, caplog):
        self._folders, self._keyring, self._capfd, self._caplog = folders, keyring, capfd, caplog
        self._window = window
        self.secrets, self.seen = set(), set()

    def plant(self, name, prefix=""):
        self.secrets.add(secret := f"{prefix}planted-{name}-7f3a9c")
        return secret

    def note(self, place, content):
        """Keeps it in pieces, so that what has not changed since the last look is searched only once."""
        data = content if isinstance(content, bytes) else content.encode(errors="replace")
        self.seen.update((place, data[at : at + _PIECE + _OVERLAP]) for at in range(0, len(data), _PIECE))

    def look(self):
        self.secrets.update(value for value in self._keyring.values() if len(value) >= _TELLING)
        self.note("output", "".join(self._capfd.readouterr()) + self._caplog.text)
        self.note("arguments", b" ".join(_arguments_of_children()))
        self.note("window", "\n".join(_texts_in(self._window)))
        for path in (path for folder in self._folders for path in folder.rglob("*") if path.is_file()):
            with suppress(FileNotFoundError):
                self.note(path.name, _read_elsewhere(path) if "sqlite3" in path.name else _read(path))

    def leaks(self):
        """The places that held a secret."""
        self.look()
        signs = [sign for secret in self.secrets for sign in _spellings(secret[-_TELLING:])]
        return {place for place, content in self.seen if any(sign in content for sign in signs)}


def with_bodies_decoded(export):
    bodies = [part.split(b'"')[0] for part in export.split(b'"body_base64": "')[1:]]
    return export + b"".join(map(base64.b64decode, bodies))


def _spellings(text):
    plain = text.encode()
    in_base64 = [base64.b64encode(plain[start : start + 12]) for start in range(3)]
    return [plain, plain.hex().encode(), text.encode("utf-16-le"), *in_base64]


def _read_elsewhere(path):
    """Closing a file drops every POSIX lock that this process has on it, SQLite's too."""
    return _read(path) if WINDOWS else subprocess.run([_CAT, path], capture_output=True).stdout


def _read(path):
    """Windows lets nobody read the bytes that a lock covers. Those files hold no data."""
    return b"" if path.name.endswith(("lock", "-shm")) and WINDOWS else path.read_bytes()


def _arguments_of_children():
    for child in psutil.Process(os.getpid()).children():
        with suppress(psutil.Error):
            yield " ".join(child.cmdline()).encode()


def _texts_in(window):
    yield window.statusBar().currentMessage()
    for widget in window.findChildren(QWidget):
        if not (isinstance(widget, QLineEdit) and widget.echoMode() is QLineEdit.EchoMode.Password):
            yield from (str(widget.property(name) or "") for name in _PROPERTIES)
        if isinstance(widget, QAbstractItemView) and (model := widget.model()):
            for row in range(model.rowCount(QModelIndex())):
                yield from (str(model.index(row, column).data()) for column in range(_MAX_COLUMNS))
