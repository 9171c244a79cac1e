"""The messages between the listener and the writer: batches of arrivals, and their responses."""

from msgspec import Struct

from hookscope.model.delivery import ReplyOutcome
from hookscope.model.request import Arrival
from hookscope.model.response import Response


class BindResult(Struct, frozen=True, tag=True):
    """The listener's first message: the port that it bound, or None and the reason."""

    port: int | None
    errno: int | None = None


class WriteBatch(Struct, frozen=True, tag=True):
    """Asks the writer for one commit. It answers with a `BatchWritten`."""

    arrivals: list[Arrival]
    outcomes: list[ReplyOutcome] = []
    """Corrections to rows of earlier batches."""
    dropped: int = 0
    """The requests that the listener had no room for, since the last batch."""
    parcels: list[tuple[bytes, set[int]]] = []
    """Encoded parcels, which came before the arrivals, each with the places whose senders have hung up."""
    in_stream: bool = False
    """Deliveries are coming back to back, so the listener asks for a permit."""


class BatchWritten(Struct, frozen=True, tag=True):
    """The response to each arrival of a batch, and the id of its row, or 0 if it has none."""

    responses: list[Response]
    ids: list[int]
    parcel_ids: list[int] = []
    """The first id of each parcel that is now in the log. After a failure, they come with a later batch's."""
    permit: bytes | None = None
    """The pickled routes of the sources that the listener may answer for, until the next such message."""

    def __repr__(self) -> str:
        return f"BatchWritten({self.ids})"  # The permit holds secrets.


class ProxyResponse(Struct, frozen=True, tag=True):
    """A handler's response to a delivery whose sender has been kept waiting."""

    id: int
    response: Response


class StopListening(Struct, frozen=True, tag=True):
    """Asks the listener to finish its open requests and exit. Their responses may still follow."""


FromListener = BindResult | WriteBatch
ToListener = BatchWritten | ProxyResponse | StopListening

READ_ON = Response(100)
"""The response to the start of a body whose stated length is within its limit. Nothing has been logged."""

PROXIED = Response(102)
"""The response to a delivery that is in the log, and whose `ProxyResponse` will follow."""
