"""What a receiver reports, and what it can be told."""

from enum import Enum, auto

from msgspec import Struct

from hookscope.i18n import _
from hookscope.model.reply_rule import ReplyRule

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8787


class Listening(Struct, frozen=True):
    host: str
    port: int

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        """Where a program on this machine reaches it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{Listening(host, self.port).address}"


class StopReason(Enum):
    PORT = auto()
    OTHER_INSTANCE = auto()
    LOG = auto()
    DIED = auto()


class Stopped(Struct, frozen=True):
    reason: StopReason
    message: str
    other: Listening | None = None
    """Where the other instance listens."""


def died(exit_code: int | None) -> Stopped:
    message = _("The receiver stopped unexpectedly (exit code {code}). All that it answered is in the log.")
    return Stopped(StopReason.DIED, message.format(code=exit_code))


class StorageStatus(Struct, frozen=True):
    """The log cannot be written, or, with no message, can be written again."""

    message: str | None


Report = Listening | Stopped | StorageStatus


class RuntimeConfig(Struct, frozen=True):
    """All that a receiver knows beyond the log. None of it outlives the run."""

    memory: dict[str, str] = {}
    rules: dict[str, ReplyRule] = {}

    def __repr__(self) -> str:
        return f"Orders({len(self.memory)} secrets, {self.rules})"
