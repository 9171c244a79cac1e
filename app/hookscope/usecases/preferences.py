"""The user's preferences, in a TOML file in the configuration folder."""

from typing import Annotated, Literal

import msgspec

from hookscope.errors import HookscopeError
from hookscope.receiver.messages import DEFAULT_PORT
from hookscope.usecases.files import save_own_file
from hookscope.usecases.workspace import Folders
from hookscope.vendors.toml_files import convert_table, read_toml

_FILE = "preferences.toml"

Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]


class Preferences(msgspec.Struct, frozen=True):
    language: Literal["system", "en", "es"] = "system"
    appearance: Literal["system", "light", "dark"] = "system"
    port: Port = DEFAULT_PORT
    """The window's port, in a workspace that has none of its own."""
    notify_rejected: bool = False


def read_preferences(folders: Folders) -> tuple[Preferences, str | None]:
    """Returns the preferences and None, or for a bad file the defaults and what is wrong with it."""
    path = folders.config / _FILE
    try:
        return convert_table(read_toml(path), Preferences, path) if path.exists() else Preferences(), None
    except HookscopeError as error:
        return Preferences(), str(error)


def save_preferences(folders: Folders, preferences: Preferences) -> None:
    save_own_file(folders.config / _FILE, msgspec.toml.encode(preferences).decode())
