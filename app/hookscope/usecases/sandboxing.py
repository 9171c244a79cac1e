"""Starting the sandbox with a source for each vendor, and making things happen in it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.source import Secret, Source
from hookscope.secrets.system import KeyringError
from hookscope.sender.scenarios import Scenario, read_scenarios
from hookscope.sender.twists import Twist
from hookscope.store import subscriptions as kept
from hookscope.usecases import keys, sources
from hookscope.usecases.vendor_api import Stakes, access
from hookscope.usecases.workspace import Workspace

if TYPE_CHECKING:
    from hookscope.sandbox.service import Sandbox

SPEED = 30.0

Script = Sequence[tuple[int, Twist | None]]


def start(workspace: Workspace, first_port: int = 0, speed: float = SPEED) -> "Sandbox":
    """Its sources are added, or pointed at it if an earlier sandbox left them."""
    from hookscope.sandbox.service import Sandbox  # aiohttp is slow to import.

    sandbox = Sandbox(first_port, speed)
    try:
        for vendor, url in sandbox.urls.items():
            _point(workspace, vendor, url)
    except BaseException:
        sandbox.stop()
        raise
    return sandbox


def stop(workspace: Workspace, sandbox: "Sandbox") -> None:
    """Its sources forget its ports, which another program may take next."""
    sandbox.stop()
    with suppress(HookscopeError):
        for source in sandbox_sources(workspace).values():
            if source.api_url in sandbox.urls.values():
                sources.change_source(workspace, replace(source, api_url=None))


def sandbox_sources(workspace: Workspace) -> dict[str | None, Source]:
    """By vendor."""
    return {source.vendor: source for source in sources.all_sources(workspace) if source.sandbox}


def scenarios_of(source: Source) -> list[Scenario]:
    """What can happen to a document in the sandbox."""
    found = read_scenarios(RESOURCES / "scenarios" / f"{source.vendor}.toml")
    return [scenario for scenario in found if scenario.name != "test"]


def issue(workspace: Workspace, source: Source, scenario: str, script: Script | None = None) -> str:
    """Returns the new document's id. Its events follow, to whatever is subscribed."""
    return _ask(workspace, source, "documents", {"scenario": scenario, "script": script})["id"]


def make_key(workspace: Workspace, source: Source, url: str) -> Secret:
    """For a vendor whose URL and keys are set on its own site. The old key stays live."""
    if not workspace.vendors.require(source.vendor).signature.key_id_header:
        raise HookscopeError(_("{source} gets its secrets by subscribing.").format(source=source.name))
    keys.check_room_for_secret(workspace)
    made = _ask(workspace, source, "keys", {"url": url})
    return keys.add_secret(workspace, source, made["secret"], key_id=made["key_id"])


def _ask(workspace: Workspace, source: Source, what: str, body: Mapping[str, object]) -> dict[str, str]:
    way = access(workspace, source, "state")
    if way.stakes is not Stakes.SANDBOX:
        raise HookscopeError(_("{source} is not a sandbox source.").format(source=source.name))
    try:
        return msgspec.json.decode(
            way.connection.call(f"POST /sandbox/{what}", body).body, type=dict[str, str]
        )
    except msgspec.DecodeError:
        raise HookscopeError(_("The sandbox is not running. Start it, and try again.")) from None


def _point(workspace: Workspace, vendor: str, url: str) -> None:
    source = sandbox_sources(workspace).get(vendor)
    if source is None:
        name = sources.free_name(workspace, vendor if workspace.throwaway else f"{vendor}-sandbox")
        sources.add_source(workspace, Source(name, vendor, api_url=url, sandbox=True))
        return
    sources.change_source(workspace, replace(source, api_url=url))
    # The earlier sandbox took its subscriptions with it, so its secrets will sign nothing again.
    kept.forget_listing(workspace.log, source.name)
    for secret in keys.secrets_of(workspace, source):
        try:
            keys.remove_secret(workspace, secret)
        except KeyringError:  # The sandbox must start with no keyring too. A later start tries again.
            keys.retire_secret(workspace, secret)
