"""Finds when a request arrived: in its envelope, at the start of its log line, or in its Date header."""

import re
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.formats.capture import BadFile, Capture, moment
from hookscope.formats.text.known_headers import likely_vendor
from hookscope.model.request import Request
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.timing import on_time

_HALF_HOUR_MS = 1_800_000
_ZONE_OFFSETS = range(-28 * _HALF_HOUR_MS, 28 * _HALF_HOUR_MS + 1, _HALF_HOUR_MS)
_TIME = (
    r"(?P<date>2[0-9]{3}[-/][0-9]{2}[-/][0-9]{2})[T ](?P<clock>[0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]{1,9})?)"
    r" ?(?P<zone>Z|UTC|GMT|[+-][0-9]{2}:?[0-9]{2})?"
    r"|(?P<day>[0-9]{2})[/-](?P<month>[A-Z][a-z]{2})[/-](?P<year>2[0-9]{3})[: ]"
    r"(?P<rest>[0-9:]{8}(?: [+-][0-9]{4}| UTC)?)"
)
_IN_AN_ENVELOPE = re.compile(
    r"(?<![\w-])(?i:(?:request_?)?time(?:_?epoch|stamp|_local|_iso8601)?|ts|(?:received|created)_?at)"
    rf"""["'\]]?\s*+(?:=>|[:=])\s*+["']?(?:{_TIME}|(?P<epoch>[12][0-9]{{9}}(?:[0-9]{{3}})?)\b)"""
)
_OF_THE_REQUEST = re.compile(r"(?i)request|time_?epoch").match
_STARTS_A_LINE = re.compile(rf"""(?m)^[^\n"'{{]{{0,40}}?(?<![:=] )(?:{_TIME})""")


class ArrivalTime(NamedTuple):
    """A time that a text states."""

    epoch_ms: int
    has_zone: bool


def arrival_time(
    request: Request, envelope: str, log_lines: str, bodies: Sequence[bytes], vendors: VendorCatalog
) -> int | None:
    """Returns the time of arrival in Unix milliseconds, or None if the text leaves it open.

    `envelope` is the text around the body, and `log_lines` are the lines that lead up to the signature.
    """
    lines = list(_STARTS_A_LINE.finditer(log_lines))[-1:]
    matches = [
        *(each for each in _IN_AN_ENVELOPE.finditer(envelope) if not _is_the_events(each, bodies)),
        *lines,
    ]
    times = [time for time in (*map(_parsed, matches[:5]), _date_header(request)) if time]
    if not times:
        return None
    time = max(times, key=lambda each: each.has_zone)
    return time.epoch_ms if time.has_zone or not _depends_on_the_zone(time, request, vendors) else None


def dated_by_header(capture: Capture) -> Capture:
    """Returns the capture with the time in its Date header, if it has one, as its time of arrival."""
    time = _date_header(capture.request)
    return replace(capture, received_at=time.epoch_ms) if time else capture


def _date_header(request: Request) -> ArrivalTime | None:
    return _from_mail_format((request.header(b"date") or b"").decode("latin-1"))


def _is_the_events(found: re.Match[str], bodies: Sequence[bytes]) -> bool:
    """Returns whether a time also stands in a possible body, where it says when the event happened."""
    written = (found["clock"] or found["rest"] or found["epoch"]).encode()
    return not _OF_THE_REQUEST(found[0]) and any(written in body for body in bodies)


def _depends_on_the_zone(time: ArrivalTime, request: Request, vendors: VendorCatalog) -> bool:
    """Returns whether the signature is late if the time is in UTC, but on time in some other zone."""
    profile = likely_vendor(vendors, request)
    if not (profile and (signature := parse_signature(profile.signature, request))):
        return False
    scheme = profile.signature
    return not on_time(scheme, signature, time.epoch_ms) and any(
        on_time(scheme, signature, time.epoch_ms + offset) for offset in _ZONE_OFFSETS
    )


def _parsed(found: re.Match[str]) -> ArrivalTime | None:
    if epoch := found.groupdict().get("epoch"):
        return ArrivalTime(int(epoch.ljust(13, "0")), True)
    if found["month"]:
        return _from_mail_format(" ".join(found.group("day", "month", "year", "rest")))
    zone = "Z" if found["zone"] in ("UTC", "GMT") else found["zone"] or ""
    with suppress(BadFile):
        return ArrivalTime(moment(f"{found['date'].replace('/', '-')}T{found['clock']}{zone}"), bool(zone))
    return None


def _from_mail_format(text: str) -> ArrivalTime | None:
    if text:
        with suppress(ValueError, OverflowError, BadFile):
            parsed = parsedate_to_datetime(text)
            return ArrivalTime(moment(parsed.isoformat()), parsed.tzinfo is not None)
    return None
