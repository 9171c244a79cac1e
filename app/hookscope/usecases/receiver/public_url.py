"""Getting a public URL for the receiver, proving that it leads here, and watching that it still does."""

import socket
import threading
import time
from collections import deque
from collections.abc import Callable

from hookscope.errors import HookscopeError
from hookscope.http_client.client import new_client
from hookscope.http_client.urls import checked_url
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.model.request import Request
from hookscope.receiver.probe import expecting_probe
from hookscope.receiver.public_address import PublicUrlRecord, current_public_url
from hookscope.store import deletion
from hookscope.store import subscriptions as subscription_store
from hookscope.tunnel.agents import AGENTS, Tunnel
from hookscope.usecases.deliveries.query import (
    Query,
    find_deliveries,
    newest_id,
    stream_deliveries,
)
from hookscope.usecases.workspace import Workspace

_PROBE_TIMEOUT = 10
_sent_probes: deque[str] = deque(maxlen=100)
"""The names of this process's latest probes, which nobody else can guess."""


class UnresolvedName(HookscopeError):
    """This machine cannot look up a public URL's name."""


def checked_public_url(url: str) -> str:
    """Validates a public base URL, and returns it in its normal form."""
    parts = checked_url(url)
    if parts.query or parts.fragment:
        raise HookscopeError(_("Give the URL without a query. Each source's name is added to its end."))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def starting_state(agent: str | None, url: str | None) -> PublicUrlState:
    """Returns the state in which a monitor starts: of a tunnel with `agent`, or of the user's own `url`."""
    if agent:
        return PublicUrlState(PublicUrlPhase.STARTING, agent=agent)
    return PublicUrlState(PublicUrlPhase.PROVING, checked_public_url(url or ""))


def usable_public_url(workspace: Workspace) -> str | None:
    """Returns the public URL that vendors can be given now, whichever process is watching it."""
    state = current_public_url(workspace.folders.data)
    return state.url if state and state.usable else None


def probe_public_url(workspace: Workspace, url: str) -> None:
    """Sends a request to the URL, and raises unless it reaches this log. It is then deleted."""
    after = newest_id(workspace)
    with expecting_probe(workspace.folders.data) as nonce, new_client(_PROBE_TIMEOUT) as client:
        _sent_probes.append(nonce)
        request = Request("GET", b"/", ((b"User-Agent", b"Hookscope"),), b"")
        response = client.send(request, f"{url}/{nonce}")
    arrived = find_deliveries(workspace, Query(f"source:inbox {nonce}"), after=after)
    if arrived:
        targets = [each.target for each in stream_deliveries(workspace, arrived)]
        deletion.delete_rows(workspace.log, arrived)
        if f"/{nonce}" not in targets:
            problem = _(
                "It reaches Hookscope under a longer path, where no source receives. Leave the path out."
            )
            raise HookscopeError(problem)
        subscription_store.remember_public_url(workspace.log, url)
        return
    if response.status is None and not _resolves(host := checked_url(url).hostname or ""):
        problem = _(
            "This machine cannot look up {host}, so the URL is unconfirmed. Vendors may reach it anyway."
        )
        raise UnresolvedName(problem.format(host=host))
    if code := response.header(b"ngrok-error-code"):
        problem = _("ngrok answered with its own error, {code}.").format(code=code.decode("ascii", "replace"))
    else:
        problem = response.error or _(
            "Something answered {status} there, but it was not this receiver."
        ).format(status=response.status)
    raise HookscopeError(problem)


def is_own_probe(delivery: Delivery) -> bool:
    """Returns whether a delivery is one of this process's checks of a public URL."""
    return delivery.method == "GET" and delivery.target.rpartition("/")[2] in _sent_probes


def _resolves(host: str) -> bool:
    try:
        return bool(socket.getaddrinfo(host, None))
    except (socket.gaierror, UnicodeError):
        return False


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
        self._record = PublicUrlRecord(workspace.folders.data)
        threading.Thread(target=self._run, args=[local_url, replaces], name="public-url", daemon=True).start()

    def check_now(self) -> None:
        self._check_requested.set()

    def stop(self) -> None:
        """Stops checking, and waits until the tunnel has ended."""
        self._stopped.set()
        self._record.close()
        with self._tunnel_lock:
            if self._tunnel:
                self._tunnel.stop()

    def _run(self, local_url: str, replaces: "PublicUrlMonitor | None") -> None:
        try:
            with self._tunnel_lock:
                if replaces:  # ngrok gives an account's domain to one agent at a time.
                    replaces.stop()
            agent = self._state.agent
            if url := self._connect(AGENTS[agent], local_url) if agent else self._state.url:
                self._monitor(url)
        except HookscopeError as error:
            self._set_state(PublicUrlPhase.DEAD, self._state.url, str(error))
        finally:
            self.stop()

    def _connect(self, kind: type[Tunnel], local_url: str) -> str | None:
        """Starts a tunnel, or its fallback if it cannot connect. Returns its URL, or None if stopped."""
        with self._tunnel_lock:
            if self._tunnel:
                self._tunnel.stop()
            if self._stopped.is_set():
                return None
            tunnel = self._tunnel = kind(local_url)
        deadline, fallback = time.monotonic() + self._timings.start_timeout, tunnel.fallback()
        while not self._stopped.wait(self._timings.tick):
            alive, late = tunnel.alive, time.monotonic() > deadline
            if alive and (url := tunnel.url()) and tunnel.connected():
                return checked_public_url(url)
            if fallback and (tunnel.blocked or late):
                return self._connect(fallback, local_url)
            if late or not alive:
                raise self._failure(
                    _("{agent} did not connect in time.") if alive else _("{agent} has stopped.")
                )
        return None

    def _monitor(self, url: str) -> None:
        self._set_state(PublicUrlPhase.PROVING, url)
        timings, tunnel, started = self._timings, self._tunnel, time.monotonic()
        first_probe = started + (timings.first_lookup_after if tunnel and tunnel.has_new_name else 0)
        grace_until = started + (timings.dns_timeout if tunnel else 0)
        next_probe = next_agent_check = 0.0
        pause, connected = timings.retry_every, tunnel is not None
        while self._wait_tick():
            now = time.monotonic()
            if tunnel and now >= next_agent_check:
                next_agent_check = now + timings.ask_agent_every
                if connected != (connected := tunnel.connected()):
                    next_probe, pause = now, timings.retry_every
            if now < first_probe or (now < next_probe and not self._check_requested.is_set()):
                continue
            self._check_requested.clear()
            interval = timings.probe_every if connected else timings.probe_without_agent_every
            if self._probe(url, patient=now < grace_until):
                grace_until, next_probe, pause = 0, now + interval, timings.retry_every
            else:
                next_probe = time.monotonic() + pause
                pause = pause if now < grace_until else min(2 * pause, interval)

    def _probe(self, url: str, *, patient: bool) -> bool:
        """Probes the URL, reports the state, and returns whether it is proved."""
        try:
            probe_public_url(self._workspace, url)
        except HookscopeError as error:
            phase = PublicUrlPhase.PROVING if patient else PublicUrlPhase.UNREACHABLE
            tunnel = self._tunnel
            if isinstance(error, UnresolvedName) and (tunnel is None or tunnel.connected()):
                phase = PublicUrlPhase.UNCONFIRMED
                if tunnel:  # Subscriptions made on it must be found once it is gone.
                    subscription_store.remember_public_url(self._workspace.log, url)
            self._set_state(phase, url, str(error))
            return False
        self._set_state(PublicUrlPhase.READY, url)
        return True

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
        self._record.update(state)
        if state != self._state and not self._stopped.is_set():
            self._state = state
            self._report(state)
