"""A keyring in a folder, which every process of a test shares, and which a test can lock or take away."""

import os
import time
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked, NoKeyringError

from hookscope.store.shared_files import remove_file


class KeyringControl:
    def __init__(self, folder):
        self.folder = folder

    def values(self):
        return sorted(path.read_bytes().decode() for path in self.folder.glob("*.entry"))

    def lock(self):
        """Calls block, as they do while an unlock prompt goes unanswered."""
        (self.folder / "state").write_text("locked")

    def refuse(self):
        (self.folder / "state").write_text("refusing")

    def remove(self):
        (self.folder / "state").write_text("missing")

    def unlock(self):
        (self.folder / "state").write_text("open")


class FolderKeyring(KeyringBackend):
    priority = 1

    def _path(self, entry):
        folder = Path(os.environ["HOOKSCOPE_TEST_KEYRING"])
        while (state := (folder / "state").exists() and (folder / "state").read_text()) in ("locked", ""):
            time.sleep(0.02)
        if state == "missing":
            raise NoKeyringError
        if state == "refusing":
            raise KeyringLocked
        return folder / f"{entry}.entry"

    def get_password(self, service, username):
        path = self._path(username)
        return path.read_bytes().decode() if path.exists() else None

    def set_password(self, service, username, password):
        self._path(username).write_bytes(password.encode())

    def delete_password(self, service, username):
        path = self._path(username)
        assert path.exists(), "A real keyring refuses to delete what it does not hold."
        remove_file(path)  # The test may be reading it.
