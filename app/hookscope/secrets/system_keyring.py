"""The system keyring. A locked one blocks for as long as it likes, so each call has a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.secrets.credential_manager import CredentialManager, Passwords

SERVICE = "hookscope"
TIMEOUT = 45.0
"""Seconds: time enough to answer the keyring's own unlock prompt."""

T = TypeVar("T")
_backend_lock = threading.Lock()
_backend: Passwords | None = None


class KeyringError(HookscopeError):
    pass


class NoKeyring(KeyringError):
    pass


def start_reading(entry: str) -> Future[str | None]:
    """Starts to read an entry, and returns the future of its value."""
    return _call_on_thread(lambda backend: backend.get_password(SERVICE, entry))


def write(entry: str, value: str) -> None:
    """Stores a value, and reads it back to prove that the keyring kept it."""

    def write_and_read(backend: Passwords) -> str | None:
        backend.set_password(SERVICE, entry, value)
        return backend.get_password(SERVICE, entry)

    if _wait_for(_call_on_thread(write_and_read)) != value:  # Some backends accept anything and keep nothing.
        raise _no_keyring()


def delete(entry: str) -> None:
    def delete_if_there(backend: Passwords) -> None:
        if backend.get_password(SERVICE, entry) is not None:
            backend.delete_password(SERVICE, entry)

    _wait_for(_call_on_thread(delete_if_there))


def _no_keyring() -> NoKeyring:
    return NoKeyring(
        _("This system has no keyring to keep a secret in. Name an environment variable instead.")
    )


def _get_backend() -> Passwords:
    import keyring.core  # Slow to import, and most commands never need it.
    from keyring.backends.Windows import WinVaultKeyring

    global _backend
    with _backend_lock:
        if _backend is None:
            keyring.core.init_backend(limit=keyring.core.recommended)  # Never a plain-text fallback.
            found = keyring.get_keyring()
            _backend = CredentialManager(found) if isinstance(found, WinVaultKeyring) else found
        return _backend


def _call_on_thread(call: Callable[[Passwords], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        from keyring.errors import NoKeyringError

        try:
            future.set_result(call(_get_backend()))
        except NoKeyringError:
            future.set_exception(_no_keyring())
        except Exception as error:  # Each backend has errors of its own, and their text may quote the value.
            refusal = _("The keyring refused ({reason}). Unlock it and try again.")
            future.set_exception(KeyringError(refusal.format(reason=type(error).__name__)))

    threading.Thread(target=run, name="keyring", daemon=True).start()
    return future


def _wait_for(future: Future[T]) -> T:
    try:
        return future.result(TIMEOUT)
    except TimeoutError:
        raise KeyringError(_("The keyring does not answer. Unlock it and try again.")) from None
