"""A spool as a crash leaves it. It is written by hand, so that a change of its format fails a test."""

import sqlite3
from contextlib import closing

import msgspec

from tests.support.traffic import notta_body


def spool_of(workspace):
    return workspace.folders.data / "spool.sqlite3"


def parcel(number, *events, spool="5f0c"):
    def delivery(event):
        headers = [[b"Host", b"test"]]
        request = {"method": "POST", "target": b"/notta", "headers": headers, "body": notta_body(event)}
        envelope = {"event_id": event, "event_type": "dte.emitted", "document_id": event, "order_value": 5}
        verdict = {"vendor": "notta", "verdict": "verified", "response": {"status": 204}, "secret_id": 1}
        arrival = {"request": request, "received_at": 1787674294000}
        return ["notta", arrival, {**verdict, "envelope": envelope}]

    deliveries = list(map(delivery, events))
    return {"spool": spool, "number": number, "deliveries": deliveries, "searched_for": [1]}


def leave_spool(workspace, *parcels):
    with closing(sqlite3.connect(spool_of(workspace))) as db, db:
        db.execute("CREATE TABLE parcels (number INTEGER PRIMARY KEY, content BLOB NOT NULL)")
        rows = [(each["number"], msgspec.msgpack.encode(each)) for each in parcels]
        db.executemany("INSERT INTO parcels VALUES (?, ?)", rows)
