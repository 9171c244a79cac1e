"""The SQL that flags deliveries: flags.sql, with its repeated parts filled in."""

from functools import cache
from pathlib import Path
from string import Template

from hookscope.model.delivery import Envelope
from hookscope.model.verdict import Flag, Verdict

_AS_RECEIVED = ["id", "received_at", "source", "method", "size", "status", "answered", "ruled"]
_OF_DELIVERY = [*_AS_RECEIVED, "vendor", "verdict", "secret_id", *Envelope.__struct_fields__]
_OF_REQUEST = ["cut", "timed", "lossy", "target", "headers", "body"]
COLUMNS = _OF_DELIVERY + _OF_REQUEST
"""Of `flagging`."""

_NEVER = (1 << 63) - 1
_COUNTS = "new.verdict IN ('verified', 'unverified')"
_TAKES_PART_IN_ORDER = f"{_COUNTS} AND new.document_id NOTNULL AND new.order_value NOTNULL AND NOT new.test"


def _history(verdict: Verdict, matters: str) -> str:
    """With this verdict: the event's first accepted and first refused, and the document's furthest."""
    alike = f"source = new.source AND vendor = new.vendor AND verdict = '{verdict}'"
    earlier = f"{alike} AND id < coalesce(new.id, {_NEVER})"
    first = f"""CASE WHEN {matters} THEN (
        SELECT id FROM deliveries INDEXED BY deliveries_by_event
        WHERE event_id = new.event_id AND {earlier} AND answered = {{}} ORDER BY id LIMIT 1) END"""
    leader = f"""CASE WHEN {matters} AND {_TAKES_PART_IN_ORDER} THEN (
        SELECT id FROM deliveries INDEXED BY deliveries_by_document
        WHERE document_id = new.document_id AND {earlier} AND leads = 1 ORDER BY id DESC LIMIT 1) END"""
    return f"{first.format(1)}, {first.format(0)}, {leader}"


def _new(columns: list[str]) -> str:
    return ", ".join(f"new.{column}" for column in columns)


@cache
def flag_rules() -> str:
    """A script for each connection that writes. Nothing of it is stored in the log."""
    return Template(Path(__file__).with_name("flags.sql").read_text("utf-8")).substitute(
        {name: flag.value for name, flag in Flag.__members__.items()},
        columns=", ".join(COLUMNS),
        blanks=", ".join("0" * len(COLUMNS)),
        values=_new(COLUMNS),
        delivery_columns=", ".join(_OF_DELIVERY),
        delivery_values=_new(_OF_DELIVERY),
        request_values=_new(_OF_REQUEST),
        first="coalesce(min(new.accepted, new.refused), new.accepted, new.refused)",
        counts=_COUNTS,
        takes_part_in_order=_TAKES_PART_IN_ORDER,
        verified_history=_history(Verdict.VERIFIED, _COUNTS),
        unverified_history=_history(Verdict.UNVERIFIED, "new.verdict = 'unverified'"),
    )
