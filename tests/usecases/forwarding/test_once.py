"""Every verified event reaches each destination once and in order, whatever happens meanwhile."""

import random
from contextlib import ExitStack

import pytest

from hookscope.usecases.forwarding import controls
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.forwarding.status import status_of
from hookscope.usecases.forwarding.worker import run_forwarder
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.workspace import Workspace
from tests.support.forwarding import add_destination
from tests.support.handler import free_port, serving_handler
from tests.support.logs import logged
from tests.support.traffic import SECRET, eventually

LATE_SECRET = "added late"


class App:
    """A handler that can be down, busy, or refuse some events."""

    def __init__(self, running):
        self.applied, self.refused, self.busy, self.picky = [], set(), False, False
        self.port, self._running = free_port(), running
        running.enter_context(serving_handler(self.port, answer=self._answer))

    def become(self, busy):
        """`busy` is False, a status, or "down"."""
        was_down, self.busy = self.busy == "down", busy
        if busy == "down":
            self._running.close()
        elif was_down:
            self._running.enter_context(serving_handler(self.port, answer=self._answer))

    def _answer(self, request):
        event = request.body.split(b'"')[3].decode()
        if self.busy:
            return 503 if self.busy == "down" else self.busy
        if self.picky and int(event) % 2:
            self.refused.add(event)
            return 500
        self.applied.append(event)
        return 204


@pytest.mark.parametrize("seed", range(6))
def test_over_restarts_outages_late_secrets_and_repeats(workspace, add_source, arrive, seed):
    chance, source, sent = random.Random(seed), add_source(), {}
    with ExitStack() as stack:
        apps = [App(stack.enter_context(ExitStack())) for _each in range(2)]
        destinations = [
            add_destination(workspace, f"127.0.0.1:{app.port}", f"app{n}") for n, app in enumerate(apps)
        ]
        running = stack.enter_context(ExitStack())

        def restart():
            running.close()
            running.enter_context(run_forwarder(Workspace(workspace.folders)))

        def wait_until_quiet():
            eventually(
                lambda: all(
                    app.busy
                    or (status := status_of(workspace, each)).destination.paused
                    or not status.waiting
                    for app, each in zip(apps, all_destinations(workspace), strict=True)
                )
            )

        restart()
        for turn in range(70):
            luck, which = chance.random(), chance.randrange(2)
            if turn == 45:
                add_secret(workspace, source, LATE_SECRET)
            elif luck < 0.4 or not sent:
                sent[str(turn)] = chance.choice([SECRET, SECRET, LATE_SECRET])
                arrive(str(turn), secret=sent[str(turn)])
            elif luck < 0.55:
                event = chance.choice(list(sent))
                arrive(event, secret=chance.choice([sent[event], sent[event], "forged"]))
            elif luck < 0.7:
                if (busy := chance.choice([False, False, "down", 503, 429])) == "down":
                    running.close()  # A reply that is lost on its way would rightly be a second try.
                apps[which].become(busy)
                if busy == "down":
                    restart()
            elif luck < 0.77:
                apps[which].picky = not apps[which].picky
            elif luck < 0.84:
                chance.choice([controls.pause, controls.resume])(workspace, destinations[which])
            elif luck < 0.92:
                restart()
            else:
                wait_until_quiet()
        for app, destination in zip(apps, destinations, strict=True):
            app.become(False)
            controls.resume(workspace, destination)
        wait_until_quiet()

        for app, destination in zip(apps, destinations, strict=True):
            failed = {
                delivery.event_id
                for delivery in logged(workspace)
                for each in send_history(workspace, delivery.id).forwards
                if (each.destination_id, each.state) == (destination.id, "failed")
            }
            assert sorted([*app.applied, *failed]) == sorted(sent)
            prompt = [int(each) for each in app.applied if sent[each] == SECRET and each not in app.refused]
            assert prompt == sorted(prompt)
            app.picky = False
            controls.send_again(workspace, destination)
        wait_until_quiet()
    assert [sorted(app.applied) for app in apps] == [sorted(sent)] * 2
    assert logged(workspace, "is:forward_failed") == []
