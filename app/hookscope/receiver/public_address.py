"""Records the receiver's current public URL in the data folder, for its other processes to read.

Whoever watches the URL holds a lock meanwhile, so a record that a crash left behind counts for nothing.
"""

import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from hookscope.model.public_url import PublicUrlPhase, PublicUrlState
from hookscope.store.locks import file_lock, is_held
from hookscope.store.shared_files import remove_file, replace_file

_FILE, _LOCK = "public-url.json", "public-url.lock"
_LOCK_TIMEOUT = 1


def current_public_url(folder: Path) -> PublicUrlState | None:
    """Returns the public URL that the window or `listen` is watching now, if there is one."""
    with suppress(OSError, msgspec.DecodeError):
        state = msgspec.json.decode((folder / _FILE).read_bytes(), type=PublicUrlState)
        if is_held(folder / _LOCK):
            return state
    return None


class PublicUrlRecord:
    """Keeps the record up to date until it is closed. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / _FILE, file_lock(folder / _LOCK)
        self._changing, self._closed = threading.Lock(), False

    def update(self, state: PublicUrlState) -> None:
        """Records a URL that is live. If another process has recorded one first, that one stays."""
        with self._changing, suppress(OSError):
            if self._closed or state.url is None or state.phase is PublicUrlPhase.DEAD:
                return
            if not self._lock.is_locked:
                self._lock.acquire(_LOCK_TIMEOUT)
            draft = self._path.with_suffix(".new")
            draft.touch(0o600)
            draft.write_bytes(msgspec.json.encode(state))
            replace_file(draft, self._path)

    def close(self) -> None:
        with self._changing:
            self._closed = True
            if self._lock.is_locked:
                with suppress(OSError):
                    remove_file(self._path)
                self._lock.release()
