"""What the receiver puts up with."""

from msgspec import Struct


class Limits(Struct, frozen=True):
    headers: int = 100
    header_size: int = 16 << 10
    """Of one header, and of the request line."""
    head_size: int = 64 << 10
    """Of the request line and all headers together."""
    connections: int = 800
    bytes_in_flight: int = 128 << 20
    small_body: int = 64 << 10
    """A body up to this size is never refused for lack of room. It is also the prefix kept of a huge one."""
    idle_timeout: float = 20
    stall_timeout: float = 10
    body_timeout: float = 60
    lock_timeout: float = 3
    """Vendors allow 10 s for the reply."""
    unsigned_bytes: int = 1 << 30
    """The share of the log open to requests that a stranger could have sent."""
    spare_disk: int = 128 << 20
    """Free space that only signed deliveries may use."""
