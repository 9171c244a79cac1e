"""Finds requests in any text, by starting from each signature header and reading outwards."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from hookscope.formats.capture import BadFile, Capture, captured, checked_bytes
from hookscope.formats.text.arrival_time import arrival_time
from hookscope.formats.text.bodies import BodyFinder, FoundBody
from hookscope.formats.text.cleanup import CleanedText, cleaned_versions
from hookscope.formats.text.flaws import is_valid_json
from hookscope.formats.text.headers import DIGEST, FoundHeader
from hookscope.formats.text.known_headers import KnownHeaders, likely_vendor
from hookscope.formats.text.lookalikes import lookalikes
from hookscope.formats.text.pasted_lines import PastedLines
from hookscope.formats.text.request_line import method_and_url
from hookscope.formats.text.restore import likeliest
from hookscope.formats.text.signatures import FoundSignature, SignatureFinder
from hookscope.formats.text.tables import as_records
from hookscope.formats.text.typography import straightened
from hookscope.model.message import declared_length
from hookscope.model.progress import Progress
from hookscope.model.restoration import Paste, Reading, Restoration
from hookscope.model.wire import wire_text
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.parse_header import parse_signature

MAX_TEXT = 64 << 20
KEPT_WHOLE = 64 << 10

_BODY_REACH = 256 << 10
_CONTEXT = 3000
_WALL = 200
_MAX_BODIES = 8
# These pages and panes lay out the JSON that they show.
_VIEWER = re.compile(r"(?im)^[ \t#*]*+(?:request (?:url\b|payload)|raw content|format json|payload[ \t*]*+$)")
_ENDS_IN_RESPONSE = re.compile(
    r"(?i)(?:respon(?:se|ded)|respuesta|HTTP/[0-9.]++ [0-9]{3}.*+(?:\n.++)*\n\n)(?:\W?body)?[\W0-9]*+\Z"
).search


def read(data: bytes, vendors: VendorCatalog, progress: Progress) -> list[Capture]:
    """Returns the requests in a text. Of its cleaned versions, the one that reads best gives the headers."""
    if len(data) > MAX_TEXT:
        return []
    text, known = wire_text(data), KnownHeaders(vendors.profiles.values())
    records = as_records(text)
    found = [
        _TextReader(version, records, known, vendors).captures(progress)
        for version in cleaned_versions(records, known)
    ]
    best = max(found, key=lambda each: _soundness(each, vendors)) if found[1:] else found[0]
    for other in found:
        if other is not best and len(other) == len(best):
            best = list(map(with_readings_of, best, other))
    if len(best) == 1 and len(data) <= KEPT_WHOLE:
        return [replace(best[0], paste=Paste(data, best[0].readings, best[0].lookalikes))]
    return best


def with_readings_of(capture: Capture, other: Capture) -> Capture:
    """Returns the capture with the other's readings as further ones to try."""
    readings = tuple(dict.fromkeys(capture.readings + other.readings))
    return replace(capture, paste=replace(capture.paste or Paste(b""), readings=readings))


def _soundness(captures: list[Capture], vendors: VendorCatalog) -> tuple[int, int, int]:
    """Counts the signatures that are well formed, the digests' characters, and the bodies that are JSON."""
    formed = size = 0
    for each in captures:
        profile = likely_vendor(vendors, each.request)
        if profile and (signature := parse_signature(profile.signature, each.request)):
            formed, size = formed + 1, size + len(signature.digests[0])
    return formed, size, sum(is_valid_json(each.request.body) for each in captures)


class _TextReader:
    """Reads the requests in one version of a text."""

    def __init__(
        self, version: CleanedText, pasted: str, known: KnownHeaders, vendors: VendorCatalog
    ) -> None:
        self._version, self._pasted, self._vendors = version, PastedLines(pasted), vendors
        self._straight = straightened(version.text)
        self._finder = SignatureFinder(self._straight, known)
        self._from_a_viewer = bool(_VIEWER.search(self._straight, 0, KEPT_WHOLE))

    def captures(self, progress: Progress) -> list[Capture]:
        signatures, captures = self._finder.signatures(), []
        if not signatures:
            return []
        ends = [0, *(each.header.end for each in signatures)]
        starts = [*(each.header.start for each in signatures), len(self._straight)]
        before, taken = self._bodies_between(0, starts[0]), None
        previous: list[FoundHeader] = []
        candidates: list[list[FoundBody]] = []
        for place, signature in enumerate(signatures):
            progress(starts[place], starts[-1])
            after = self._bodies_between(ends[place + 1], starts[place + 1])
            header, nearby, before = signature.header, before + after, after
            if previous and header.start < previous[-1].end:  # One request may carry several signatures.
                continue
            # No header lies beyond a labelled body, and skipping those halves the time that a log takes.
            walls = [
                each for each in nearby if each.labelled and each.whole and each.end - each.start > _WALL
            ]
            start = max([ends[place], *(each.end for each in walls if each.end <= header.start)])
            end = min(
                [
                    self._next_request(signatures, place),
                    *(each.start for each in walls if each.start >= header.end),
                ]
            )
            found = self._finder.headers_of(
                signature, (start, end), (ends[place], self._next_request(signatures, place))
            )
            ahead = self._bodies_past(signatures, place, found[-1].end)
            bodies = self._ranked(nearby + ahead, found, taken)
            repeated = any(each.value == header.value for each in previous)
            if repeated and (not bodies or bodies[0] is taken or not self._is_like(bodies[0], taken)):
                continue  # A text may show the same headers twice, as API Gateway's events do.
            with suppress(BadFile):
                captures.append(self._capture(header, found, bodies, ends[place], starts[place + 1]))
                previous, taken = found, bodies[0] if bodies else None
                candidates.append(bodies)
        claimed = {bodies[0].readings[0].body for bodies in candidates if bodies}
        return [self._with_lookalikes(*each, claimed) for each in zip(captures, candidates, strict=True)]

    def _with_lookalikes(self, capture: Capture, bodies: list[FoundBody], claimed: set[bytes]) -> Capture:
        """Notes the versions of a request's body, leaving out responses and what other requests claimed."""
        others = [
            each
            for each in bodies[1:]
            if each.whole
            and each.readings[0].body not in claimed
            and not _ENDS_IN_RESPONSE(self._straight, max(0, each.start - _WALL), each.start)
        ]
        in_order = sorted(bodies[:1] + others, key=lambda each: each.start)
        found = lookalikes([tuple(each.readings) for each in in_order])
        if not (found and capture.paste):
            return capture
        return replace(capture, paste=replace(capture.paste, lookalikes=found))

    def _next_request(self, signatures: list[FoundSignature], place: int) -> int:
        """Returns where this signature header next occurs, which is beyond its own request's headers."""
        later = (each.header for each in signatures[place + 1 : place + 5])
        name = signatures[place].header.name
        return next((each.start for each in later if each.name == name), len(self._straight))

    def _bodies_past(self, signatures: list[FoundSignature], place: int, headers_end: int) -> list[FoundBody]:
        """Returns the bodies beyond the request's other signature headers, and beyond repeats of this one."""
        own, last = signatures[place].header, place
        for later in signatures[place + 1 : place + 5]:
            if later.header.start >= headers_end and later.header.value != own.value:
                break
            last += 1
        ends = [each.header.start for each in signatures[place + 2 : last + 2]] + [len(self._straight)]
        passed = zip(signatures[place + 1 : last + 1], ends, strict=False)
        return [body for each, end in passed for body in self._bodies_between(each.header.end, end)]

    def _bodies_between(self, start: int, end: int) -> list[FoundBody]:
        """Returns the bodies that start near either end of a stretch between signatures."""
        found = []
        for first in {start, max(start, end - _BODY_REACH) if end - start > 2 * _BODY_REACH else start}:
            finder = BodyFinder(
                self._version.text, self._straight, first, end, from_a_viewer=self._from_a_viewer
            )
            found += finder.find(0, _BODY_REACH * (1 if end - start > 2 * _BODY_REACH else 2))
        return found

    def _ranked(
        self, bodies: list[FoundBody], found: list[FoundHeader], taken: FoundBody | None
    ) -> list[FoundBody]:
        """Returns the likeliest bodies of the request with these headers, best first."""
        first, last = found[0].start, found[-1].end

        def rank(body: FoundBody) -> tuple[object, ...]:
            gap = (last, body.start) if body.start >= first else (body.end, first)
            return (
                body == taken,
                not body.whole,
                not body.labelled,
                self._straight.find("\n", *gap) >= 0,
                body.start < first,
                gap[1] - gap[0],
            )

        apart = [
            body
            for body in bodies
            if body.end <= first or not any(body.start < each.end and each.start < body.end for each in found)
        ]
        return sorted(apart, key=rank)[:_MAX_BODIES]

    def _is_like(self, body: FoundBody, other: FoundBody | None) -> bool:
        return other is not None and body.start != other.start and body.readings == other.readings

    def _capture(
        self, header: FoundHeader, found: list[FoundHeader], bodies: list[FoundBody], start: int, end: int
    ) -> Capture:
        text = self._straight
        spans = [(each.start, each.end) for each in found] + [(each.start, each.end) for each in bodies[:1]]
        first, last = min(spans)[0], max(span[1] for span in spans)
        restored = self._restored(header, found, several_lines=text.count("\n", first, last) > 0)
        pairs = [(checked_bytes(each.name), checked_bytes(_on_one_line(each))) for each in found]
        length = declared_length(tuple(pairs))
        readings = [
            replace(each, restored=tuple(dict.fromkeys(restored + each.restored)))
            for body in bodies
            for reading in body.readings
            for each in _with_compact_form(reading, length)
        ] or [Reading(b"", restored)]
        shown = likeliest(readings[0])
        envelope = self._envelope(first, last, start, end, bodies[:1])
        method, url = method_and_url(envelope)
        capture = captured(method.encode(), checked_bytes(url), pairs, [shown.body], exact=False)
        lead, lines = self._pasted.around(
            header, text.count("\n", first, header.start), text.count("\n", header.end, last), last - first
        )
        time = arrival_time(
            capture.request,
            envelope,
            lead,
            [each.body for each in readings],
            self._vendors,
        )
        paste = Paste(checked_bytes(lines), tuple(readings))
        return replace(capture, received_at=time, restored=shown.restored, paste=paste, copied=True)

    def _restored(
        self, header: FoundHeader, found: list[FoundHeader], *, several_lines: bool
    ) -> tuple[Restoration, ...]:
        restored = [
            each for each in self._version.restored if several_lines or each is not Restoration.LINE_PREFIXES
        ]
        if any("\n" in each.value for each in found):
            restored.append(Restoration.WRAPPING)
        if self._version.text[header.start : header.start + len(header.name)].lower() != header.name.lower():
            restored.append(Restoration.HEADER_NAMES)
        return tuple(restored)

    def _envelope(self, first: int, last: int, start: int, end: int, body: list[FoundBody]) -> str:
        """Returns the text around a request, without its body or the lines of the requests beside it."""
        text = self._straight
        if start and (line := text.find("\n", start, first)) >= 0:
            start = line
        if end < len(text) and (line := text.find("\n", last, end)) >= 0:
            end = line
        start, end = max(min(start, first), first - _CONTEXT), min(max(end, last), last + _CONTEXT)
        return text[start : body[0].start] + "\n" + text[body[0].end : end] if body else text[start:end]


def _on_one_line(header: FoundHeader) -> str:
    return re.sub(r"\s*\n\s*", "" if DIGEST.search(header.value) else " ", header.value).replace("\\/", "/")


def _with_compact_form(reading: Reading, length: int | None) -> Iterator[Reading]:
    """Yields JSON without its layout first, if Content-Length shows that it arrived without."""
    if length is not None and length < len(reading.body) and is_valid_json(reading.body):
        with suppress(ValueError):
            if len(compact := msgspec.json.format(reading.body, indent=-1)) == length:
                yield reading.after(Restoration.REFORMATTED, compact)
    yield reading
