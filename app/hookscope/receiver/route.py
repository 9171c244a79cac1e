"""The sources and their secrets as they stood at one moment, and what follows from them for a request."""

from typing import NamedTuple

from msgspec.structs import replace

from hookscope.masking.request_search import RequestSearch
from hookscope.masking.tokens import Tokens
from hookscope.model.delivery import Verification
from hookscope.model.message import MAX_BODY
from hookscope.model.origin import called_origin
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key, Source, named_source
from hookscope.vendors.methods import receives
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.verify import verify


class Route(NamedTuple):
    """A source with the profile and secrets that verify its deliveries."""

    source: Source
    profile: Profile | None
    keys: list[Key]
    locked: bool = False
    """True if one of its secrets could not be read."""
    settings: dict[str, str] | None = None
    """The source's settings with its secret ones, if it has any of those."""
    keeps_origin: bool = False
    """True where the vendor signs the URL, or is not known. Other sources are spared the work."""
    public_url: str | None = None
    has_token_in_body: bool = False
    body_can_vary: bool = False
    """True where the body of a signed delivery can be changed, and still verify."""

    def __repr__(self) -> str:
        return f"Route({self.source.name!r})"  # A setting may be a secret.

    def verify(self, arrival: Arrival) -> Verification:
        return verify(self.with_origin(arrival), self.source, self.profile, self.keys, self.settings)

    def with_origin(self, arrival: Arrival) -> Arrival:
        if not self.keeps_origin:
            return arrival
        return replace(arrival, origin=called_origin(arrival.request, self.public_url))

    @property
    def max_body(self) -> int:
        return self.profile.transport.max_body if self.profile else MAX_BODY


class Routes(NamedTuple):
    """The routes of some or all of the sources, with what finds any secret in a request."""

    by_name: dict[str, Route]
    """By name in lower case. No two sources have names that differ only in case."""
    tokens: Tokens
    secret_search: RequestSearch

    def named_by(self, request: Request) -> Route | None:
        """Returns the route of the source that a request is for, if any."""
        route = self.by_name.get((named_source(request.target) or "").lower())
        return route if route and (request.method == "POST" or receives(route.profile, request)) else None

    def as_logged(self, route: Route, arrival: Arrival, *, authentic: bool) -> Arrival:
        """Returns an arrival as the log is to hold it: with its origin, and with markers for tokens."""
        arrival = route.with_origin(arrival)
        return self.tokens.withhold(arrival, in_body=route.has_token_in_body or not authentic)
