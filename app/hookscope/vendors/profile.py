"""All that Hookscope knows of a vendor. docs/profiles.md describes each key."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from hookscope.i18n import _
from hookscope.model.message import MAX_BODY
from hookscope.model.verdict import Verdict
from hookscope.vendors.api import Api
from hookscope.vendors.expected_events import Promises
from hookscope.vendors.signing.scheme import HeaderName, HeaderNames, HeaderText, Scheme
from hookscope.vendors.toml_table import FieldCondition, Fields, TomlTable

HttpMethod = Annotated[str, Meta(pattern=r"^[A-Z]+\Z")]


class Versions(TomlTable, frozen=True):
    """The field that holds a payload's version, and the versions that are supported."""

    field: str
    known: tuple[str, ...]


class EnvelopeFields(TomlTable, frozen=True):
    """Where a delivery holds its event id, type, document and other envelope values."""

    required: bool = False
    """A signed body that is not a JSON object with an event id is `bad_payload`."""
    batch: str | None = None
    """The path of the list of events, where one delivery holds several. Fields are then each event's."""
    event_id: Fields = ()
    id_per_type: bool = False
    """Events of different types may share an id, so the type is part of an event's identity."""
    may_differ: Fields = ()
    """Fields that may change between honest repeats of one event."""
    event_type: Fields = ()
    event_subtype: Fields = ()
    document_id: Fields = ()
    order: Fields = ()
    company_id: Fields = ()
    environment: Fields = ()
    version: Versions | None = None
    test: FieldCondition | None = None


class Echo(TomlTable, frozen=True):
    """The short form of a signed handshake whose response is one field of the request."""

    when: FieldCondition
    echo: str


class Handshake(TomlTable, frozen=True):
    """A request by which the vendor checks an endpoint, and the response that it must get."""

    method: HttpMethod | None = None
    when: dict[str, str | bool] = {}
    """Fields that must hold these values."""
    present: Fields = ()
    """Fields that must be there."""
    signed: bool = True
    """It is answered only once its signature has been verified."""
    token_field: str | None = None
    token_setting: str | None = None
    """That field must equal this setting of the source. With no setting, it holds the secret itself."""
    status: Annotated[int, Meta(ge=200, le=299)] = 200
    json: bool = False
    """The body is JSON, and values are escaped for it. Otherwise it is plain text."""
    body: str = ""
    headers: dict[HeaderName, HeaderText] = {}
    """These and the body may hold {field:NAME}, {header:NAME}, {query:NAME} and {mac:FIELD}."""
    mac_key: str = "{key}"
    mac_key_label: str | None = None
    """The key for {mac:…} is the HMAC of this text under `mac_key`."""
    mac_digest: Literal["hex", "base64"] = "hex"
    link_field: str | None = None
    """Holds a URL that the user must open to finish. Hookscope never fetches it."""

    def __post_init__(self) -> None:
        if not (self.when or self.present):
            raise ValueError(_("Expected `when` or `present`, to tell the handshake from a delivery"))
        if self.token_setting and not self.token_field:
            raise ValueError(_("Expected a `token_field` to compare with `token_setting`"))
        if self.needs_key and not (self.signed or self.mac_key_label):  # It would sign what a stranger sent.
            raise ValueError(
                _("Expected a handshake with a MAC to be `signed`, or to have a `mac_key_label`")
            )

    @property
    def needs_key(self) -> bool:
        """Whether the response holds a MAC."""
        return any("{mac:" in text for text in (self.body, *self.headers.values()))


class Setting(TomlTable, frozen=True):
    """A value that a source of this vendor needs besides its secret."""

    about: str
    secret: bool = False
    required: bool = True


class Transport(TomlTable, frozen=True):
    """How the vendor delivers, and what it expects back."""

    success_status: Annotated[int, Meta(ge=200, le=299)] = 204
    max_body: Annotated[int, Meta(ge=1, le=MAX_BODY)] = MAX_BODY
    marker_header: HeaderNames = ()
    """Tells this vendor from another that uses the same signature header."""
    headers: dict[HeaderName, HeaderText] = {}
    """Sent with each delivery. Values may hold {timestamp}, {attempt} and {uuid}."""
    methods: tuple[HttpMethod, ...] = ("POST",)
    """Those that deliveries come by."""
    handshake: Echo | None = None
    handshakes: tuple[Handshake, ...] = ()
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
    sdk_accepts_future: bool = False
    """An official SDK accepts any timestamp in the future, so the handler check only advises against it."""

    @property
    def all_handshakes(self) -> tuple[Handshake, ...]:
        if (short := self.handshake) is None:
            return self.handshakes
        echo = Handshake(when={short.when.field: short.when.equals}, body=f"{{field:{short.echo}}}")
        return echo, *self.handshakes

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
    alternatives: tuple[Scheme, ...] = ()
    """Other schemes that the vendor may use. In the file, each lists only how it differs from `signature`."""
    settings: dict[Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*\Z")], Setting] = {}
    extends: str | None = None
    """The built-in profile that this one is laid over."""
    secret_hint: str = ""
    """Where the user finds the secret or key."""
    confirmed: Literal["sdk", "library", "docs"] | None = None
    """What the scheme was held against: the vendor's SDK, another party's library, or only its docs."""

    def __post_init__(self) -> None:
        handshakes = self.transport.handshakes
        templates = [each.layout for each in self.schemes] + [each.mac_key for each in handshakes]
        used = re.findall(r"\{setting:([^{}]+)\}", " ".join(templates))
        for name in used + [each.token_setting for each in handshakes if each.token_setting]:
            if name not in self.settings:
                raise ValueError(
                    _("Expected a table [settings.{name}], since that setting is used").format(name=name)
                )

    @property
    def schemes(self) -> tuple[Scheme, ...]:
        """Every scheme to try, the usual one first."""
        return self.signature, *self.alternatives
