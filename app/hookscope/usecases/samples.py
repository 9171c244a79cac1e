"""Sample traffic, for a first look with no account anywhere. It is signed, and sent over real HTTP."""

from hookscope.errors import HookscopeError
from hookscope.model.source import Source
from hookscope.sender.twists import Twist
from hookscope.usecases import granting, keys, sandboxing, sending, sources, trials, vendor_api
from hookscope.usecases.scenarios import scenario_named
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signature import made_up_secret

# Vendor, scenario, and the deliveries to make: each an event's number, with a twist or without.
_DEMO: list[tuple[str, str, list[int | tuple[int, Twist]]]] = [
    ("apifact", "accepted", [1, 2, 3, 4]),
    ("cufy", "accepted", [1, (2, Twist.TAMPER), 2, 3]),
    ("notta", "test", []),
    ("apifact", "ambiguous", [(1, Twist.STALE), 1, 2]),
    ("notta", "accepted", [2, 4, 1, (4, Twist.DUPLICATE), 3]),
]


def send_first_sample(workspace: Workspace, receiver_url: str) -> Source:
    """Adds a source with a made-up secret, and sends it the events of one accepted invoice."""
    source = sources.add_source(workspace, Source(sources.free_name(workspace, "sample"), "notta"))
    keys.add_secret(workspace, source, made_up_secret(workspace.vendors.require(source.vendor).signature))
    moves = sending.plan(scenario_named(workspace, source, "accepted"))
    for played in sending.play(workspace, source, moves, f"{receiver_url}/{source.name}"):
        if played.outcome.error:
            raise HookscopeError(played.outcome.error)
    return source


def play_demo(workspace: Workspace, receiver_url: str) -> None:
    """Subscribes at the running sandbox as a user would, and has it deliver with every kind of mishap."""
    by_vendor = sandboxing.sandbox_sources(workspace)
    subscribed = {vendor: _subscribe(workspace, source, receiver_url) for vendor, source in by_vendor.items()}
    for vendor, scenario, picks in _DEMO:
        source = by_vendor[vendor]
        if scenario == "test":
            trials.follow(workspace, source, trials.ask_vendor(workspace, source, subscribed[vendor] or ""))
        else:
            script = [(pick, None) if isinstance(pick, int) else pick for pick in picks]
            sandboxing.issue(workspace, source, scenario, script)


def _subscribe(workspace: Workspace, source: Source, receiver_url: str) -> str | None:
    api, url = vendor_api.api_of(workspace, source), f"{receiver_url}/{source.name}"
    if not api.calls.create:
        return sandboxing.make_key(workspace, source, url).subscription_id
    return granting.create(workspace, source, url, api.events, _give_up).subscription_id


def _give_up(given: granting.Handover) -> None:
    raise HookscopeError(given.reason)
