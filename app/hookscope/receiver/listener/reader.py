"""Turns the bytes of one connection into arrivals. It does no input or output itself."""

from hookscope.model.clock import now_ms
from hookscope.model.framing import Defect, Oddity
from hookscope.model.message import MAX_BODY
from hookscope.model.request import Arrival, Request
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.chunks import ChunkDecoder
from hookscope.receiver.listener.head import HEAD_END, Head, NotHttp, check_start, parse_head, salvage


class RequestReader:
    """Reads one request after another from `unread`, to which the connection adds what it receives."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.unread = bytearray()
        self.head: Head | None = None
        """The head of the request whose body is being read."""
        self.body_size = 0
        self._pieces: list[bytes] = []
        """The body so far, up to `_tail`. Buffers that grew to many megabytes would fragment the heap."""
        self._tail = bytearray()
        self._first_bytes = b""
        self._searched = 0
        self._chunks: ChunkDecoder | None = None

    @property
    def started(self) -> bool:
        """True if part of a request has come."""
        return self.head is not None or bool(self.unread.lstrip(b"\r\n"))

    def read_head(self) -> Head | None:
        """Returns the head of the current request, once all of it has come. Raises `NotHttp`."""
        unread, limits = self.unread, self._limits
        if self.head:
            return self.head
        if unread.startswith((b"\r", b"\n")):  # Empty lines may come first.
            unread[:] = unread.lstrip(b"\r\n")
        end = HEAD_END.search(unread, max(0, self._searched - 2), limits.head_size)
        if end is None:
            if unread and unread.find(b"\n", 0, self._searched) < 0:
                check_start(bytes(unread))
            if len(unread) >= limits.head_size:
                raise NotHttp(Defect.LARGE_HEAD)
            self._searched = len(unread)
            return None
        raw, self._searched = bytes(unread[: end.end()]), 0
        self.head, self._first_bytes = parse_head(raw, limits), raw
        del unread[: len(raw)]
        if self.head.length is None:
            self._chunks = ChunkDecoder(self._tail, limits.header_size)
        return self.head

    def read_body(self, head: Head) -> Arrival | None:
        """Returns the current request once it is whole, or too long for any vendor. Raises `NotHttp`."""
        unread, oddities = self.unread, head.oddities
        if not self.body_size and head.length == len(unread) <= MAX_BODY:  # Most come in one piece.
            request = Request(head.method, head.target, head.headers, bytes(unread))
            self.discard()
            return Arrival(request, now_ms(), oddities=oddities)
        if len(self._first_bytes) < self._limits.first_bytes:
            self._first_bytes += unread[: self._limits.first_bytes]
        before = len(self._tail)
        if self._chunks:
            del unread[: self._chunks.feed(bytes(unread))]
            oddities |= Oddity.TRAILERS.value * self._chunks.had_trailers
        else:
            missing = (head.length or 0) - self.body_size
            self._tail += unread[:missing]
            del unread[:missing]
        self.body_size += len(self._tail) - before
        if len(self._tail) >= self._limits.small_body:
            self._pieces.append(bytes(self._tail))
            self._tail.clear()
        if self.body_size > MAX_BODY:
            arrival = self.start(head)
        elif self._chunks.done if self._chunks else self.body_size == head.length:
            request = Request(head.method, head.target, head.headers, b"".join([*self._pieces, self._tail]))
            arrival = Arrival(request, now_ms(), oddities=oddities)
        else:
            return None
        self._reset()
        return arrival

    def start(self, head: Head) -> Arrival:
        """Returns the request that is being read, with only the start of its body."""
        body = self._pieces[0][: self._limits.small_body] if self._pieces else bytes(self._tail)
        request = Request(head.method, head.target, head.headers, body)
        return Arrival(request, now_ms(), cut=True, oddities=head.oddities)

    def give_up(self, defect: Defect) -> Arrival:
        """Returns the first bytes of the request that is being read, as an arrival with a defect."""
        first_bytes = self._first_bytes or bytes(self.unread.lstrip(b"\r\n"))
        self.discard()
        return Arrival(salvage(first_bytes[: self._limits.first_bytes]), now_ms(), cut=True, defect=defect)

    def discard(self) -> None:
        """Forgets the current request, and all that has come after it."""
        self.unread.clear()
        self._reset()

    def _reset(self) -> None:
        if self._chunks:
            self._chunks.close()
        self.head, self._chunks, self._first_bytes = None, None, b""
        self._pieces, self.body_size = [], 0
        self._tail.clear()
