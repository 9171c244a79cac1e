"""Reads and keeps the value of a secret, wherever it is stored."""

import os
import threading
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from pathlib import Path

from hookscope.model.source import Key, Secret, Storage
from hookscope.secrets import system_keyring
from hookscope.secrets.folder_mark import FolderMark


class Vault:
    """Reads and stores secret values in the keyring or in memory, and reads them from the environment."""

    def __init__(self, data_folder: Path) -> None:
        self._data_folder = data_folder
        self.unmarked_owners: dict[str, str] = {}
        """The mark of the folder that made each entry whose name has none."""
        self.on_borrowed: Callable[[], None] = lambda: None
        """Called when another folder's entry has been read for the first time."""
        self.memory: dict[str, str] = {}
        """Secrets that last only as long as this process, by entry."""
        self.on_held: Callable[[], None] = lambda: None
        """Called when `memory` has grown, so that the receiver's process can be told."""
        # An entry is written once and never changed, so a value that was read stays right.
        self._reads: dict[str, Future[str | None]] = {}
        self._starting = threading.Lock()
        self._gone: set[str] = set()
        self._seen: set[str] = set()

    @property
    def mark(self) -> FolderMark:
        return FolderMark.of(self._data_folder)

    def owns(self, entry: str) -> bool:
        """Returns whether this data folder made a keyring entry, and not one that it was copied from."""
        return self.mark.starts(self.unmarked_owners.get(entry, entry))

    def keys(self, secrets: Iterable[Secret], timeout: float = system_keyring.TIMEOUT) -> list[Key]:
        """Reads the secrets' values. A read that outlasts `timeout` goes on, and serves a later call."""
        secrets = list(secrets)
        wait([self._start_read(each.entry) for each in secrets if each.storage is Storage.KEYRING], timeout)
        return [Key(secret, self._value(secret)) for secret in secrets]

    def keep(self, value: str, storage: Storage) -> str:
        """Stores a value and returns its entry's name. Each is new: Windows keeps overwritten values."""
        entry = f"{self.mark}-{uuid.uuid4().hex}"
        if storage is Storage.KEYRING:
            system_keyring.write(entry, value)
        else:
            self.memory[entry] = value
            self.on_held()
        return entry

    def forget(self, storage: Storage, entry: str) -> None:
        """Deletes a value, unless its keyring entry is another data folder's."""
        if storage is Storage.KEYRING and self.owns(entry):
            system_keyring.delete(entry)
        self._reads.pop(entry, None)
        self.memory.pop(entry, None)

    def has_lost(self, secret: Secret) -> bool:
        """Returns whether the secret ended with an earlier run's memory, or its entry was found gone."""
        if secret.storage is Storage.KEYRING:
            return secret.entry in self._gone
        return secret.storage is Storage.MEMORY and secret.entry not in self.memory

    def is_locked(self, secret: Secret) -> bool:
        """Returns whether the last read found a keyring that would not answer, and not a missing entry."""
        read = self._reads.get(secret.entry) if secret.storage is Storage.KEYRING else None
        if read is None:
            return False
        return not read.done() or not isinstance(read.exception(), system_keyring.NoKeyring | None)

    def _start_read(self, entry: str) -> Future[str | None]:
        with self._starting:  # A second read would take the place of the one that another thread waits for.
            read = self._reads.get(entry)
            if read is None or (read.done() and _result(read) is None):
                read = self._reads[entry] = system_keyring.start_reading(entry)
            return read

    def _value(self, secret: Secret) -> str | None:
        if secret.storage is Storage.ENVIRONMENT:
            return os.environ.get(secret.entry, "").strip() or None
        if secret.storage is Storage.MEMORY:
            return self.memory.get(secret.entry)
        if secret.storage is Storage.LOG:
            return secret.entry
        return self._keyring_value(secret.entry)

    def _keyring_value(self, entry: str) -> str | None:
        read = self._reads.get(entry)
        if read is None or not read.done() or read.exception():
            return None
        if (value := read.result()) is None:
            self._gone.add(entry)
        elif entry not in self._seen:
            self._gone.discard(entry)
            self._seen.add(entry)
            if not self.owns(entry):
                self.on_borrowed()
        return value


def _result(read: Future[str | None] | None) -> str | None:
    return read.result() if read and read.done() and not read.exception() else None
