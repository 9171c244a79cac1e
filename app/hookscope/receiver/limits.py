"""The receiver's limits on sizes, connections and time."""

from msgspec import Struct


class Limits(Struct, frozen=True):
    headers: int = 100
    header_size: int = 16 << 10
    """The maximum size of one header, and of the request line."""
    head_size: int = 64 << 10
    """The maximum size of the request line and all headers together."""
    connections: int = 800
    bytes_in_flight: int = 128 << 20
    small_body: int = 64 << 10
    """A body up to this size is never refused for lack of room. It is also the prefix kept of a huge one."""
    idle_timeout: float = 20
    stall_timeout: float = 10
    body_timeout: float = 60
    lock_timeout: float = 3
    """How long a batch waits for the log's write lock. Vendors allow 10 s for the reply."""
    stream_gap: float = 0.001
    """Deliveries are a stream while their senders pause for less than this between them, on average."""
    spooled_bytes: int = 3 << 20
    """How far the log may fall behind the deliveries that have been answered from the spool."""
    spooled_body: int = 16 << 10
    """A larger body is not spooled: writing it twice would cost more than it saves."""
    first_bytes: int = 16 << 10
    """How much is kept of what is not HTTP."""
    unsigned_bytes: int = 1 << 30
    """The room for requests that did not verify: in the inbox, and again in each source."""
    reserved_bytes: int = 128 << 20
    """A source's further room, for small requests whose signature is well formed."""
    copy_bytes: int = 256 << 20
    """A source's room for exact copies of its signed deliveries."""
    spare_disk: int = 128 << 20
    """Free space that is kept for new signed deliveries. The reserves may use half of it."""
