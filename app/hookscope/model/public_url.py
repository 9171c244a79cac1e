"""Whether the internet can reach the receiver."""

from enum import Enum, auto

from msgspec import Struct

_TEMPORARY_DOMAINS = (".trycloudflare.com", ".ngrok-free.app", ".ngrok-free.dev")


class PublicUrlPhase(Enum):
    OFF = auto()
    STARTING = auto()
    PROVING = auto()
    READY = auto()
    UNCONFIRMED = auto()
    """This machine cannot look its name up, which says nothing of whether the vendors can."""
    UNREACHABLE = auto()
    """It is still tried, and may come back."""
    DEAD = auto()


class PublicUrlState(Struct, frozen=True):
    """The public URL, its tunnel agent, and whether it is known to work."""

    phase: PublicUrlPhase
    url: str | None = None
    agent: str | None = None
    problem: str | None = None

    @property
    def usable(self) -> bool:
        return self.phase in (PublicUrlPhase.READY, PublicUrlPhase.UNCONFIRMED)

    @property
    def temporary(self) -> bool:
        return self.url is not None and (self.agent is not None or self.url.endswith(_TEMPORARY_DOMAINS))


class TunnelTimings(Struct, frozen=True):
    """The timeouts and intervals for watching a tunnel, in seconds."""

    tick: float = 0.25
    start_timeout: float = 45
    first_lookup_after: float = 20
    """A look-up before a new name exists is remembered as a failure for up to 30 minutes."""
    dns_timeout: float = 120
    """A new tunnel's name can take over 45 s to resolve."""
    retry_every: float = 3
    ask_agent_every: float = 5
    probe_every: float = 1800
    """While the agent says that it is connected. ngrok's free plan allows 20,000 requests a month."""
    probe_without_agent_every: float = 300
