"""A handler that a source forwards to, and the settings for forwarding to it."""

from msgspec import Struct

DEFAULT_NAME = "default"
"""The name of the destination that a source's own forwarding URL makes."""


class ExtraHeader(Struct, frozen=True, omit_defaults=True):
    """A header that is set on each forward. With no value, the header is dropped."""

    name: str
    value: str = ""
    secret_id: int | None = None
    """For a credential, the secret that holds the value."""


class Destination(Struct, frozen=True):
    """A URL that a source's deliveries are forwarded to, through a queue of its own."""

    source: str
    name: str
    url: str
    filter: str = ""
    headers: tuple[ExtraHeader, ...] = ()
    timeout: float | None = None
    """Seconds to wait for each reply. None leaves it to where the URL is."""
    keep_path: bool = False
    """The path below the source is added to the URL."""
    proxy: bool = False
    """The sender waits, and gets the handler's own response."""
    repeats: bool = False
    unverified: bool = False
    """What does not verify is passed on too, refused deliveries included. It is never signed."""
    stop_on_failure: bool = False
    secret_id: int | None = None
    """Its own secret, with which verified deliveries are signed."""
    key_id: str | None = None
    paused: bool = False
    steps: int = 0
    """How many deliveries may leave while it is paused."""
    id: int = 0

    @property
    def title(self) -> str:
        return f"{self.source}/{self.name}"

    @property
    def secret_ids(self) -> set[int]:
        return set(filter(None, (self.secret_id, *(header.secret_id for header in self.headers))))


class Stall(Struct, frozen=True):
    """Why a destination's queue is not moving."""

    delivery_id: int
    since: int
    problem: str | None = None
    """None while the handler has the delivery and has not answered yet."""
