"""The public URL of `listen`: starting it, printing how it fares, and naming subscriptions left behind."""

import json
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from hookscope.cli.listen_output import print_in_background
from hookscope.errors import HookscopeError
from hookscope.i18n import _, ngettext
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.text import visible
from hookscope.usecases.receiver.public_url import PublicUrlMonitor
from hookscope.usecases.subscriptions.repoint import (
    TunnelSubscription,
    active_on,
    on_stale_urls,
    paused_on,
    refresh_listings,
)
from hookscope.usecases.workspace import Workspace

_FLUSH_TIMEOUT = 1


class ListenPublicUrl:
    """Watches a public URL while `listen` runs. The URL goes to standard output, and the rest to `warn`."""

    def __init__(
        self, workspace: Workspace, first: PublicUrlState, as_json: bool, warn: Callable[[str], object]
    ) -> None:
        self._workspace, self._state, self._as_json, self._warn = workspace, first, as_json, warn
        self._monitor: PublicUrlMonitor | None = None
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._printer = print_in_background(iter(self._lines.get, None), sys.stdout)
        self._was_usable = False
        self.failure: str | None = None
        """Why the tunnel ended, if it did so unasked."""

    def start(self, local_url: str, on_dead: Callable[[], object]) -> None:
        def report(state: PublicUrlState) -> None:
            self._report(state)
            if self.failure:
                on_dead()

        if self._monitor is None:
            if self._state.agent:
                self._warn(_("Starting {agent}…").format(agent=self._state.agent))
            self._monitor = PublicUrlMonitor(self._workspace, self._state, local_url, report, TunnelTimings())

    def stop(self) -> None:
        """Ends the tunnel, and names the subscriptions that vendors will go on trying."""
        if self._monitor:
            self._monitor.stop()
        self._lines.put(None)
        self._printer.join(_FLUSH_TIMEOUT)
        if self._state.url and self._state.temporary:
            with suppress(HookscopeError):
                for each in active_on(self._workspace, [self._state.url]):
                    text = _(
                        "Subscription {id} of {source} still points at the tunnel, and the vendor may "
                        "disable it. Run `{command}`, or `hookscope subs move` with the next tunnel."
                    )
                    self._advise(text, each, "pause" if each.changeable else "delete")

    def _report(self, state: PublicUrlState) -> None:
        before, self._state = self._state, state
        if (state.phase, state.url) == (before.phase, before.url):
            return
        if self._as_json:
            record = {"state": state.phase.name.lower(), "url": state.url, "problem": state.problem}
            self._lines.put(json.dumps({"type": "public_url", **record}))
        elif state.usable:
            self._lines.put(visible(f"public on {state.url}"))
        if state.phase is PublicUrlPhase.DEAD:
            text = _("The tunnel is down, so no vendor can deliver. {reason}")
            self.failure = text.format(reason=state.problem)
        elif state.phase is PublicUrlPhase.PROVING:
            self._warn(_("Checking {url}…").format(url=state.url))
        elif state.phase is PublicUrlPhase.UNREACHABLE:
            text = _("{url} does not reach the receiver. {reason}")
            self._warn(text.format(url=state.url, reason=state.problem))
        elif state.problem:
            self._warn(state.problem)
        if state.url and state.usable and not self._was_usable:
            self._was_usable = True
            with suppress(HookscopeError):  # The receiver reports a log that cannot be read.
                self._name_those_left_behind(state.url)

    def _name_those_left_behind(self, url: str) -> None:
        refresh_listings(self._workspace)
        if count := len(on_stale_urls(self._workspace, url)):
            text = ngettext(
                "{count} subscription still points at an earlier public URL.",
                "{count} subscriptions still point at an earlier public URL.",
                count,
            )
            self._warn(text.format(count=count) + " " + _("Run `hookscope subs move`."))
        for each in paused_on(self._workspace, url):
            self._advise(_("Subscription {id} of {source} is paused. Run `{command}`."), each, "resume")

    def _advise(self, text: str, subscribed: TunnelSubscription, verb: str) -> None:
        source, identity = subscribed.source.name, subscribed.subscription.id
        command = shlex.join(["hookscope", "subs", verb, source, identity])
        self._warn(text.format(id=identity, source=source, command=command))
