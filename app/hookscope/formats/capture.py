"""A request read from a file, and the checks that every format's reader shares."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookscope.content.json_tokens import is_json
from hookscope.errors import HookscopeError
from hookscope.formats.names import Format
from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.model.delivery import Verification
from hookscope.model.framing import Defect
from hookscope.model.message import MAX_BODY, declared_length
from hookscope.model.provenance import Provenance
from hookscope.model.request import Request
from hookscope.model.response import is_success
from hookscope.model.restoration import Paste, Reading, Restoration
from hookscope.model.send_attempt import SendAttempt
from hookscope.model.verdict import Flag
from hookscope.model.wire import wire_bytes
from hookscope.text import format_size, instant, shortened, visible

TOKEN = rb"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
MAX_HEADERS = 1000
MAX_HEAD = 2 << 20

_MAX_KEPT_TEXT = 256 << 10
_KEPT_IF_TOO_LARGE = 64 << 10
_IS_TOKEN = re.compile(TOKEN).fullmatch
_BREAKS_A_LINE = re.compile(rb"[\0\r\n]").search
_HAS_A_LINE_END = re.compile(rb"[\r\n]").search
_IS_ODD_NAME = re.compile(rb"[^:\r\n]++").fullmatch
_URL = re.compile(rb"(https?://)(?:[^/?#]*@)?([^/?#]*)([^#]*)", re.IGNORECASE)
_HAS_CLOCK = re.compile(r"[0-9][T ][0-9]{2}:?[0-9]{2}").search


class BadFile(HookscopeError):
    """What was given cannot be imported."""

    request_number = 1
    """The request at which reading failed."""


class Annotation(NamedTuple):
    """The star and note that a user put on a delivery."""

    starred: bool = False
    note: str = ""


class CaseFileVerdict(Struct, frozen=True):
    """The verdict, flags, causes and replies that a case file records for a delivery."""

    id: int
    verification: Verification
    ruled: bool
    flags: Flag
    links: tuple[int | None, int | None, int | None]
    """`first_id`, `repeat_of` and `late_after`, in the file's own ids."""
    provenance: Provenance
    explanation: Explanation
    replies: list[SendAttempt]


class Capture(Struct, frozen=True):
    """One request read from a file, with what the file says of its arrival."""

    request: Request
    origin: str | None = None
    """The scheme and host that it was sent to."""
    received_at: int | None = None
    status: int | None = None
    answered: bool = True
    lossy: bool = False
    """The file may have changed the signed bytes."""
    cut: bool = False
    other_bodies: tuple[bytes, ...] = ()
    """Where the file can be read in several ways, the less likely ones. Only a secret can tell."""
    annotation: Annotation = Annotation()
    case_verdict: CaseFileVerdict | None = None
    copied: bool = False
    """It came as text that a person may have copied, and not in a tool's own file."""
    restored: tuple[Restoration, ...] = ()
    """What was undone to get the request from that text."""
    paste: Paste | None = None
    oddities: int = 0
    defect: Defect | None = None
    """With `oddities`, how the request departed from HTTP where Hookscope received it."""

    @property
    def readings(self) -> tuple[Reading, ...]:
        """Every way to read the body, likeliest first."""
        if self.paste and self.paste.readings:
            return self.paste.readings
        own = Reading(self.request.body, self.restored)
        return own, *(Reading(body, (_difference(own.body, body),)) for body in self.other_bodies)

    @property
    def lookalikes(self) -> tuple[tuple[Reading, ...], ...]:
        """The versions of the body, where its text holds more than one."""
        return self.paste.lookalikes if self.paste else ()


def _difference(body: bytes, other: bytes) -> Restoration:
    if body.translate(None, b"\r\n") == other.translate(None, b"\r\n"):
        return Restoration.LINE_ENDS
    return Restoration.CHARSET if body == other.decode("latin-1").encode() else Restoration.STRING_ESCAPES


class ParsedFile(Struct, frozen=True):
    """The requests read from one file, and its format."""

    format: Format
    captures: list[Capture]
    """In arrival order."""
    skipped: int = 0
    """Entries that are no HTTP requests, such as a browser's `data:` URLs."""


def captured(
    method: bytes,
    url: bytes,
    headers: Iterable[tuple[bytes, bytes]],
    bodies: Sequence[bytes],
    *,
    exact: bool,
    size: int | None = None,
    as_received: bool = False,
) -> Capture:
    """Builds a capture with the likeliest body, and works out whether its signed bytes may have changed.

    `bodies` are the ways to read the body, likeliest first. `exact` says that the format keeps bytes.

    `size` is the body's length on the wire, for a request without Content-Length.
    """
    origin, target = split_url(url)
    request = checked_request(method, target, headers, b"", as_received=as_received)
    declared = declared_length(request.headers)
    size = size if declared is None else declared
    candidates = list(dict.fromkeys(bodies))
    fitting = [body for body in candidates if len(body) == size]
    lossy = not (exact if size is None else fitting)
    if len(candidates := fitting or candidates) > 1:
        candidates.sort(key=lambda body: not is_json(body))
    if len(candidates[0]) > MAX_BODY:
        return Capture(replace(request, body=candidates[0][:_KEPT_IF_TOO_LARGE]), origin, cut=True)
    request = replace(request, body=candidates[0])
    inflated = request.compressed and not request.body.startswith((b"\x1f\x8b", b"\x78"))
    return Capture(request, origin, lossy=lossy or inflated, other_bodies=tuple(candidates[1:]))


def checked_request(
    method: bytes,
    target: bytes,
    headers: Iterable[tuple[bytes, bytes]],
    body: bytes,
    *,
    as_received: bool = False,
) -> Request:
    """Builds a request, or raises `BadFile` if HTTP could not carry it.

    Only what HTTP can carry gets into the log, so that no later export or replay can be split.
    Hookscope's own files hold requests `as_received`, with the odd names and targets that it lets through.
    """
    # HTTP/2 writes its request line as headers whose names start with a colon.
    pairs = tuple(pair for pair in headers if not pair[0].startswith(b":"))
    if len(pairs) > MAX_HEADERS or len(target) + sum(len(a) + len(b) for a, b in pairs) > MAX_HEAD:
        problem = _("A request may have {count} headers, and {size} of them with its URL. This has more.")
        raise BadFile(problem.format(count=MAX_HEADERS, size=format_size(MAX_HEAD)))
    if len(method) > 64 or not _IS_TOKEN(method):
        raise BadFile(_("“{text}” is not an HTTP method.").format(text=quoted(method)))
    breaks_a_line = _HAS_A_LINE_END if as_received else _BREAKS_A_LINE
    if not target or breaks_a_line(target):
        raise BadFile(_("The URL is empty, or holds a line break."))
    for name, value in pairs:
        if not (_IS_ODD_NAME if as_received else _IS_TOKEN)(name):
            raise BadFile(_("“{text}” is not the name of a header.").format(text=quoted(name)))
        if breaks_a_line(value):
            raise BadFile(_("The header {name} holds a line break or a NUL.").format(name=quoted(name)))
    return Request(method.decode(), target if as_received else target.replace(b" ", b"%20"), pairs, body)


def split_url(url: bytes) -> tuple[str | None, bytes]:
    """The origin, without any password, and the target exactly as it is written."""
    match = _URL.match(url)
    if match is None:
        return None, url
    scheme, host, target = match.groups()
    return visible(scheme.lower() + host[:300]), target if target.startswith(b"/") else b"/" + target


def as_copied(capture: Capture, text: bytes) -> Capture:
    """Marks a capture as read from text that a person may have copied, and keeps that text if short."""
    return replace(capture, copied=True, paste=Paste(text) if len(text) <= _MAX_KEPT_TEXT else None)


def answered_with(capture: Capture, status: int | None, time: str | None = None) -> Capture:
    """Returns the capture with the file's response status and arrival time. Status 0 means no response."""
    return replace(
        capture,
        received_at=moment(time) if time else None,
        status=status if status and 100 <= status <= 999 else None,
        answered=status is None or is_success(status),
    )


def moment(text: str, *, local: bool = False) -> int:
    """Parses an ISO 8601 time to Unix milliseconds.

    One without a zone is in UTC, as webhook.site writes it, unless it is `local`.
    """
    try:
        parsed = datetime.fromisoformat(text := text.strip().upper())
    except ValueError:
        parsed = None
    if parsed is None or not _HAS_CLOCK(text) or not 1970 < parsed.year < 3000:
        problem = _("“{text}” is not a time such as 2026-08-25T16:11:34Z.")
        raise BadFile(problem.format(text=quoted(text)))
    since = (parsed.astimezone(UTC) if parsed.tzinfo or local else parsed.replace(tzinfo=UTC)) - instant(0)
    return since // since.resolution // 1000


def in_utf8(saved: bytes) -> bytes:
    """Converts a saved file to UTF-8 without a byte order mark.

    Invalid bytes stay, since a body may hold any.
    """
    charset = json.detect_encoding(saved)
    try:
        return saved if charset == "utf-8" else checked_bytes(saved.decode(charset, "surrogateescape"))
    except UnicodeDecodeError:
        raise BadFile(_("This is not text, or is damaged. Save it as UTF-8, and import that.")) from None


def checked_bytes(text: str) -> bytes:
    """Encodes a file's text as the bytes that were sent, or raises `BadFile`.

    Hookscope and mitmproxy write a byte that is not UTF-8 as a lone surrogate.
    """
    try:
        return wire_bytes(text)
    except UnicodeEncodeError:
        raise BadFile(_("A text holds half of a surrogate pair, which stands for no bytes.")) from None


def quoted(text: str | bytes) -> str:
    """Returns a short, printable excerpt for an error message."""
    return shortened(visible(text[:200]), 40)


def line_at(text: str | bytes, offset: int) -> int:
    return 1 + (text.count("\n", 0, offset) if isinstance(text, str) else text.count(b"\n", 0, offset))


@contextmanager
def located(text: str | bytes, offset: int, number: int) -> Iterator[None]:
    """Adds the request's number and starting line to any error raised while it is read."""
    try:
        yield
    except (BadFile, msgspec.ValidationError) as error:
        problem = str(error) if isinstance(error, BadFile) else f"{shortened(str(error), 200)}."
        where = _("Request {number}, at line {line}: {problem}")
        failure = BadFile(where.format(number=number, line=line_at(text, offset), problem=problem))
        failure.request_number = number
        raise failure from None
