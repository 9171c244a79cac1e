"""What every use case works on: one log, its secrets, and the vendors' profiles."""

import os
from functools import cached_property
from pathlib import Path

import platformdirs
from msgspec import Struct

from hookscope.secrets.vault import Vault
from hookscope.store.database import Log
from hookscope.vendors.catalog import VendorCatalog


class Folders(Struct, frozen=True):
    data: Path
    config: Path

    @classmethod
    def chosen(cls, data: Path | None = None) -> "Folders":
        """The platform's folders, unless the caller or the environment names others."""
        own_data = data or os.environ.get("HOOKSCOPE_DATA_DIR")
        own_config = os.environ.get("HOOKSCOPE_CONFIG_DIR")
        return cls(
            Path(own_data or platformdirs.user_data_dir("hookscope", False)).expanduser().absolute(),
            Path(own_config or platformdirs.user_config_dir("hookscope", False)).expanduser().absolute(),
        )

    @property
    def vendors(self) -> Path:
        return self.config / "vendors"

    @property
    def scenarios(self) -> Path:
        return self.config / "scenarios"


class Workspace:
    """Holds the log, the vault of secrets and the vendors' profiles. Threads may share it."""

    def __init__(self, folders: Folders, *, long_running: bool = False, temporary: bool = False) -> None:
        self.folders = folders
        self.long_running = long_running
        """The process stays up, as the window does, so it may hold secrets where there is no keyring."""
        self.temporary = temporary
        """The log ends with the process, so nothing of it may be left in the keyring."""
        self.vault = Vault()
        self.vendors = VendorCatalog(folders.vendors)

    @cached_property
    def log(self) -> Log:
        return Log(self.folders.data)
