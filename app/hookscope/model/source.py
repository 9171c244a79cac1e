"""Where deliveries come from, and the secrets that sign them."""

import re
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct

from hookscope.model.origin import ORIGIN
from hookscope.model.target import split_target

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
_NAME = re.compile(NAME_PATTERN)

IMPORT_PREFIX = "import/"
"""Starts the name of an import's group. No source's name holds a slash."""


class Source(Struct, frozen=True):
    """A named endpoint of the receiver, with its vendor and settings."""

    name: str
    vendor: str | None
    """None for a source that only captures, flags and forwards."""
    company_id: str | None = None
    environment: str | None = None
    document_field: str | None = None
    """Overrides the vendor's profile, as does `order_field`."""
    order_field: str | None = None
    api_url: str | None = None
    forward_url: str | None = None
    """Its first destination's URL. Saving a source that exists does not change that: `set_up_source` does."""
    forward_repeats: bool = False
    forward_unverified: bool = False
    sandbox: bool = False
    """Its API is a local stand-in for the vendor."""
    settings: dict[str, str] = {}
    """Its values for its profile's `settings`, less those that are secret."""
    event_field: str | None = None
    """Holds the event's id, in place of the field that the profile names."""
    signed_url: str | None = None
    """The URL that the vendor calls, where that cannot be told from the request. It has no query."""

    def url_as_signed(self, url: str) -> str:
        """The URL that the vendor signs, for a request that reached this source at `url`.

        A `signed_url` with no path replaces the scheme and host. Any other replaces all but the query.
        """
        if not self.signed_url:
            return url
        path, mark, query = ORIGIN.sub("", url).partition("?")
        return self.signed_url + ("" if ORIGIN.sub("", self.signed_url) else path) + mark + query


NO_VENDOR = "none"
"""What users give as the vendor of a source that has none."""

INBOX = Source("inbox", vendor=None)


class Storage(StrEnum):
    """Where a secret's value is kept."""

    KEYRING = "keyring"
    ENVIRONMENT = "environment"
    MEMORY = "memory"
    LOG = "log"
    """For a public key or a certificate, which is no secret."""


class Purpose(StrEnum):
    """What a secret is for."""

    SIGNING = "signing"
    API = "api"
    DESTINATION = "destination"
    """It signs what is forwarded to one destination."""
    HEADER = "header"
    """It is the value of a header that one destination is sent."""
    SETTING = "setting"
    """It is the value of the source's setting that its label names."""


class Secret(Struct, frozen=True):
    """What the log knows of a secret or API key: all but its value."""

    id: int
    source: str
    label: str
    storage: Storage
    entry: str
    """The name of the keyring entry or environment variable, or a public key itself."""
    created_at: int
    purpose: Purpose = Purpose.SIGNING
    key_id: str | None = None
    subscription_id: str | None = None
    retired_at: int | None = None


class Key(Struct, frozen=True):
    """A secret with its value, which is None while it cannot be read."""

    secret: Secret
    value: str | None

    def __repr__(self) -> str:
        return f"Key({self.secret.label!r})"


def source_url(base_url: str, name: str) -> str:
    """Where the source with this name receives, under the receiver's local or public URL."""
    return f"{base_url}/{name}"


@lru_cache(64)
def named_source(target: bytes) -> str | None:
    """The name of the source whose address this is: `/NAME`, or anything below it. Case is as sent."""
    name = split_target(target)[0]
    return name if _NAME.fullmatch(name) else None


def addressed_source(method: str, target: bytes) -> str | None:
    """The name of the source that receives a request whatever its vendor is, which takes a POST."""
    return named_source(target) if method == "POST" else None


def is_addressed_to(name: str, method: str, target: bytes) -> bool:
    """Whether the source with this name receives such a request."""
    return (addressed_source(method, target) or "").lower() == name.lower()
