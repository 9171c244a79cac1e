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
    parts = checked_url(url)
    if parts.query or parts.fragment:
        raise HookscopeError(_("Give the URL without a query. Each source's name is added to its end."))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def probe_public_url(workspace: Workspace, url: str) -> None:
    """Raises unless a request sent to the URL turns up in this log. The request is then deleted."""
    nonce, after = f"hookscope-probe-{secrets.token_hex(12)}", newest_id(workspace)
    with new_client(_PROBE_TIMEOUT) as sender:
        request = Request("GET", b"/", ((b"User-Agent", b"Hookscope"),), b"")
        response = sender.send(request, f"{url}/{nonce}")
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
    """One public URL, from a tunnel that it starts or from the user. `report` is called on its own thread."""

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
        self._over, self._hurry = threading.Event(), threading.Event()
        self._tunnel: Tunnel | None = None
        self._launching = threading.Lock()
        threading.Thread(target=self._run, args=[local_url, replaces], name="public-url", daemon=True).start()

    def check_now(self) -> None:
        self._hurry.set()

    def stop(self) -> None:
        """Returns once the tunnel has ended."""
        self._over.set()
        with self._launching:
            if self._tunnel:
                self._tunnel.stop()

    def _run(self, local_url: str, replaces: "PublicUrlMonitor | None") -> None:
        try:
            with self._launching:
                if replaces:  # ngrok gives an account's domain to one agent at a time.
                    replaces.stop()
                if self._state.agent and not self._over.is_set():
                    self._tunnel = AGENTS[self._state.agent](local_url)
            if url := self._state.url or self._await_url():
                self._watch(url)
        except HookscopeError as error:
            self._tell(PublicUrlPhase.DEAD, self._state.url, str(error))
        finally:
            self.stop()

    def _await_url(self) -> str | None:
        deadline = time.monotonic() + self._timings.start_timeout
        while self._tunnel and self._goes_on():
            if (url := self._tunnel.url()) and self._tunnel.connected():
                return checked_public_url(url)
            if time.monotonic() > deadline:
                raise self._failure(_("{agent} did not connect in time."))
        return None

    def _watch(self, url: str) -> None:
        self._tell(PublicUrlPhase.PROVING, url)
        timings, tunnel = self._timings, self._tunnel
        excused_until = time.monotonic() + (timings.dns_timeout if tunnel else 0)
        next_proof = next_question = 0.0
        pause = timings.retry_every
        while self._goes_on():
            now = time.monotonic()
            if tunnel and self._state.phase is PublicUrlPhase.READY and now >= next_question:
                next_question = now + timings.ask_agent_every
                next_proof = next_proof if tunnel.connected() else now
            if now < next_proof and not self._hurry.is_set():
                continue
            self._hurry.clear()
            try:
                probe_public_url(self._workspace, url)
            except HookscopeError as error:
                self._tell(
                    PublicUrlPhase.PROVING if now < excused_until else PublicUrlPhase.UNREACHABLE,
                    url,
                    str(error),
                )
                next_proof = time.monotonic() + pause
                if now >= excused_until:
                    pause = min(2 * pause, timings.probe_every)
            else:
                self._tell(PublicUrlPhase.READY, url)
                excused_until, next_proof, pause = 0, now + timings.probe_every, timings.retry_every

    def _goes_on(self) -> bool:
        if self._over.wait(self._timings.tick):
            return False
        if self._tunnel and not self._tunnel.alive:
            raise self._failure(_("{agent} has stopped."))
        return True

    def _failure(self, sentence: str) -> HookscopeError:
        words = [sentence.format(agent=self._state.agent)]
        if self._tunnel and (said := self._tunnel.last_words):
            words.append(_("It said: “{words}”.").format(words=said.rstrip(".")))
        return HookscopeError(" ".join(words))

    def _tell(self, phase: PublicUrlPhase, url: str | None, problem: str | None = None) -> None:
        state = PublicUrlState(phase, url, self._state.agent, problem)
        if state != self._state and not self._over.is_set():
            self._state = state
            self._report(state)
