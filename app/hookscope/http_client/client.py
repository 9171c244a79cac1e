"""Opens an HTTP client, and holds the one loop that sends a series of requests."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from hookscope.model.progress import Progress
from hookscope.model.request import Request
from hookscope.model.response import Response

if TYPE_CHECKING:
    from hookscope.http_client.transport import HttpClient

T = TypeVar("T")

Send = Callable[[Request, str], Response]
"""Sends one request to a URL, and returns the response."""


class SendWithHost(Protocol):
    """A `Send` that can also be given the Host header to send."""

    def __call__(self, request: Request, url: str, /, *, host: bytes | None = None) -> Response: ...


def new_client(timeout: float) -> "HttpClient":
    from hookscope.http_client.transport import HttpClient  # TLS is slow to import.

    return HttpClient(timeout)


def call_api(request: Request, url: str, timeout: float) -> Response:
    """Makes one call to a vendor's API, whose certificate is always checked."""
    from hookscope.http_client.api_transport import call  # httpx is slow to import.

    return call(request, url, timeout)


def send_each(
    items: Iterable[T], total: int, timeout: float, progress: Progress
) -> Iterator[tuple[T, SendWithHost, Callable[[], None]]]:
    """Yields each item with a function that sends over one shared client, and one that reports progress.

    Progress is also reported while a response is awaited, so the user can cancel a handler that hangs.
    """
    with new_client(timeout) as client:
        for done, item in enumerate(items):
            report = partial(progress, done, total)
            report()
            yield item, partial(client.send, on_wait=report), report
