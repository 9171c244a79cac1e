"""Gets the spool's deliveries into the log: from its listener, or from the file that a crash left."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing

import msgspec

from hookscope.i18n import _
from hookscope.store import deliveries, secret_spans
from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.store.spool import Parcel, Spool, Spooled, drain_mark, spool_path

_WAIT_SECONDS, _POLL_SECONDS = 3, 0.005


def row_of(spooled: Spooled, *, answered: bool = True) -> deliveries.NewRow:
    status = spooled.verification.response.status
    return deliveries.new_row(spooled.source, spooled.arrival, spooled.verification, status, answered, False)


def is_logged(log: Log, parcel: Parcel) -> bool:
    sql = "SELECT 1 FROM last_parcel WHERE spool = ? AND number >= ?"
    return bool(log.value(sql, [parcel.spool, parcel.number]))


def note_logged(connection: sqlite3.Connection, parcels: Sequence[Parcel], first_id: int) -> list[int]:
    """Note, in the transaction that adds them from this id on, that the log has these parcels.

    Return the first id of each.
    """
    first_ids, searched_for = [], None
    for parcel in parcels:
        if parcel.searched_for != searched_for:
            secret_spans.note_search(connection, first_id, searched_for := parcel.searched_for)
        first_ids.append(first_id)
        first_id += len(parcel.deliveries)
    connection.execute(
        "UPDATE last_parcel SET spool = ?, number = ?", [parcels[-1].spool, parcels[-1].number]
    )
    return first_ids


def drain(log: Log) -> None:
    """Return once the log holds every delivery that has been answered, and their spool is gone.

    A stream then goes on in a new spool, by the settings as they are now. Raise `LogError` if that fails.
    """
    path = spool_path(log.path.parent)
    try:
        if path.exists() and not _recover(log):
            _wait_for_listener(log)
    except LogError as error:
        problem = _("The latest deliveries are kept in the spool, and are not in the log yet. {reason}")
        raise LogError(problem.format(reason=error)) from error
    except (OSError, sqlite3.DatabaseError, msgspec.DecodeError) as error:
        problem = _("The spool {path} cannot be read: {reason}. If that lasts, move it and its -wal aside.")
        raise LogError(problem.format(path=path, reason=error)) from error


def _wait_for_listener(log: Log) -> None:
    mark, deadline = drain_mark(log.path.parent), time.monotonic() + _WAIT_SECONDS
    mark.touch(0o600)
    while mark.exists() and not _recover(log):
        if time.monotonic() > deadline:
            raise LogError(_("The receiver cannot write to the log just now."))
        time.sleep(_POLL_SECONDS)


def _recover(log: Log) -> bool:
    """Move what a spool holds into the log. Return False if it is in use."""
    try:
        with closing(Spool(log.path.parent)) as spool:
            spool.open(new=False)
            _add(log, spool.parcels())
            spool.close(remove=True)
    except TimeoutError:
        return False
    except FileNotFoundError:
        pass  # Its listener has just removed it.
    return True


def _add(log: Log, parcels: list[Parcel]) -> None:
    with log.writing() as db:
        if missing := [each for each in parcels if not is_logged(log, each)]:
            rows = [row_of(spooled) for parcel in missing for spooled in parcel.deliveries]
            note_logged(db.conn, missing, min(deliveries.append_all(db.conn, rows)))
