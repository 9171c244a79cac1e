"""Brings the log up to date with the spool: after a crash, and for a reader beside a stream."""

import sqlite3
import time
from contextlib import closing

import msgspec

from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.store import deliveries, secret_spans
from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.store.spool import Parcel, Spool, Spooled, spool_path

_WAIT_SECONDS, _POLL_SECONDS = 2, 0.005


def not_yet_logged(log: Log, parcels: list[Parcel]) -> list[Parcel]:
    """Return those of a spool's parcels that the log lacks."""
    [(spool, number)] = log.rows("SELECT spool, number FROM last_parcel")
    return [each for each in parcels if each.spool != spool or each.number > number]


def note_logged(connection: sqlite3.Connection, parcel: Parcel) -> None:
    """Note, in the transaction that adds them, that the log has the parcels up to this one."""
    connection.execute("UPDATE last_parcel SET spool = ?, number = ?", [parcel.spool, parcel.number])


def catch_up(log: Log) -> None:
    """Return once the log holds every delivery that has been answered so far, or raise `LogError`."""
    path, started_at, deadline = spool_path(log.path.parent), now_ms(), time.monotonic() + _WAIT_SECONDS
    while path.exists() and not _recover(log):
        # The log takes deliveries in order, so one that came later vouches for those before it.
        if (log.value("SELECT received_at FROM deliveries ORDER BY id DESC LIMIT 1") or 0) > started_at:
            return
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
    except (OSError, sqlite3.DatabaseError, msgspec.DecodeError) as error:
        problem = _("The spool {path} cannot be read: {reason}. If that lasts, move it aside.")
        raise LogError(problem.format(path=spool_path(log.path.parent), reason=error)) from error
    return True


def _add(log: Log, parcels: list[Parcel]) -> None:
    with log.writing() as db:
        for parcel in not_yet_logged(log, parcels):
            added = deliveries.append_all(db.conn, list(map(_new_row, parcel.deliveries)))
            secret_spans.note_search(db.conn, min(added), parcel.searched_for)
            note_logged(db.conn, parcel)


def _new_row(spooled: Spooled) -> deliveries.NewRow:
    status = spooled.verification.response.status
    return deliveries.new_row(spooled.source, spooled.arrival, spooled.verification, status, True, False)
