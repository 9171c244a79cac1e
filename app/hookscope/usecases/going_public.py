"""Getting a public URL for the receiver, proving that it leads here, and watching that it still does."""

import secrets
import threading
import time
from collections.abc import Callable

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.reach import Pace, Phase, Reach
from hookscope.model.request import Request
from hookscope.sender.urls import checked_url
from hookscope.store import subscriptions as kept
from hookscope.tunnel.agents import AGENTS, Tunnel
from hookscope.usecases import browsing
from hookscope.usecases.handling import new_sender
from hookscope.usecases.workspace import Workspace

_SECONDS_FOR_A_PROOF = 10


def checked_public_url(url: str) -> str:
    parts = checked_url(url)
    if parts.query or parts.fragment:
        raise HookscopeError(_("Give the URL without a query. Each source's name is added to its end."))
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def prove(workspace: Workspace, url: str) -> None:
    """Raises unless a request sent to the URL turns up in this log. The request is then deleted."""
    nonce, after = f"hookscope-probe-{secrets.token_hex(12)}", browsing.newest_id(workspace)
    with new_sender(_SECONDS_FOR_A_PROOF) as sender:
        request = Request("GET", b"/", ((b"User-Agent", b"Hookscope"),), b"")
        outcome = sender.send(request, f"{url}/{nonce}")
    arrived = browsing.find(workspace, browsing.Query(f"source:inbox {nonce}"), after=after)
    if arrived:
        targets = [each.target for each in browsing.stream(workspace, arrived)]
        browsing.delete(workspace, arrived)
        if f"/{nonce}" not in targets:
            problem = _(
                "It reaches Hookscope under a longer path, where no source receives. Leave the path out."
            )
            raise HookscopeError(problem)
        kept.remember_public_url(workspace.log, url)
        return
    if code := Request("", b"", outcome.headers, b"").header(b"ngrok-error-code"):
        problem = _("ngrok answered with its own error, {code}.").format(code=code.decode("ascii", "replace"))
    else:
        problem = outcome.error or _(
            "Something answered {status} there, but it was not this receiver."
        ).format(status=outcome.status)
    raise HookscopeError(problem)


class Exposure:
    """One public URL, from a tunnel that it starts or from the user. `report` is called on its own thread."""

    def __init__(
        self,
        workspace: Workspace,
        start: Reach,
        local_url: str,
        report: Callable[[Reach], object],
        pace: Pace,
        replaces: "Exposure | None" = None,
    ) -> None:
        """`start` names either an agent or a URL."""
        self._workspace, self._report, self._pace, self._reach = workspace, report, pace, start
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

    def _run(self, local_url: str, replaces: "Exposure | None") -> None:
        try:
            with self._launching:
                if replaces:  # ngrok gives an account's domain to one agent at a time.
                    replaces.stop()
                if self._reach.agent and not self._over.is_set():
                    self._tunnel = AGENTS[self._reach.agent](local_url)
            if url := self._reach.url or self._await_url():
                self._watch(url)
        except HookscopeError as error:
            self._tell(Phase.DEAD, self._reach.url, str(error))
        finally:
            self.stop()

    def _await_url(self) -> str | None:
        deadline = time.monotonic() + self._pace.start_within
        while self._tunnel and self._goes_on():
            if (url := self._tunnel.url()) and self._tunnel.connected():
                return checked_public_url(url)
            if time.monotonic() > deadline:
                raise self._failure(_("{agent} did not connect in time."))
        return None

    def _watch(self, url: str) -> None:
        self._tell(Phase.PROVING, url)
        pace, tunnel = self._pace, self._tunnel
        excused_until = time.monotonic() + (pace.settle_within if tunnel else 0)
        next_proof = next_question = 0.0
        pause = pace.retry_every
        while self._goes_on():
            now = time.monotonic()
            if tunnel and self._reach.phase is Phase.READY and now >= next_question:
                next_question = now + pace.ask_agent_every
                next_proof = next_proof if tunnel.connected() else now
            if now < next_proof and not self._hurry.is_set():
                continue
            self._hurry.clear()
            try:
                prove(self._workspace, url)
            except HookscopeError as error:
                self._tell(Phase.PROVING if now < excused_until else Phase.UNREACHABLE, url, str(error))
                next_proof = time.monotonic() + pause
                if now >= excused_until:
                    pause = min(2 * pause, pace.prove_every)
            else:
                self._tell(Phase.READY, url)
                excused_until, next_proof, pause = 0, now + pace.prove_every, pace.retry_every

    def _goes_on(self) -> bool:
        if self._over.wait(self._pace.tick):
            return False
        if self._tunnel and not self._tunnel.alive:
            raise self._failure(_("{agent} has stopped."))
        return True

    def _failure(self, sentence: str) -> HookscopeError:
        words = [sentence.format(agent=self._reach.agent)]
        if self._tunnel and (said := self._tunnel.last_words):
            words.append(_("It said: “{words}”.").format(words=said.rstrip(".")))
        return HookscopeError(" ".join(words))

    def _tell(self, phase: Phase, url: str | None, problem: str | None = None) -> None:
        reach = Reach(phase, url, self._reach.agent, problem)
        if reach != self._reach and not self._over.is_set():
            self._reach = reach
            self._report(reach)
