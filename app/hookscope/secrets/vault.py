"""Reads and keeps the value of a secret, wherever it is stored."""

import os
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait

from hookscope.model.source import Key, Secret, Storage
from hookscope.secrets import system_keyring


class Vault:
    """Reads and stores secret values in the keyring or in memory, and reads them from the environment."""

    def __init__(self) -> None:
        self.memory: dict[str, str] = {}
        """Secrets that last only as long as this process, by entry."""
        self.on_held: Callable[[], None] = lambda: None
        """Called when `memory` has grown, so that the receiver's process can be told."""
        # An entry is written once and never changed, so a value that was read stays right.
        self._reads: dict[str, Future[str | None]] = {}

    def keys(self, secrets: Iterable[Secret], timeout: float = system_keyring.TIMEOUT) -> list[Key]:
        """Reads the secrets' values. A read that outlasts `timeout` goes on, and serves a later call."""
        secrets = list(secrets)
        wait([self._start_read(each.entry) for each in secrets if each.storage is Storage.KEYRING], timeout)
        return [Key(secret, self._value(secret)) for secret in secrets]

    def keep(self, value: str, storage: Storage) -> str:
        """Stores a value and returns its entry's name. Each is new: Windows keeps overwritten values."""
        entry = uuid.uuid4().hex
        if storage is Storage.KEYRING:
            system_keyring.write(entry, value)
        else:
            self.memory[entry] = value
            self.on_held()
        return entry

    def forget(self, storage: Storage, entry: str) -> None:
        if storage is Storage.KEYRING:
            system_keyring.delete(entry)
        self._reads.pop(entry, None)
        self.memory.pop(entry, None)

    def has_lost(self, secret: Secret) -> bool:
        """Returns whether the secret was held only in the memory of an earlier run."""
        return secret.storage is Storage.MEMORY and secret.entry not in self.memory

    def is_locked(self, secret: Secret) -> bool:
        """Returns whether the last read found a keyring that would not answer, and not a missing entry."""
        read = self._reads.get(secret.entry) if secret.storage is Storage.KEYRING else None
        if read is None:
            return False
        return not read.done() or not isinstance(read.exception(), system_keyring.NoKeyring | None)

    def _start_read(self, entry: str) -> Future[str | None]:
        read = self._reads.get(entry)
        if read is None or (read.done() and _result(read) is None):
            read = self._reads[entry] = system_keyring.start_reading(entry)
        return read

    def _value(self, secret: Secret) -> str | None:
        if secret.storage is Storage.ENVIRONMENT:
            return os.environ.get(secret.entry, "").strip() or None
        if secret.storage is Storage.MEMORY:
            return self.memory.get(secret.entry)
        return _result(self._reads.get(secret.entry))


def _result(read: Future[str | None] | None) -> str | None:
    return read.result() if read and read.done() and not read.exception() else None
