"""A delivery with all that an export may tell of it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from hookscope.model.cause import Explanation
from hookscope.model.delivery import Delivery
from hookscope.model.origin import claimed_origin
from hookscope.model.provenance import Provenance
from hookscope.model.request import Arrival
from hookscope.model.send_attempt import SendAttempt

_ORIGIN = re.compile(
    rb"https?://(?:[A-Za-z0-9_][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])(?::[0-9]{1,5})?(?:/[\w.~-]+)*"
)


class ExportItem(Struct, frozen=True):
    """One delivery to export, with its request, causes and replies."""

    delivery: Delivery
    arrival: Arrival
    provenance: Provenance
    explanation: Explanation = Explanation()
    replies: Sequence[SendAttempt] = ()
    findings: Sequence[tuple[str, str]] = ()
    """A word and a sentence on the verdict, and on each flag and cause."""
    events: Sequence[Delivery] = ()
    """Its events, if it holds several and the format lists them."""

    @property
    def origin(self) -> bytes:
        """The scheme and host that it was sent to.

        Anyone can write a Host header, so only a plain host is used.
        """
        stated = self.arrival.origin, self.provenance.origin or "", claimed_origin(self.arrival.request)
        return next(filter(_ORIGIN.fullmatch, map(str.encode, stated)), b"http://localhost")

    @property
    def url(self) -> bytes:
        target = self.arrival.request.target
        if target.lower().startswith((b"http://", b"https://")):
            return target
        return self.origin + (target if target.startswith(b"/") else b"/")


def json_array(items: Iterable[bytes]) -> Iterator[bytes]:
    """Yields a JSON array of already encoded items, one on each line."""
    yield b"["
    for place, item in enumerate(items):
        yield b",\n" if place else b"\n"
        yield item
    yield b"\n]"
