"""Requests that make a vendor issue a secret, recorded first so that an interrupted one leaves a trace."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.store.locks import file_lock, is_held


class SecretRequest(Struct, frozen=True):
    """The rotation of the subscription `subscription_id`, or the creation of one for `url`."""

    source: str
    started_at: int
    subscription_id: str | None = None
    url: str | None = None


@contextmanager
def under_way(log: Log, request: SecretRequest) -> Iterator[str]:
    """Record a request, and yield its token. After the block it counts as interrupted until `finish`."""
    token = uuid.uuid4().hex
    with log.explained():
        lock = file_lock(_lock_path(log, token)).acquire()
    try:
        with lock:
            with log.writing() as db:
                db.table("secret_requests").insert({"token": token, **asdict(request)})
            yield token
    finally:
        _remove_lock(log, token)


def finish(log: Log, token: str) -> None:
    with suppress(LogError):  # A full disk must not hide the outcome of the request.
        _delete(log, "token = ?", [token])


def resolve(log: Log, source: str, subscription_id: str | None, url: str | None) -> None:
    """Forget the requests that concern one subscription."""
    _delete(log, "source = ? AND (subscription_id = ? OR url = ?)", [source, subscription_id, url])


def resolve_all(log: Log, source: str) -> None:
    _delete(log, "source = ?", [source])


def interrupted(log: Log) -> list[SecretRequest]:
    """Return the earliest unfinished request for each subscription, of those that no process waits for."""
    found: dict[tuple[str, str | None, str | None], SecretRequest] = {}
    for record in log.records("SELECT * FROM secret_requests ORDER BY started_at"):
        token, request = record.pop("token"), SecretRequest(**record)
        with log.explained():
            running = (lock := _lock_path(log, token)).exists() and is_held(lock)
        if not running and log.value("SELECT 1 FROM secret_requests WHERE token = ?", [token]):
            _remove_lock(log, token)
            found.setdefault((request.source, request.subscription_id, request.url), request)
    return list(found.values())


def _delete(log: Log, where: str, parameters: list[str | None]) -> None:
    with log.writing() as db:
        db.execute(f"DELETE FROM secret_requests WHERE {where}", parameters)


def _lock_path(log: Log, token: str) -> Path:
    return log.path.with_suffix(f".request-{token}.lock")


def _remove_lock(log: Log, token: str) -> None:
    with suppress(OSError):
        _lock_path(log, token).unlink()
