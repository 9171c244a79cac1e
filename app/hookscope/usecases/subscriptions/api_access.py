"""Opening a source's connection to its vendor's API: the URL, the key and the environment."""

from contextlib import suppress
from enum import Enum, auto
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_api_url, is_loopback
from hookscope.i18n import N_, _
from hookscope.model.source import Source
from hookscope.model.subscription import ApiCall
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.sources.manage import change_source, source_named
from hookscope.usecases.sources.secret_input import checked_variable, trimmed_secret
from hookscope.usecases.sources.secrets import (
    api_key_of,
    check_keyring_writable,
    remove_secret,
    retire_secret,
    reveal_secret,
    revive_secret,
    secrets_of,
    set_api_key,
    set_api_key_variable,
)
from hookscope.usecases.workspace import Workspace
from hookscope.vendor_api.client import ApiClient
from hookscope.vendor_api.connection import ApiConnection
from hookscope.vendors.api import Api
from hookscope.vendors.catalog import VendorCatalog

_BUILT_IN = VendorCatalog()
_NO_API = N_(
    "Hookscope knows no API for subscriptions at {vendor}. Set the URL and make secrets there, and add each "
    "secret here."
)
_UNSUPPORTED_CALLS = {
    "update": N_(
        "{vendor} cannot change or pause a subscription. Register it again to change it, or delete it to "
        "stop its deliveries."
    ),
    "test": N_("{vendor} documents no test call, so Hookscope signs a test delivery itself."),
    "state": N_("Hookscope knows no call that reads a document's state at {vendor}."),
    "history": N_("{vendor} documents no call for a document's history. Fetch its current state instead."),
    "moved": N_("{vendor} documents no call that lists the documents that moved. Fetch each one's state."),
}


class ApiEnvironment(Enum):
    """The environment that an API key acts on, which decides how strongly to warn of a change."""

    SANDBOX = auto()
    TESTING = auto()
    PRODUCTION = auto()
    UNKNOWN = auto()
    """The vendor's keys do not tell, so it may be production."""


class ApiSession(Struct, frozen=True):
    """A connection to a vendor's API, with what is known about that API."""

    vendor: str
    """The vendor's title."""
    api: Api
    origin: str
    environment: ApiEnvironment
    connection: ApiConnection

    @property
    def client(self) -> ApiClient:
        return ApiClient(self.connection)


def api_of(workspace: Workspace, source: Source) -> Api:
    """Returns the description of a source's API. It has no calls if the profile describes none."""
    # The sandbox follows the built-in assumptions, whatever the user has learned of the real API.
    return (_BUILT_IN if source.sandbox else workspace.vendors).require(source.vendor).api or Api()


def vendor_title(workspace: Workspace, source: Source) -> str:
    title = workspace.vendors.require(source.vendor).title
    return _("{vendor} (sandbox)").format(vendor=title) if source.sandbox else title


def api_origin(workspace: Workspace, source: Source) -> str | None:
    """Returns the URL of a source's API, if known.

    A sandbox source never falls back to the vendor's real host.
    """
    return source.api_url or (None if source.sandbox else api_of(workspace, source).url)


def unsupported_reason(workspace: Workspace, source: Source, call: str) -> str | None:
    """Returns what to do instead if the vendor has no such call, and otherwise None."""
    calls = api_of(workspace, source).calls
    if getattr(calls, call):
        return None
    sentence = _NO_API if call == "update" and not calls.create else _UNSUPPORTED_CALLS.get(call, _NO_API)
    return _(sentence).format(vendor=workspace.vendors.require(source.vendor).title)


def open_api(workspace: Workspace, source: Source, call: str) -> ApiSession:
    """Opens a session for `call`, a key of the profile's `api.calls`, or raises if it cannot be made."""
    if reason := unsupported_reason(workspace, source, call):
        raise HookscopeError(reason)
    # Read afresh and in this order, so that no key is sent to another key's URL: see `save_api_settings`.
    stored, source = api_key_of(workspace, source), source_named(workspace, source.name)
    api, vendor, origin = (
        api_of(workspace, source),
        vendor_title(workspace, source),
        api_origin(workspace, source),
    )
    if origin is None and source.sandbox:
        raise HookscopeError(_("The sandbox is not running. Start it, and try again."))
    if origin is None:
        problem = _(
            "{vendor} does not publish its API's host. Enter it in the Subscriptions pane, or with "
            "`hookscope source edit {source} --api-url`."
        )
        raise HookscopeError(problem.format(vendor=vendor, source=source.name))
    if stored:
        key = reveal_secret(workspace, stored)
    elif source.sandbox:
        key = api.sandbox_key
    else:
        problem = _(
            "{source} has no API key. Enter one in the Subscriptions pane, or with "
            "`hookscope secret api-key {source}`."
        )
        raise HookscopeError(problem.format(source=source.name))
    secrets = [each.value for each in workspace.vault.keys(secrets_of(workspace, source), 1) if each.value]
    connection = ApiConnection(api, vendor, origin, key, partial(_record_call, workspace, source), secrets)
    return ApiSession(vendor, api, origin, _environment(api, source, origin, key), connection)


def save_api_settings(
    workspace: Workspace, source: Source, url: str, key: str = "", variable: str = ""
) -> Source:
    """Saves a source's API URL and key. With neither a key nor a variable, the key stays as it is."""
    key, variable = key and trimmed_secret(key), variable and checked_variable(variable)
    if not url.strip() and not api_of(workspace, source).url:
        raise HookscopeError(_("Give the API's URL, such as https://api.example.com."))
    old, url = api_key_of(workspace, source), url.strip() and checked_api_url(url)
    if not (key or variable or source.sandbox or old):
        raise HookscopeError(_("Give the API key."))
    if key:
        check_keyring_writable(workspace)
    before = source_named(workspace, source.name)
    replaced = old if key or variable else None
    if replaced:  # First, or a call made meanwhile would take it to the new URL.
        retire_secret(workspace, replaced)
    try:
        source = change_source(workspace, replace(source, api_url=url))
        if key:
            set_api_key(workspace, source, key)
        elif variable:
            set_api_key_variable(workspace, source, variable)
    except HookscopeError:
        if replaced:
            change_source(workspace, before)
            revive_secret(workspace, replaced)
        raise
    if replaced:
        remove_secret(workspace, replaced)
    return source


def api_activity(workspace: Workspace, source: Source) -> list[ApiCall]:
    """Returns the source's recorded API calls, newest first."""
    return subscription_store.calls(workspace.log, source.name)


def production_warning(environment: ApiEnvironment | None) -> str:
    """Returns the warning to show before a change at the vendor, or "" outside production."""
    if environment is ApiEnvironment.PRODUCTION:
        return _("This is PRODUCTION.")
    return _("This may be production.") if environment in (ApiEnvironment.UNKNOWN, None) else ""


def _environment(api: Api, source: Source, origin: str, key: str) -> ApiEnvironment:
    if source.sandbox or (key == api.sandbox_key and is_loopback(origin)):
        return ApiEnvironment.SANDBOX
    if not api.test_key_prefix:
        return ApiEnvironment.UNKNOWN
    return ApiEnvironment.TESTING if key.startswith(api.test_key_prefix) else ApiEnvironment.PRODUCTION


def _record_call(workspace: Workspace, source: Source, call: ApiCall) -> None:
    with suppress(HookscopeError):  # A full disk must not cost the secret in the reply.
        subscription_store.record_call(workspace.log, source.name, call)
