"""Giving a copied data folder keyring entries of its own, so that neither folder can harm the other."""

import threading
from contextlib import suppress

from hookscope.errors import HookscopeError
from hookscope.model.source import Storage
from hookscope.secrets import system_keyring
from hookscope.secrets.vault import Vault
from hookscope.store import keyring_entries
from hookscope.store.database import Log
from hookscope.store.errors import LogError


def take_own_entries(log: Log, vault: Vault, timeout: float) -> None:
    """Copies each entry that another folder made, waiting at most `timeout` seconds for the keyring.

    Until that succeeds, the other folder's entry is read but never deleted.
    """
    with suppress(LogError):  # A log that cannot be written can still be read.
        vault.unmarked_owners = keyring_entries.owners_of_unmarked(log, str(vault.mark))
        if _borrowed(log, vault):
            thread = threading.Thread(target=_copy_all, args=(log, vault), name="entries", daemon=True)
            thread.start()
            thread.join(timeout)


def _borrowed(log: Log, vault: Vault) -> list[str]:
    return [entry for entry in keyring_entries.in_use(log) if not vault.owns(entry)]


def _copy_all(log: Log, vault: Vault) -> None:
    with suppress(HookscopeError):  # It is tried again when an entry can be read, and at the next start.
        for entry in _borrowed(log, vault):
            if (value := system_keyring.start_reading(entry).result()) is not None:
                _copy(log, vault, entry, value)


def _copy(log: Log, vault: Vault, entry: str, value: str) -> None:
    own, used = vault.keep(value, Storage.KEYRING), False
    try:
        used = keyring_entries.rename(log, entry, own)
    finally:
        if not used:  # Another process was quicker, or the secret has been removed.
            vault.forget(Storage.KEYRING, own)
