"""A source's way to its vendor's API: where it is, the key, and what is at stake there."""

from contextlib import suppress
from enum import Enum, auto
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.language import N_, _
from hookscope.model.source import Source
from hookscope.model.subscription import ApiCall
from hookscope.remote.client import Client
from hookscope.remote.connection import Connection
from hookscope.sender.urls import checked_api_url, is_loopback
from hookscope.store import subscriptions as kept
from hookscope.usecases import keys, sources
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.api import Api
from hookscope.vendors.catalog import Catalog

_BUILT_IN = Catalog()
_AT_THE_VENDOR = N_(
    "Hookscope knows no API for subscriptions at {vendor}. Set the URL and make secrets there, and add each "
    "secret here."
)
_INSTEAD = {
    "update": N_(
        "{vendor} cannot change or pause a subscription. Register it again to change it, or delete it to "
        "stop its deliveries."
    ),
    "test": N_("{vendor} documents no test call, so Hookscope signs a test delivery itself."),
    "state": N_("Hookscope knows no call that reads a document's state at {vendor}."),
    "history": N_("{vendor} documents no call for a document's history. Fetch its current state instead."),
    "moved": N_("{vendor} documents no call that lists the documents that moved. Fetch each one's state."),
}


class Stakes(Enum):
    SANDBOX = auto()
    TESTING = auto()
    PRODUCTION = auto()
    UNKNOWN = auto()
    """The vendor's keys do not tell, so it may be production."""


class Access(Struct, frozen=True):
    vendor: str
    """Its title."""
    api: Api
    origin: str
    stakes: Stakes
    connection: Connection

    @property
    def client(self) -> Client:
        return Client(self.connection)


def api_of(workspace: Workspace, source: Source) -> Api:
    """One with no calls, for a vendor whose profile describes no API."""
    # The sandbox follows the built-in assumptions, whatever the user has learned of the real API.
    return (_BUILT_IN if source.sandbox else workspace.vendors).require(source.vendor).api or Api()


def title_of(workspace: Workspace, source: Source) -> str:
    title = workspace.vendors.require(source.vendor).title
    return _("{vendor} (sandbox)").format(vendor=title) if source.sandbox else title


def origin_of(workspace: Workspace, source: Source) -> str | None:
    """A sandbox source never falls back to the vendor's real host."""
    return source.api_url or (None if source.sandbox else api_of(workspace, source).url)


def lack(workspace: Workspace, source: Source, call: str) -> str | None:
    """If the vendor has no such call, a sentence that says so and what to do instead."""
    calls = api_of(workspace, source).calls
    if getattr(calls, call):
        return None
    sentence = _AT_THE_VENDOR if call == "update" and not calls.create else _INSTEAD.get(call, _AT_THE_VENDOR)
    return _(sentence).format(vendor=workspace.vendors.require(source.vendor).title)


def access(workspace: Workspace, source: Source, call: str) -> Access:
    """Raises unless `call`, a key of the profile's `api.calls`, can be made."""
    if instead := lack(workspace, source, call):
        raise HookscopeError(instead)
    # Read afresh and in this order, so that a key never meets the URL that belongs to another: see `connect`.
    stored, source = keys.api_key_of(workspace, source), sources.source_named(workspace, source.name)
    api, vendor, origin = api_of(workspace, source), title_of(workspace, source), origin_of(workspace, source)
    if origin is None and source.sandbox:
        raise HookscopeError(_("The sandbox is not running. Start it, and try again."))
    if origin is None:
        problem = _(
            "{vendor} does not publish its API's host. Enter it in the Subscriptions pane, or with "
            "`hookscope source edit {source} --api-url`."
        )
        raise HookscopeError(problem.format(vendor=vendor, source=source.name))
    if stored:
        key = keys.reveal(workspace, stored)
    elif source.sandbox:
        key = api.sandbox_key
    else:
        problem = _(
            "{source} has no API key. Enter one in the Subscriptions pane, or with "
            "`hookscope secret api-key {source}`."
        )
        raise HookscopeError(problem.format(source=source.name))
    secrets = [
        each.value for each in workspace.vault.keys(keys.secrets_of(workspace, source), 1) if each.value
    ]
    connection = Connection(api, vendor, origin, key, partial(_record, workspace, source), secrets)
    return Access(vendor, api, origin, _stakes(api, source, origin, key), connection)


def connect(workspace: Workspace, source: Source, url: str, key: str = "", variable: str = "") -> Source:
    """With neither a key nor a variable, the key stays as it is."""
    key, variable = key and keys.trimmed(key), variable and keys.checked_variable(variable)
    if not url.strip() and not api_of(workspace, source).url:
        raise HookscopeError(_("Give the API's URL, such as https://api.example.com."))
    old, url = keys.api_key_of(workspace, source), url.strip() and checked_api_url(url)
    if not (key or variable or source.sandbox or old):
        raise HookscopeError(_("Give the API key."))
    if key:
        keys.check_room_for_secret(workspace)
    if old and (key or variable):  # First, or a call made meanwhile would take it to the new URL.
        keys.remove_secret(workspace, old)
    source = sources.change_source(workspace, replace(source, api_url=url))
    if key:
        keys.set_api_key(workspace, source, key)
    elif variable:
        keys.set_api_key_variable(workspace, source, variable)
    return source


def activity(workspace: Workspace, source: Source) -> list[ApiCall]:
    """Newest first."""
    return kept.calls(workspace.log, source.name)


def caution(stakes: Stakes | None) -> str:
    """What goes before a question about a change at the vendor."""
    if stakes is Stakes.PRODUCTION:
        return _("This is PRODUCTION.")
    return _("This may be production.") if stakes in (Stakes.UNKNOWN, None) else ""


def _stakes(api: Api, source: Source, origin: str, key: str) -> Stakes:
    if source.sandbox or (key == api.sandbox_key and is_loopback(origin)):
        return Stakes.SANDBOX
    if not api.test_key_prefix:
        return Stakes.UNKNOWN
    return Stakes.TESTING if key.startswith(api.test_key_prefix) else Stakes.PRODUCTION


def _record(workspace: Workspace, source: Source, call: ApiCall) -> None:
    with suppress(HookscopeError):  # A full disk must not cost the secret in the reply.
        kept.record_call(workspace.log, source.name, call)
