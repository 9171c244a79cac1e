"""What a profile says of the vendor's management API. docs/profiles.md describes each key."""

from typing import Annotated

from msgspec import Meta

from hookscope.vendors.signing.scheme import HeaderName
from hookscope.vendors.toml_table import Fields, TomlTable

Call = Annotated[str, Meta(pattern=r"^((GET|POST|PUT|PATCH|DELETE) /[!-~]*)?\Z")]
"""A method and a path, which may hold {id} and {since}. Empty where the vendor has no such call."""


class Calls(TomlTable, frozen=True):
    """The endpoints of the vendor's API, by what they do."""

    create: Call = ""
    list: Call = ""
    update: Call = ""
    delete: Call = ""
    rotate: Call = ""
    test: Call = ""
    state: Call = ""
    history: Call = ""
    moved: Call = ""


class RequestFields(TomlTable, frozen=True):
    """The names of the JSON keys in a request that creates or updates a subscription."""

    url: str = "url"
    events: str = "events"
    status: str = "status"


class ReplyFields(TomlTable, frozen=True):
    """Where each value is found in the API's JSON responses."""

    id: Fields = ()
    url: Fields = ()
    events: Fields = ()
    secret: Fields = ()
    status: Fields = ()
    active: Fields = ()
    """False once the vendor has disabled the subscription."""
    environment: Fields = ()
    created_at: Fields = ()
    disabled_at: Fields = ()
    disabled_reason: Fields = ()
    list: Fields = ()
    """Without a match, a list is read bare or from under its one list-valued key."""
    test_event_id: Fields = ()
    document_id: Fields = ()
    more: Fields = ()
    """Holds something when a list goes on beyond this reply."""
    error_code: Fields = ()
    error_message: Fields = ()


class UrlRules(TomlTable, frozen=True):
    """The vendor's rules for the URLs that it delivers to."""

    https_only: bool = True
    public_ip_addresses: bool = False
    internal_suffixes: tuple[str, ...] = ("localhost", "local", "internal", "intranet", "lan", "home.arpa")


class NeedsPerson(TomlTable, frozen=True):
    """An outcome that somebody has to attend to, and the only event that tells of it."""

    outcome: str
    event: str


class Api(TomlTable, frozen=True):
    """The `[api]` table of a profile: how to authenticate, what to call, and how to read the responses."""

    url: str | None = None
    auth_header: HeaderName = "Authorization"
    auth_prefix: Annotated[str, Meta(pattern=r"^[ -~]*\Z")] = ""
    idempotency_header: HeaderName | None = None
    timeout: Annotated[float, Meta(gt=0, le=600)] = 30
    permission: str | None = None
    """What an API key needs in order to manage subscriptions."""
    test_key_prefix: str = ""
    """Starts the keys of `test_environment`. Any other key is taken for a production key."""
    test_environment: str | None = None
    events: tuple[str, ...] = ()
    needs_person: NeedsPerson | None = None
    active_status: str = "ACTIVE"
    paused_status: str = "PAUSED"
    old_secret_stops_at_once: bool = False
    compared: Fields = ()
    """Fields of a delivery to look for in the document's state, at the same place or by their last name."""
    calls: Calls = Calls()
    request: RequestFields = RequestFields()
    reply: ReplyFields = ReplyFields()
    url_rules: UrlRules = UrlRules()

    @property
    def sandbox_key(self) -> str:
        """The key that the sandbox takes. It guards nothing, and is no secret."""
        return f"{self.test_key_prefix}hookscope_sandbox"
