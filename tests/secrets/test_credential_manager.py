import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from keyring.backends.Windows import WinVaultKeyring

from hookscope.secrets import system_keyring
from hookscope.secrets.credential_manager import CredentialManager
from tests.support.platforms import only_on_windows

RSA_KEY = (
    rsa.generate_private_key(65537, 2048)
    .private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    .decode()
)
VALUES = {"short": "x", "full": "x" * 1280, "key": RSA_KEY, "token": "eyJ" * 1300, "wide": "🔑" * 700}

real_vault = only_on_windows("Only Windows has a Credential Manager.")


class LimitedVault(dict):
    """Keeps the limit that Windows documents as CRED_MAX_CREDENTIAL_BLOB_SIZE."""

    room = 100

    def get_password(self, service, username):
        return self.get((service, username))

    def set_password(self, service, username, password):
        if len(password.encode("utf-16-le")) > 5 * 512 or len(self) == self.room:
            raise OSError
        self[service, username] = password

    def delete_password(self, service, username):
        del self[service, username]


@pytest.mark.parametrize("kind", VALUES)
def test_a_value_of_any_length_is_kept_and_deleted_whole(kind):
    manager = CredentialManager(vault := LimitedVault())
    manager.set_password("hookscope", "entry", VALUES[kind])
    assert manager.get_password("hookscope", "entry") == VALUES[kind]
    manager.delete_password("hookscope", "entry")
    assert (manager.get_password("hookscope", "entry"), vault) == (None, {})


def test_a_write_that_fails_halfway_leaves_nothing():
    manager = CredentialManager(vault := LimitedVault())
    vault.room = 2
    with pytest.raises(OSError):
        manager.set_password("hookscope", "entry", RSA_KEY)
    assert vault == {}


def test_what_an_earlier_version_stored_is_read_and_deleted():
    manager = CredentialManager(vault := LimitedVault({("hookscope", "entry"): "old"}))
    assert manager.get_password("hookscope", "entry") == "old"
    manager.delete_password("hookscope", "entry")
    assert vault == {}


@real_vault
def test_writers_at_once_lose_nothing_in_the_real_one(monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.Windows.WinVaultKeyring")
    monkeypatch.setattr("keyring.core._keyring_backend", None)
    monkeypatch.setattr(system_keyring, "_backend", None)
    monkeypatch.setattr(system_keyring, "SERVICE", service := f"hookscope-test-{uuid.uuid4().hex}")
    with ThreadPoolExecutor(len(VALUES)) as pool:
        try:
            list(pool.map(system_keyring.write, VALUES, VALUES.values()))
            assert {entry: system_keyring.start_reading(entry).result() for entry in VALUES} == VALUES
            assert WinVaultKeyring().get_password(f"{service}/key/1", "key") == RSA_KEY[:640]
        finally:
            list(pool.map(system_keyring.delete, VALUES))
    assert {system_keyring.start_reading(entry).result() for entry in VALUES} == {None}
