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
    unsigned_bytes: int = 1 << 30
    """The share of the log open to requests that a stranger could have sent."""
    spare_disk: int = 128 << 20
    """Free space that only signed deliveries may use."""
