"""What an HTTP request and an HTTP response share: ordered headers, and a body that may be compressed."""

import zlib
from collections.abc import Iterable

Headers = tuple[tuple[bytes, bytes], ...]

MAX_BODY = 25 << 20
MAX_PARSED_UNSIGNED = 256 << 10
"""Anyone can send an unsigned body, and parsed JSON takes up to 30 times its size in memory."""

_COMPRESSED = {b"gzip", b"x-gzip", b"deflate"}
_MAX_INFLATION, _ALWAYS_INFLATED = 100, 64 << 10
_GZIP = zlib.MAX_WBITS | 16
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Message:
    """The base of `Request` and `Response`, which each hold these two fields."""

    __slots__ = ()

    headers: Headers
    body: bytes

    def header(self, name: bytes) -> bytes | None:
        """The value under a lower-case name. Repeats are joined, as a Node.js handler sees them."""
        found, size = None, len(name)
        for key, value in self.headers:
            if len(key) == size and key.lower() == name:
                found = value if found is None else found + b", " + value
        return found

    @property
    def compressed(self) -> bool:
        return (self.header(b"content-encoding") or b"").lower() in _COMPRESSED

    def decoded_body(self, limit: int = MAX_BODY) -> bytes | None:
        """The body with its compression undone, or None if that fails or gives more than `limit` bytes."""
        if not self.compressed:
            return self.body
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        try:
            decoded = inflater.decompress(self.body, limit + 1)
        except zlib.error:
            return None
        return decoded if inflater.eof and len(decoded) <= limit else None

    def affordable_body(self) -> bytes | None:
        """As `decoded_body`, for a message from a stranger: a small body may inflate to a huge one."""
        return self.decoded_body(min(MAX_BODY, _ALWAYS_INFLATED + _MAX_INFLATION * len(self.body)))

    def encoded_body(self, content: bytes) -> bytes:
        """Undoes `decoded_body`: returns the content, compressed if the headers say so."""
        if not self.compressed:
            return content
        deflated = (self.header(b"content-encoding") or b"").lower() == b"deflate"
        return zlib.compress(content, wbits=zlib.MAX_WBITS if deflated else _GZIP)


def without_headers(headers: Headers, lower_names: Iterable[bytes]) -> Headers:
    dropped = set(lower_names)
    return tuple(pair for pair in headers if pair[0].lower() not in dropped)


def declared_length(headers: Headers) -> int | None:
    """The value of the first Content-Length, or None if there is none that is a number."""
    stated = next((value.strip() for name, value in headers if name.lower() == b"content-length"), b"")
    return int(stated) if stated.isdigit() and len(stated) < 19 else None


def header_block(headers: Headers) -> bytes:
    """The headers as HTTP writes them: "Name: value" and CRLF for each."""
    return b"\r\n".join([*map(b": ".join, headers), b""])


def parse_header_block(block: bytes) -> Headers:
    """Undoes `header_block`. HTTP allows no line break inside a name or a value."""
    return tuple(line.partition(b": ")[::2] for line in block.split(b"\r\n")[:-1])
