"""Keeps a mock's subscriptions in a file between runs. Their secrets are derived, so the file holds none."""

import hmac
import secrets
from collections.abc import Callable
from pathlib import Path

import msgspec

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.sandbox.delivery import Endpoint

SaveFile = Callable[[Path, str], object]


class MockState(msgspec.Struct):
    """What a mock remembers when it is started again."""

    seed: str = msgspec.field(default_factory=lambda: secrets.token_hex(16))
    endpoints: dict[str, Endpoint] = {}
    idempotency_keys: dict[str, str] = {}
    """The id of the endpoint that each key made."""

    def secret_bytes(self, endpoint: Endpoint) -> bytes:
        """Returns the bytes of an endpoint's current secret, which differ after each rotation."""
        return hmac.digest(self.seed.encode(), f"{endpoint.id} {endpoint.rotations}".encode(), "sha256")


class StateFile:
    """Reads a mock's state from its file, and writes it back whenever it has changed."""

    def __init__(self, path: Path, save: SaveFile) -> None:
        self._path, self._save = path, save
        try:
            self.state = msgspec.json.decode(path.read_bytes(), type=MockState)
        except FileNotFoundError:
            self.state = MockState()
        except (OSError, ValueError):
            problem = _(
                "The sandbox cannot read {path}. Delete that file to start without its subscriptions."
            )
            raise HookscopeError(problem.format(path=path)) from None
        self._saved = msgspec.json.encode(self.state)

    def save(self) -> None:
        if (encoded := msgspec.json.encode(self.state)) != self._saved:
            self._save(self._path, encoded.decode())
            self._saved = encoded
