"""Reading the requests in a file, a stream or pasted text, before anything is stored."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.formats import detect, headers_and_body
from hookscope.formats.capture import BadFile, Capture, ParsedFile, moment
from hookscope.formats.names import MAX_FILE
from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.model.restoration import Paste
from hookscope.text import format_size
from hookscope.vendors.catalog import VendorCatalog

_UNIX_TIME = re.compile(r"[12][0-9]{9}(?:[0-9]{3})?").fullmatch
_READ_CHUNK_BYTES = 8 << 20


@contextmanager
def enough_memory() -> Iterator[None]:
    """Turns running out of memory into an error that the user can act on."""
    try:
        yield
    except MemoryError:
        problem = _("There is not enough memory to import this. Nothing was imported. Try fewer requests.")
        raise HookscopeError(problem) from None


def file_bytes(path: Path, progress: Progress = no_progress) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE:
            raise _too_large(path.name)
        with path.open("rb") as stream:
            return stream_bytes(stream, path.name, progress)
    except OSError as error:
        raise BadFile(
            _("{path} cannot be read: {reason}.").format(path=path, reason=error.strerror)
        ) from None


@enough_memory()
def stream_bytes(stream: BinaryIO, name: str, progress: Progress = no_progress) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(_READ_CHUNK_BYTES):
        progress(0, 0)
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_FILE:
            raise _too_large(name)
    return b"".join(pieces)


@enough_memory()
def read_file(
    path: Path, progress: Progress = no_progress, vendors: VendorCatalog | None = None
) -> ParsedFile:
    data = file_bytes(path, progress)
    try:
        return detect.read(data, progress, vendors)
    except BadFile as error:
        raise BadFile(f"{path.name}: {error}") from None


@enough_memory()
def read_text(
    data: bytes, progress: Progress = no_progress, vendors: VendorCatalog | None = None
) -> ParsedFile:
    if len(data) > MAX_FILE:
        raise _too_large(_("The text"))
    return detect.read(data, progress, vendors)


def read_parts(headers: bytes, body: bytes) -> ParsedFile:
    return headers_and_body.read(headers, body)


def corrected(parsed: ParsedFile, head: bytes, body: bytes | None) -> ParsedFile:
    """Returns a file's one request with the user's corrections. With no `body`, its readings stay."""
    [found] = parsed.captures
    [typed] = read_parts(head, found.request.body if body is None else body).captures
    readings, text = found.readings if body is None else (), found.paste.text if found.paste else b""
    capture = replace(
        typed,
        received_at=typed.received_at or found.received_at,
        restored=found.restored if body is None else (),
        paste=Paste(text, readings),
    )
    return replace(parsed, captures=[capture])


def arrived_at(parsed: ParsedFile, time: str) -> ParsedFile:
    """Returns the file with this arrival time for its one request, or for each request that has none.

    A time with no zone is local, as the window's times are. An empty one means that it is not known.
    """
    epoch_ms = int(time.ljust(13, "0")) if _UNIX_TIME(time) else moment(time, local=True) if time else None

    def timed(capture: Capture) -> Capture:
        keeps_its_own = capture.received_at is not None and len(parsed.captures) > 1
        return capture if keeps_its_own else replace(capture, received_at=epoch_ms)

    return replace(parsed, captures=list(map(timed, parsed.captures)))


def _too_large(name: str) -> HookscopeError:
    problem = _("{name} is larger than {limit}, the most that can be imported. Export fewer requests.")
    return BadFile(problem.format(name=name, limit=format_size(MAX_FILE)))
