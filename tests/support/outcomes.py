"""Deliveries with given outcomes at given times, written straight to a log."""

from itertools import count

from hookscope.model.request import Arrival
from hookscope.model.source import Key, Secret, Source, Storage
from hookscope.store import deliveries
from hookscope.vendors.signing.verify import verify
from tests.support.seeding import signed_request
from tests.support.traffic import SECRET, notta_body

START = 1_780_000_200_000
NEXT_SECRET = "the next secret of the source"
_KEYS = [Key(Secret(1, "notta", "", Storage.MEMORY, "", 0), SECRET)]
_NUMBERS = count()


def deliver(workspace, letters, *, source="notta", at=START, gap=1000):
    """Adds a delivery for each letter.

    v verifies, d repeats the one before, x is answered 500, r is signed with `NEXT_SECRET`, f is forged, and
    s is stale.
    """
    profile, rows, body = workspace.vendors.get("notta"), [], None
    for place, letter in enumerate(letters):
        number, moment = next(_NUMBERS), at + place * gap
        body = body if body and letter == "d" else notta_body(f"evt_{number}", document=f"doc-{number}")
        secret = {"r": NEXT_SECRET, "f": "guess"}.get(letter, SECRET)
        arrival = Arrival(
            signed_request(body, at=moment // 1000 - 9999 * (letter == "s"), secret=secret), moment
        )
        verification = verify(arrival, Source(source, "notta"), profile, _KEYS)
        status = 500 if letter == "x" else verification.response.status
        rows.append(deliveries.new_row(source, arrival, verification, status, status < 300, letter == "x"))
    with workspace.log.writing() as db:
        deliveries.append_all(db.conn, rows)
