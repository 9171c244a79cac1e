"""Playing a scenario at a URL, signed with a source's secret."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Envelope
from hookscope.model.json_text import is_json
from hookscope.model.progress import Progress, unwatched
from hookscope.model.reply import Outcome
from hookscope.model.request import Request
from hookscope.model.source import Key, Source
from hookscope.sender.compose import as_vendor, tampered
from hookscope.sender.scenarios import Scenario, requests_of
from hookscope.sender.twists import DELAY_SECONDS, Move, Twist, moves_for
from hookscope.sender.urls import checked_url
from hookscope.usecases.handling import new_sender
from hookscope.usecases.keys import live_keys
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile

_WELL_PAST_TOLERANCE = 600


class Played(Struct, frozen=True):
    move: Move
    envelope: Envelope
    outcome: Outcome

    @property
    def as_expected(self) -> bool:
        """A good delivery was accepted, or a spoiled one was refused."""
        spoiled = self.move.twist in (Twist.TAMPER, Twist.STALE)
        return self.outcome.status is not None and self.outcome.ok != spoiled


def plan(
    scenario: Scenario, values: Mapping[str, str] | None = None, twists: Collection[Twist] = (), seed: int = 0
) -> list[Move]:
    requests = requests_of(scenario, values or {}, now_ms())
    # A value that stands for a number has no quotes. The handler must not get the blame for a typo in it.
    if not _all_json(requests) and _all_json(requests_of(scenario, {}, now_ms())):
        raise HookscopeError(
            _("With these values the body is not JSON. Give a number where one is expected.")
        )
    return moves_for(requests, twists, seed)


def word_on_dropped(scenario: Scenario, moves: Sequence[Move]) -> str | None:
    """A dropped event gets no reply, so nothing else would tell which it was."""
    count = len(scenario.events)
    for number in set(range(1, count + 1)) - {move.number for move in moves}:
        return _("Event {number} of {count} was dropped.").format(number=number, count=count)
    return None


def play(
    workspace: Workspace, source: Source, moves: Sequence[Move], url: str, progress: Progress = unwatched
) -> Iterator[Played]:
    """One at a time, each signed as it leaves. It ends early if the URL does not answer."""
    checked_url(url)
    profile, key = workspace.vendors.require(source.vendor), live_keys(workspace, source)[0]
    with new_sender(profile.transport.timeout) as sender:
        for done, move in enumerate(moves):
            progress(done, len(moves))
            if move.twist is Twist.DELAY:
                time.sleep(DELAY_SECONDS)
            outcome = sender.send(signed(profile, key, move), url, partial(progress, done, len(moves)))
            yield Played(move, read_envelope(profile, source, Payload(move.request)), outcome)
            if outcome.status is None:
                return


def signed(profile: Profile, key: Key, move: Move, offset: int = 0) -> Request:
    """`offset` moves the signing time, in seconds."""
    assert key.value is not None
    if move.twist is Twist.STALE:
        offset -= profile.signature.tolerance + _WELL_PAST_TOLERANCE
    seconds = now_ms() // 1000 + offset
    request = as_vendor(profile, move.request, key.value, seconds, key.secret.key_id, move.attempt)
    return tampered(request) if move.twist is Twist.TAMPER else request


def _all_json(requests: Sequence[Request]) -> bool:
    return all(is_json(request.body) for request in requests)
