"""An HTTP request as it was on the wire."""

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.framing import Defect
from hookscope.model.message import Headers, Message, header_block, without_headers
from hookscope.model.origin import ORIGIN, claimed_origin
from hookscope.model.wire import wire_text


class Request(Struct, Message, frozen=True, gc=False):
    method: str
    target: bytes
    headers: Headers
    body: bytes

    def with_header(self, name: bytes, value: bytes) -> "Request":
        """A copy with one header of this name, in the place and spelling of the first."""
        for place, (key, _value) in enumerate(self.headers):
            if key.lower() == name.lower():
                rest = without_headers(self.headers[place:], {name.lower()})
                return replace(self, headers=(*self.headers[:place], (key, value), *rest))
        return replace(self, headers=(*self.headers, (name, value)))

    def head(self) -> bytes:
        return b"%s %s HTTP/1.1\r\n%s\r\n" % (self.method.encode(), self.target, header_block(self.headers))

    @property
    def query_suffix(self) -> bytes:
        """The end of the target from its question mark on, or nothing if it has none."""
        return b"".join(self.target.partition(b"?")[1:])

    def size(self, block: bytes | None = None) -> int:
        """The bytes that the log stores of it. `block` is its `header_block`, where that is at hand."""
        return len(self.target) + len(block or header_block(self.headers)) + len(self.body)

    @property
    def stated_length(self) -> int | None:
        """The value of Content-Length, or None without that header.

        The listener must have accepted it. It may be repeated, or have more leading zeros than `int` takes.
        """
        stated = self.header(b"content-length")
        return None if stated is None else int(stated.partition(b",")[0].strip().lstrip(b"0") or 0)


class Arrival(Struct, frozen=True, omit_defaults=True, gc=False):
    """A request, and what is known of how it reached the log."""

    request: Request
    received_at: int
    cut: bool = False
    """The body was over a limit, and only its start is here."""
    timed: bool = True
    """False for an import whose file gave no time: the clock is then not checked."""
    lossy: bool = False
    """True for an import whose format may have changed the signed bytes."""
    oddities: int = 0
    """The bits of `Oddity`."""
    defect: Defect | None = None
    """Why this is not HTTP. It is then cut, and its body holds the first bytes that came, head and all."""
    origin: str = ""
    """What stands before the target in the URL that the vendor called: behind a tunnel, the public URL."""
    withheld: str = ""
    """The markers that Hookscope put in the place of tokens, with spaces between. No other is trusted."""

    @property
    def url(self) -> str:
        """The URL that was called. With no origin on record, it is the one that the headers claim."""
        target = wire_text(self.request.target)
        if absolute := ORIGIN.match(target):
            return (self.origin or absolute[0]) + target[absolute.end() :]
        return (self.origin or claimed_origin(self.request)) + target
