"""All that Hookscope knows of a vendor. docs/profiles.md describes each key."""

from typing import Annotated

from msgspec import Meta

from hookscope.model.message import MAX_BODY
from hookscope.model.verdict import Verdict
from hookscope.vendors.api import Api
from hookscope.vendors.expected_events import Promises
from hookscope.vendors.signing.scheme import HeaderName, HeaderNames, HeaderText, Scheme
from hookscope.vendors.toml_table import Condition, Fields, TomlTable


class Versions(TomlTable, frozen=True):
    """The field that holds a payload's version, and the versions that are supported."""

    field: str
    known: tuple[str, ...]


class EnvelopeFields(TomlTable, frozen=True):
    """Where a delivery holds its event id, type, document and other envelope values."""

    required: bool = False
    """A signed body that is not a JSON object with an event id is `bad_payload`."""
    event_id: Fields = ()
    event_type: Fields = ()
    event_subtype: Fields = ()
    document_id: Fields = ()
    order: Fields = ()
    company_id: Fields = ()
    environment: Fields = ()
    version: Versions | None = None
    test: Condition | None = None


class Handshake(TomlTable, frozen=True):
    """A challenge by which the vendor checks an endpoint, and the field to echo back."""

    when: Condition
    echo: str


class Transport(TomlTable, frozen=True):
    """How the vendor delivers, and what it expects back."""

    success_status: Annotated[int, Meta(ge=200, le=299)] = 204
    max_body: Annotated[int, Meta(ge=1, le=MAX_BODY)] = MAX_BODY
    marker_header: HeaderNames = ()
    """Tells this vendor from another that uses the same signature header."""
    headers: dict[HeaderName, HeaderText] = {}
    """Sent with each delivery. Values may hold {timestamp}, {attempt} and {uuid}."""
    handshake: Handshake | None = None
    timeout: Annotated[int, Meta(ge=1)] = 10
    attempts: Annotated[int, Meta(ge=1)] | None = None
    attempt_header: HeaderNames = ()
    backoff_base: Annotated[int, Meta(ge=2)] | None = None
    """Attempt n is followed by a wait of backoff_base ** n seconds, up to backoff_cap."""
    backoff_cap: Annotated[int, Meta(ge=1)] = 3600
    disables_after: Annotated[int, Meta(ge=1)] | None = None
    """This many exhausted deliveries in a row disable the endpoint."""

    advised_statuses: dict[Verdict, Annotated[int, Meta(ge=200, le=599)]] = {}
    """The replies that the vendor recommends to handlers."""

    def wait_after(self, attempt: int) -> int | None:
        """Seconds until the next try, where the vendor gives its curve and has tries left."""
        if self.backoff_base is None or attempt >= (self.attempts or 64):
            return None
        return min(int(self.backoff_base**attempt), self.backoff_cap)


class Profile(TomlTable, frozen=True):
    """One vendor's profile, as read from its TOML file."""

    name: str
    title: Annotated[str, Meta(min_length=1, max_length=80)]
    signature: Scheme
    envelope: EnvelopeFields = EnvelopeFields()
    transport: Transport = Transport()
    promises: Promises = Promises()
    api: Api | None = None
