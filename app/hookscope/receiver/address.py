"""Records in the data folder where its receiver last listened. It is a hint: the receiver may be gone."""

from contextlib import suppress
from pathlib import Path

import msgspec

from hookscope.receiver.messages import Listening

_FILE = "receiver.json"


def save_address(folder: Path, listening: Listening) -> None:
    with suppress(OSError):
        (folder / _FILE).touch(0o600)
        (folder / _FILE).write_bytes(msgspec.json.encode(msgspec.structs.asdict(listening)))


def saved_address(folder: Path) -> Listening | None:
    try:
        return msgspec.json.decode((folder / _FILE).read_bytes(), type=Listening)
    except (OSError, msgspec.DecodeError):
        return None
