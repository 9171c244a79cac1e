"""Whether the internet can reach the receiver."""

from enum import Enum, auto

from msgspec import Struct

_TEMPORARY_DOMAINS = (".trycloudflare.com", ".ngrok-free.app", ".ngrok-free.dev")


class Phase(Enum):
    OFF = auto()
    STARTING = auto()
    PROVING = auto()
    READY = auto()
    UNREACHABLE = auto()
    """It is still tried, and may come back."""
    DEAD = auto()


class Reach(Struct, frozen=True):
    phase: Phase
    url: str | None = None
    agent: str | None = None
    problem: str | None = None

    @property
    def temporary(self) -> bool:
        return self.url is not None and (self.agent is not None or self.url.endswith(_TEMPORARY_DOMAINS))


class Pace(Struct, frozen=True):
    """In seconds."""

    tick: float = 0.25
    start_within: float = 45
    settle_within: float = 120
    """A new tunnel's name can take over 45 s to resolve."""
    retry_every: float = 3
    ask_agent_every: float = 5
    prove_every: float = 120
