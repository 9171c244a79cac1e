"""What every use case works on: one log, its secrets, and the vendors' profiles."""

import logging
import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import platformdirs
from msgspec import Struct

from hookscope.i18n import _
from hookscope.secrets.vault import Vault
from hookscope.store import closing, spool_drain
from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.usecases.own_entries import take_own_entries
from hookscope.vendors.catalog import VendorCatalog

_KEYRING_TIMEOUT = 3.0


class Folders(Struct, frozen=True):
    data: Path
    config: Path

    @classmethod
    def chosen(cls, data: Path | None = None) -> "Folders":
        """The platform's folders, unless the caller or the environment names others."""
        own_data = data or os.environ.get("HOOKSCOPE_DATA_DIR")
        own_config = os.environ.get("HOOKSCOPE_CONFIG_DIR")
        return cls(
            Path(own_data or cls.default_data()).expanduser().absolute(),
            Path(own_config or platformdirs.user_config_dir("hookscope", False)).expanduser().absolute(),
        )

    @staticmethod
    def default_data() -> Path:
        return platformdirs.user_data_path("hookscope", False)

    @property
    def is_default(self) -> bool:
        """Whether this is the workspace that opens when no other is named."""
        return self.data.resolve() == self.default_data().resolve()

    @property
    def name(self) -> str:
        """What the workspace is called in titles and menus."""
        return _("Default workspace") if self.is_default else self.data.resolve().name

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
        self.vault = Vault(folders.data)
        self.on_opened: Callable[[Log], object] = lambda _log: None
        """Called once the log is open, which is when it is first needed."""
        self.vendors = VendorCatalog(folders.vendors)
        self._spool_warning: str | None = None

    @cached_property
    def log(self) -> Log:
        log = Log(self.folders.data)
        take_own_entries(log, self.vault, 0 if self.long_running else _KEYRING_TIMEOUT)
        self.vault.on_borrowed = partial(take_own_entries, log, self.vault, 0)
        self._drain_spool(log)
        self.on_opened(log)
        return log

    def drain_spool(self) -> None:
        """Waits until the log holds every delivery that has been answered. Opening it does so too."""
        self._drain_spool(self.log)

    def _drain_spool(self, log: Log) -> None:
        """Only warns if that fails, and only once in a row: what the log does hold can still be used."""
        warning = None
        try:
            spool_drain.drain(log)
        except LogError as error:
            if (warning := str(error)) != self._spool_warning:
                logging.getLogger(__name__).warning(warning)
        self._spool_warning = warning

    def disconnect(self) -> None:
        """Closes this thread's connection to the log."""
        self.log.disconnect()

    def close(self) -> None:
        """Leaves the log as one whole file, in a process that goes on. It may take long."""
        self.disconnect()
        closing.leave(self.log.path, flush=True)
