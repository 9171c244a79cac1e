"""An HTTP request as it was on the wire."""

import zlib
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

Headers = tuple[tuple[bytes, bytes], ...]

MAX_BODY = 25 << 20
_COMPRESSED = {b"gzip", b"x-gzip", b"deflate"}
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Request(Struct, frozen=True):
    method: str
    target: bytes
    headers: Headers
    body: bytes

    def header(self, name: bytes) -> bytes | None:
        """The value under a lower-case name. Repeats are joined, as a Node.js handler sees them."""
        found, size = None, len(name)
        for key, value in self.headers:
            if len(key) == size and key.lower() == name:
                found = value if found is None else found + b", " + value
        return found

    def with_header(self, name: bytes, value: bytes) -> "Request":
        """A copy with one header of this name, in the place and spelling of the first."""
        for place, (key, _value) in enumerate(self.headers):
            if key.lower() == name.lower():
                rest = without(self.headers[place:], {name.lower()})
                return replace(self, headers=(*self.headers[:place], (key, value), *rest))
        return replace(self, headers=(*self.headers, (name, value)))

    def head(self) -> bytes:
        return b"%s %s HTTP/1.1\r\n%s\r\n" % (self.method.encode(), self.target, header_block(self.headers))

    @property
    def stated_length(self) -> int | None:
        """Of a request that an HTTP parser has accepted. It may have more leading zeros than `int` takes."""
        stated = self.header(b"content-length")
        return None if stated is None else int(stated.strip().lstrip(b"0") or 0)

    @property
    def compressed(self) -> bool:
        return (self.header(b"content-encoding") or b"").lower() in _COMPRESSED

    def decoded_body(self, most: int = MAX_BODY) -> bytes | None:
        """The body with its compression undone, or None if that fails or gives more than `most` bytes."""
        if not self.compressed:
            return self.body
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        try:
            decoded = inflater.decompress(self.body, most + 1)
        except zlib.error:
            return None
        return decoded if inflater.eof and len(decoded) <= most else None


class Arrival(Struct, frozen=True):
    """A request, and what is known of how it reached the log."""

    request: Request
    received_at: int
    cut: bool = False
    """The body was over a limit, and only its start is here."""
    timed: bool = True
    """False for an import whose file gave no time: the clock is then not checked."""
    lossy: bool = False
    """True for an import whose format may have changed the signed bytes."""


def without(headers: Headers, lower_names: Iterable[bytes]) -> Headers:
    dropped = set(lower_names)
    return tuple(pair for pair in headers if pair[0].lower() not in dropped)


def header_block(headers: Headers) -> bytes:
    return b"\r\n".join([*map(b": ".join, headers), b""])


def headers_of_block(block: bytes) -> Headers:
    """Undoes `header_block`. HTTP allows no line break inside a name or a value."""
    return tuple(line.partition(b": ")[::2] for line in block.split(b"\r\n")[:-1])
