"""Fits values of any length into the Windows Credential Manager, without losing one to another writer.

A credential holds at most 2,560 bytes, which is less than a certificate or a long token. And `keyring` moves
a service's previous credential aside to write the next, so two writers at once can lose one. Each part of a
value therefore has a service of its own.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from typing import Protocol

_PART_LENGTH = 2560 // 4
"""In characters. Each takes up to four bytes in UTF-16."""


class Passwords(Protocol):
    """The calls that Hookscope makes on a keyring."""

    def get_password(self, service: str, username: str) -> str | None: ...
    def set_password(self, service: str, username: str, password: str) -> None: ...
    def delete_password(self, service: str, username: str) -> None: ...


class CredentialManager:
    """Stores each value in numbered parts. It also reads and deletes what earlier versions stored whole."""

    def __init__(self, backend: Passwords) -> None:
        self._backend = backend

    def get_password(self, service: str, username: str) -> str | None:
        return "".join(self._parts(service, username)) or self._backend.get_password(service, username)

    def set_password(self, service: str, username: str, password: str) -> None:
        """Stores the value of a new entry. The first part goes last, so that no reader finds only some."""
        parts = [password[start : start + _PART_LENGTH] for start in range(0, len(password), _PART_LENGTH)]
        with ExitStack() as on_failure:
            for number in range(len(parts), 0, -1):
                target = _target(service, username, number)
                self._backend.set_password(target, username, parts[number - 1])
                on_failure.callback(self._backend.delete_password, target, username)
            on_failure.pop_all()

    def delete_password(self, service: str, username: str) -> None:
        """Deletes a value. The first part goes last, so that another try would find what is left."""
        parts = list(self._parts(service, username))
        for number in range(len(parts), 0, -1):
            self._backend.delete_password(_target(service, username, number), username)
        if not parts:
            self._backend.delete_password(service, username)

    def _parts(self, service: str, username: str) -> Iterator[str]:
        numbers = count(1)
        while part := self._backend.get_password(_target(service, username, next(numbers)), username):
            yield part


def _target(service: str, username: str, number: int) -> str:
    return f"{service}/{username}/{number}"
