"""Starting the sandbox with a source for each vendor, and making things happen in it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec.structs import replace

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import Secret, Source
from hookscope.scenarios.templates import Scenario, read_scenarios
from hookscope.scenarios.twists import Twist
from hookscope.secrets.system_keyring import KeyringError
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.files import save_own_file
from hookscope.usecases.sources.manage import add_source, all_sources, change_source, free_source_name
from hookscope.usecases.sources.secrets import (
    add_secret,
    check_keyring_writable,
    retire_secret,
    secrets_of,
)
from hookscope.usecases.subscriptions.api_access import ApiEnvironment, api_of, open_api
from hookscope.usecases.workspace import Workspace

if TYPE_CHECKING:
    from hookscope.sandbox.delivery import Endpoint
    from hookscope.sandbox.service import Sandbox

DEFAULT_SPEED = 30.0

Script = Sequence[tuple[int, Twist | None]]
T = TypeVar("T")


class IssuedDocument(msgspec.Struct, frozen=True):
    """A document that the sandbox has issued."""

    id: str
    deliveries: int
    """How many deliveries its events will make."""


def start_sandbox(workspace: Workspace, first_port: int = 0, speed: float = DEFAULT_SPEED) -> "Sandbox":
    """Starts the sandbox, and adds a source for each vendor or reuses those of an earlier sandbox."""
    from hookscope.sandbox.service import Sandbox  # aiohttp is slow to import.

    sandbox = Sandbox(first_port, speed, workspace.folders.data / "sandbox", save_own_file)
    try:
        for vendor, url in sandbox.urls.items():
            _restore_secrets(workspace, _attach_source(workspace, vendor, url), sandbox.restored[vendor])
    except BaseException:
        sandbox.stop()
        raise
    return sandbox


def stop_sandbox(workspace: Workspace, sandbox: "Sandbox") -> None:
    """Stops the sandbox and clears its sources' API URLs, since another program may take the ports."""
    sandbox.stop()
    with suppress(HookscopeError):
        for source in sandbox_sources(workspace).values():
            if source.api_url in sandbox.urls.values():
                change_source(workspace, replace(source, api_url=None))


def sandbox_sources(workspace: Workspace) -> dict[str | None, Source]:
    """Returns the sandbox's sources, keyed by vendor."""
    return {source.vendor: source for source in all_sources(workspace) if source.sandbox}


def sandbox_scenarios(source: Source) -> list[Scenario]:
    """Returns the scenarios that a document can follow in the sandbox."""
    found = read_scenarios(RESOURCES / "scenarios" / f"{source.vendor}.toml")
    return [scenario for scenario in found if scenario.name != "test"]


def issue_document(
    workspace: Workspace, source: Source, scenario: str, script: Script | None = None
) -> IssuedDocument:
    """Issues a document in the sandbox. Its events go to whatever is subscribed."""
    body = {"scenario": scenario, "script": script}
    return _call_sandbox(workspace, source, "documents", body, IssuedDocument)


def undelivered_reason(workspace: Workspace, source: Source, document: IssuedDocument) -> str | None:
    """Says why none of a document's events will arrive and what to do, or returns None if some will."""
    if document.deliveries:
        return None
    if api_of(workspace, source).calls.create:
        text = _(
            "Nothing will arrive. The sandbox has issued document {id}, but no active subscription takes its "
            "events on this machine. Subscribe, and issue another."
        )
    else:
        text = _(
            "Nothing will arrive. The sandbox has issued document {id}, but has no URL on this machine to "
            "send it to. Make a key, and issue another."
        )
    return text.format(id=document.id)


def make_sandbox_key(workspace: Workspace, source: Source, url: str) -> Secret:
    """Makes a signing key in the sandbox, and adds it to the source. The old key stays live.

    This is for a vendor whose URL and keys are set on its own site.
    """
    if not workspace.vendors.require(source.vendor).signature.key_id_header:
        raise HookscopeError(_("{source} gets its secrets by subscribing.").format(source=source.name))
    check_keyring_writable(workspace)
    made = _call_sandbox(workspace, source, "keys", {"url": url}, dict[str, str])
    return add_secret(workspace, source, made["secret"], key_id=made["key_id"])


def _call_sandbox(
    workspace: Workspace, source: Source, endpoint: str, body: Mapping[str, object], reply: type[T]
) -> T:
    api_session = open_api(workspace, source, "state")
    if api_session.environment is not ApiEnvironment.SANDBOX:
        raise HookscopeError(_("{source} is not a sandbox source.").format(source=source.name))
    try:
        return msgspec.json.decode(
            api_session.connection.call(f"POST /sandbox/{endpoint}", body).body, type=reply
        )
    except msgspec.DecodeError:
        raise HookscopeError(_("The sandbox is not running. Start it, and try again.")) from None


def _attach_source(workspace: Workspace, vendor: str, url: str) -> Source:
    if source := sandbox_sources(workspace).get(vendor):
        return change_source(workspace, replace(source, api_url=url))
    name = free_source_name(workspace, vendor if workspace.temporary else f"{vendor}-sandbox")
    return add_source(workspace, Source(name, vendor, api_url=url, sandbox=True))


def _restore_secrets(workspace: Workspace, source: Source, restored: "list[tuple[Endpoint, str]]") -> None:
    """Gives a source back the secrets that were only in memory, and retires those that sign nothing now."""
    if not restored:
        subscription_store.forget_listing(workspace.log, source.name)
    subscription_ids = {None, *(endpoint.id for endpoint, _value in restored)}
    live = [each for each in secrets_of(workspace, source) if each.retired_at is None]
    for secret in live:
        if secret.subscription_id not in subscription_ids:
            retire_secret(workspace, secret)
    lost = {each.key_id or each.subscription_id for each in live if workspace.vault.has_lost(each)}
    lost -= {each.key_id or each.subscription_id for each in live if not workspace.vault.has_lost(each)}
    for endpoint, value in restored:
        if (endpoint.key_id or endpoint.id) in lost:
            with suppress(KeyringError):  # The sandbox must start with no keyring too.
                subscription_id = None if endpoint.key_id else endpoint.id
                add_secret(workspace, source, value, key_id=endpoint.key_id, subscription_id=subscription_id)
