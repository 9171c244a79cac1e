"""Getting a public URL for the receiver, proving that it leads here, and watching that it still does."""

import secrets
import threading
import time
from collections.abc import Callable

from hookscope.errors import HookscopeError
from hookscope.http_client.client import new_client
from hookscope.http_client.urls import checked_url
from hookscope.i18n import _
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.model.request import Request
from hookscope.store import subscriptions as subscription_store
from hookscope.tunnel.agents import AGENTS, Tunnel
from hookscope.usecases.deliveries.query import (
    Query,
    delete_deliveries,
    find_deliveries,
    newest_id,
    stream_deliveries,
)
from hookscope.usecases.workspace import Workspace

_PROBE_TIMEOUT = 10


def checked_public_url(url: str) -> str:
    """Validates a public base URL, and returns it in its normal form."""
    parts = checked_url(url)
    if parts.query or parts.fragment:
        raise HookscopeError(_("Give the URL without a query. Each source's name is added to its end."))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def probe_public_url(workspace: Workspace, url: str) -> None:
    """Sends a request to the URL, and raises unless it reaches this log. It is then deleted."""
    nonce, after = f"hookscope-probe-{secrets.token_hex(12)}", newest_id(workspace)
    with new_client(_PROBE_TIMEOUT) as client:
        request = Request("GET", b"/", ((b"User-Agent", b"Hookscope"),), b"")
        response = client.send(request, f"{url}/{nonce}")
    arrived = find_deliveries(workspace, Query(f"source:inbox {nonce}"), after=after)
    if arrived:
        targets = [each.target for each in stream_deliveries(workspace, arrived)]
        delete_deliveries(workspace, arrived)
        if f"/{nonce}" not in targets:
            problem = _(
                "It reaches Hookscope under a longer path, where no source receives. Leave the path out."
            )
            raise HookscopeError(problem)
        subscription_store.remember_public_url(workspace.log, url)
        return
    if code := response.header(b"ngrok-error-code"):
        problem = _("ngrok answered with its own error, {code}.").format(code=code.decode("ascii", "replace"))
    else:
        problem = response.error or _(
            "Something answered {status} there, but it was not this receiver."
        ).format(status=response.status)
    raise HookscopeError(problem)


class PublicUrlMonitor:
    """Keeps checking a public URL, a tunnel's or the user's. `report` is called on a background thread."""

    def __init__(
        self,
        workspace: Workspace,
        start: PublicUrlState,
        local_url: str,
        report: Callable[[PublicUrlState], object],
        timings: TunnelTimings,
        replaces: "PublicUrlMonitor | None" = None,
    ) -> None:
        """`start` names either an agent or a URL."""
        self._workspace, self._report, self._timings, self._state = workspace, report, timings, start
        self._stopped, self._check_requested = threading.Event(), threading.Event()
        self._tunnel: Tunnel | None = None
        self._tunnel_lock = threading.Lock()
        threading.Thread(target=self._run, args=[local_url, replaces], name="public-url", daemon=True).start()

    def check_now(self) -> None:
        self._check_requested.set()

    def stop(self) -> None:
        """Stops checking, and waits until the tunnel has ended."""
        self._stopped.set()
        with self._tunnel_lock:
            if self._tunnel:
                self._tunnel.stop()

    def _run(self, local_url: str, replaces: "PublicUrlMonitor | None") -> None:
        try:
            with self._tunnel_lock:
                if replaces:  # ngrok gives an account's domain to one agent at a time.
                    replaces.stop()
                if self._state.agent and not self._stopped.is_set():
                    self._tunnel = AGENTS[self._state.agent](local_url)
            if url := self._state.url or self._wait_for_url():
                self._monitor(url)
        except HookscopeError as error:
            self._set_state(PublicUrlPhase.DEAD, self._state.url, str(error))
        finally:
            self.stop()

    def _wait_for_url(self) -> str | None:
        deadline = time.monotonic() + self._timings.start_timeout
        while self._tunnel and self._wait_tick():
            if (url := self._tunnel.url()) and self._tunnel.connected():
                return checked_public_url(url)
            if time.monotonic() > deadline:
                raise self._failure(_("{agent} did not connect in time."))
        return None

    def _monitor(self, url: str) -> None:
        self._set_state(PublicUrlPhase.PROVING, url)
        timings, tunnel = self._timings, self._tunnel
        grace_until = time.monotonic() + (timings.dns_timeout if tunnel else 0)
        next_probe = next_agent_check = 0.0
        pause = timings.retry_every
        while self._wait_tick():
            now = time.monotonic()
            if tunnel and self._state.phase is PublicUrlPhase.READY and now >= next_agent_check:
                next_agent_check = now + timings.ask_agent_every
                next_probe = next_probe if tunnel.connected() else now
            if now < next_probe and not self._check_requested.is_set():
                continue
            self._check_requested.clear()
            try:
                probe_public_url(self._workspace, url)
            except HookscopeError as error:
                self._set_state(
                    PublicUrlPhase.PROVING if now < grace_until else PublicUrlPhase.UNREACHABLE,
                    url,
                    str(error),
                )
                next_probe = time.monotonic() + pause
                if now >= grace_until:
                    pause = min(2 * pause, timings.probe_every)
            else:
                self._set_state(PublicUrlPhase.READY, url)
                grace_until, next_probe, pause = 0, now + timings.probe_every, timings.retry_every

    def _wait_tick(self) -> bool:
        """Waits one tick. Returns False if the monitor was stopped, and raises if the tunnel has died."""
        if self._stopped.wait(self._timings.tick):
            return False
        if self._tunnel and not self._tunnel.alive:
            raise self._failure(_("{agent} has stopped."))
        return True

    def _failure(self, sentence: str) -> HookscopeError:
        sentences = [sentence.format(agent=self._state.agent)]
        if self._tunnel and (output := self._tunnel.last_error):
            sentences.append(_("It said: “{words}”.").format(words=output.rstrip(".")))
        return HookscopeError(" ".join(sentences))

    def _set_state(self, phase: PublicUrlPhase, url: str | None, problem: str | None = None) -> None:
        state = PublicUrlState(phase, url, self._state.agent, problem)
        if state != self._state and not self._stopped.is_set():
            self._state = state
            self._report(state)
