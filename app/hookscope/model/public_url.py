"""Whether the internet can reach the receiver."""

from enum import Enum, auto

from msgspec import Struct

_TEMPORARY_DOMAINS = (".trycloudflare.com", ".ngrok-free.app", ".ngrok-free.dev")


class PublicUrlPhase(Enum):
    OFF = auto()
    STARTING = auto()
    PROVING = auto()
    READY = auto()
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
    def temporary(self) -> bool:
        return self.url is not None and (self.agent is not None or self.url.endswith(_TEMPORARY_DOMAINS))


class TunnelTimings(Struct, frozen=True):
    """The timeouts and intervals for watching a tunnel, in seconds."""

    tick: float = 0.25
    start_timeout: float = 45
    dns_timeout: float = 120
    """A new tunnel's name can take over 45 s to resolve."""
    retry_every: float = 3
    ask_agent_every: float = 5
    probe_every: float = 120
