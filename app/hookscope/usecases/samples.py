"""Sample traffic, for a first look with no account anywhere. It is signed, and sent over real HTTP."""

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.model.source import Source
from hookscope.sender.twists import Move, Twist
from hookscope.usecases import keys, sending, sources
from hookscope.usecases.scenarios import scenario_named
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signature import made_up_secret

# Source, scenario, and the deliveries to make: each an event's number, with a twist or without.
_DEMO: list[tuple[str, str, list[int | tuple[int, Twist]]]] = [
    ("apifact", "accepted", [1, 2, 3, 4]),
    ("cufy", "accepted", [1, (2, Twist.TAMPER), 2, 3]),
    ("notta", "test", [1]),
    ("apifact", "ambiguous", [(1, Twist.STALE), 1, 2]),
    ("notta", "accepted", [2, 4, 1, (4, Twist.DUPLICATE), 3]),
]


def send_first_sample(workspace: Workspace, receiver_url: str) -> Source:
    """Adds a source with a made-up secret, and sends it the events of one accepted invoice."""
    source = _source_with_secret(workspace, Source(sources.free_name(workspace, "sample"), "notta"))
    _send(workspace, source, sending.plan(scenario_named(workspace, source, "accepted")), receiver_url)
    return source


def send_demo_traffic(workspace: Workspace, receiver_url: str) -> None:
    for vendor in sorted({vendor for vendor, _scenario, _picks in _DEMO}):
        _source_with_secret(workspace, Source(vendor, vendor))
    for name, scenario, picks in _DEMO:
        source = sources.source_named(workspace, name)
        events = sending.plan(scenario_named(workspace, source, scenario))
        _send(workspace, source, [_picked(events, pick) for pick in picks], receiver_url)


def _picked(events: list[Move], pick: int | tuple[int, Twist]) -> Move:
    return events[pick - 1] if isinstance(pick, int) else replace(events[pick[0] - 1], twist=pick[1])


def _source_with_secret(workspace: Workspace, source: Source) -> Source:
    source = sources.add_source(workspace, source)
    scheme = workspace.vendors.require(source.vendor).signature
    keys.add_secret(
        workspace, source, made_up_secret(scheme), key_id="key-1" if scheme.key_id_header else None
    )
    return source


def _send(workspace: Workspace, source: Source, moves: list[Move], receiver_url: str) -> None:
    for played in sending.play(workspace, source, moves, f"{receiver_url}/{source.name}"):
        if played.outcome.error:
            raise HookscopeError(played.outcome.error)
