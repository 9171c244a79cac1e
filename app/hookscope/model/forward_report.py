"""What the forwarder tells `listen` of each forward."""

from msgspec import Struct, field

from hookscope.model.clock import now_ms
from hookscope.model.response import Response


class ForwardReport(Struct, frozen=True):
    """One attempt to pass a delivery on to a destination."""

    delivery_id: int
    destination: str
    url: str
    """The URL as it may be shown, with its credentials masked."""
    response: Response
    waiting: bool = False
    """The handler is away, and the delivery stays in the queue."""
    resigned: bool = False
    ended_at: int = field(default_factory=now_ms)
