"""The reports that a receiver makes, and the configuration that it takes while it runs."""

from enum import Enum, auto

from msgspec import Struct

from hookscope.i18n import _
from hookscope.model.reply_rule import ReplyRule

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8787


class Listening(Struct, frozen=True, tag=True):
    """Reports the address on which the receiver accepts requests."""

    host: str
    port: int

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        """The URL at which a program on this machine reaches the receiver."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{Listening(host, self.port).address}"


class StopReason(Enum):
    PORT = auto()
    OTHER_INSTANCE = auto()
    LOG = auto()
    DIED = auto()


class Stopped(Struct, frozen=True, tag=True):
    """Reports that the receiver could not start, or has stopped unasked."""

    reason: StopReason
    message: str
    other: Listening | None = None
    """Where the other instance listens."""


def died(exit_code: int | None) -> Stopped:
    """Builds the report for a process that exited unexpectedly."""
    message = _("The receiver stopped unexpectedly (exit code {code}). All that it answered is in the log.")
    return Stopped(StopReason.DIED, message.format(code=exit_code))


class StorageStatus(Struct, frozen=True, tag=True):
    """Reports that the log cannot be written or, with no message, that it can be written again."""

    message: str | None


Report = Listening | Stopped | StorageStatus


class RuntimeConfig(Struct, frozen=True):
    """The secrets held in memory and the reply rules. Neither is stored in the log."""

    memory: dict[str, str] = {}
    rules: dict[str, ReplyRule] = {}

    def __repr__(self) -> str:
        return f"RuntimeConfig({len(self.memory)} secrets, {self.rules})"
