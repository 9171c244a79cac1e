"""Keeps the outcomes of forwards safe until they are in the log.

A commit for each forward would compete with the receiver for the log's one write lock. So each outcome is
appended to a small file before the next delivery leaves, and many share a commit.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from hookscope.model.send_attempt import ForwardOutcome
from hookscope.store import forwards
from hookscope.store.database import Log

_PREFIX, _SUFFIX = "forwards-", ".journal"
_LENGTH_BYTES = 4
_MAX_AGE = 0.1
_MAX_BYTES = 4 << 20


class Journal:
    """One destination's outcomes that the log does not hold yet."""

    def __init__(self, log: Log, destination_id: int) -> None:
        self.outcomes: dict[int, ForwardOutcome] = {}
        """By delivery."""
        self._log, self._destination_id = log, destination_id
        self._path = log.path.with_name(f"{_PREFIX}{destination_id}{_SUFFIX}")
        self._file: int | None = None
        self._flush_at = self._size = 0.0

    @property
    def seconds_left(self) -> float | None:
        """How long until it should be flushed, or None while it is empty."""
        if not self.outcomes:
            return None
        return 0 if self._size > _MAX_BYTES else max(0, self._flush_at - time.monotonic())

    def add(self, outcome: ForwardOutcome) -> None:
        if not self.outcomes:
            self._flush_at, self._size = time.monotonic() + _MAX_AGE, 0
        self.outcomes[outcome.delivery_id] = outcome
        if outcome.attempt is None:  # It would only be held back again.
            return
        entry = msgspec.msgpack.encode(outcome)
        try:
            if self._file is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
                self._file = os.open(self._path, flags, 0o600)
            self._size += os.write(self._file, len(entry).to_bytes(_LENGTH_BYTES) + entry)
        except OSError:  # Nothing more leaves until the log has it.
            self._flush_at = 0

    def flush(self) -> None:
        """Commits the outcomes to the log. If that raises, they are kept."""
        if self.outcomes:
            forwards.settle(self._log, self._destination_id, self.outcomes.values())
            self.outcomes.clear()
            self.close()
            with suppress(OSError):
                self._path.unlink()

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None


def recover_journals(log: Log) -> None:
    """Commits the outcomes that a crash left in journals. Only the log's one receiver may call it."""
    with log.explained():
        for path in log.path.parent.glob(f"{_PREFIX}*{_SUFFIX}"):
            for outcome in (outcomes := _read(path))[:1]:
                assert outcome.attempt and outcome.attempt.destination_id
                forwards.settle(log, outcome.attempt.destination_id, outcomes)
            path.unlink()


def _read(path: Path) -> list[ForwardOutcome]:
    rest, outcomes = memoryview(path.read_bytes()), []
    with suppress(msgspec.DecodeError):  # The last entry may have been cut off.
        while rest:
            end = _LENGTH_BYTES + int.from_bytes(rest[:_LENGTH_BYTES])
            outcomes.append(msgspec.msgpack.decode(rest[_LENGTH_BYTES:end], type=ForwardOutcome))
            rest = rest[end:]
    return outcomes
