"""The messages between the listener and the writer: batches of arrivals, and their responses."""

from msgspec import Struct

from hookscope.model.request import Arrival
from hookscope.model.response import Response


class BindResult(Struct, frozen=True):
    """The listener's first message: the port that it bound, or None and the reason."""

    port: int | None
    errno: int | None = None


class StopListening(Struct, frozen=True):
    """Asks the listener to finish its open requests and exit. Their responses may still follow."""


FromListener = BindResult | list[Arrival]
ToListener = list[Response] | StopListening

READ_ON = Response(100)
"""The response to the start of a body whose stated length is within its limit. Nothing has been logged."""
