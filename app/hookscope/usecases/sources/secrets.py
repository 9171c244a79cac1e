"""A source's signing secrets and its API key."""

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import Key, Purpose, Secret, Source, Storage
from hookscope.secrets.system_keyring import NoKeyring
from hookscope.store import deliveries, secret_requests
from hookscope.store import sources as source_store
from hookscope.store import subscriptions as subscription_store
from hookscope.store.own_keys import note_test_keys
from hookscope.usecases.deliveries.reverify import reverify_failed
from hookscope.usecases.sources.manage import profile_for, source_named
from hookscope.usecases.sources.secret_input import (
    checked_key,
    checked_key_id,
    checked_variable,
    trimmed_secret,
)
from hookscope.usecases.sources.secret_problems import gone_secrets, unreadable_text
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.key_kinds import KeyKind, key_kind, public_key_scheme


class NoSecret(HookscopeError):
    """Hookscope holds no live secret for the source or subscription."""


def secrets_of(workspace: Workspace, source: Source) -> list[Secret]:
    """Returns a source's signing secrets, oldest first."""
    return source_store.signing_secrets(workspace.log, source.name)


def keys_of(workspace: Workspace, source: Source) -> list[Key]:
    """Returns a source's signing secrets with their values, newest first."""
    return workspace.vault.keys(reversed(secrets_of(workspace, source)))


def secret_numbered(workspace: Workspace, source: Source, number: int) -> Secret:
    for secret in secrets_of(workspace, source):
        if secret.id == number:
            return secret
    raise HookscopeError(_("{source} has no secret #{number}.").format(source=source.name, number=number))


def last_verified_at(workspace: Workspace, secret: Secret) -> int | None:
    return deliveries.last_verified_at(workspace.log, secret.id, secret.source)


def live_keys(workspace: Workspace, source: Source) -> list[Key]:
    """Returns the readable live keys to sign with, newest first, and raises if there are none."""
    live = [key for key in keys_of(workspace, source) if key.secret.retired_at is None]
    if not live:
        raise NoSecret(_("{source} has no live secret to sign with. Add one.").format(source=source.name))
    if readable := [key for key in live if key.value is not None]:
        return readable
    raise HookscopeError(unreadable_text(workspace, live[0].secret))


def reveal_secret(workspace: Workspace, secret: Secret) -> str:
    [key] = workspace.vault.keys([secret])
    if key.value is None:
        raise HookscopeError(unreadable_text(workspace, secret))
    return key.value


def reveal_for_subscription(workspace: Workspace, source: Source, subscription_id: str) -> str:
    for secret in reversed(secrets_of(workspace, source)):
        if secret.subscription_id == subscription_id and secret.retired_at is None:
            return reveal_secret(workspace, secret)
    raise NoSecret(_("Hookscope does not hold its secret. Add it in Secrets if you have it, or rotate it."))


def add_secret(
    workspace: Workspace,
    source: Source,
    value: str,
    progress: Progress = no_progress,
    *,
    key_id: str | None = None,
    label: str | None = None,
    subscription_id: str | None = None,
) -> Secret:
    """Stores a signing secret, and verifies again the deliveries that no secret matched.

    Once this returns, the receiver uses the secret.
    """
    value, key_id = checked_secret(workspace, source, value), checked_key_id(key_id)
    public = key_kind(workspace.vendors.get(source.vendor), value) is KeyKind.PUBLIC
    storage, entry = (Storage.LOG, value) if public else store_value(workspace, value)
    secret = Secret(0, source.name, label or "", storage, entry, now_ms(), Purpose.SIGNING, key_id)
    return _register_secret(workspace, source, replace(secret, subscription_id=subscription_id), progress)


def check_keyring_writable(workspace: Workspace) -> None:
    """Raises `KeyringError` unless `add_secret` would work now. Call it before a vendor issues a secret."""
    workspace.vault.forget(*store_value(workspace, "probe"))


def hold_secret(workspace: Workspace, source: Source, value: str, subscription_id: str | None) -> Secret:
    """Keeps in memory a secret that the keyring refused, so that deliveries verify meanwhile."""
    entry = workspace.vault.keep(checked_secret(workspace, source, value), Storage.MEMORY)
    secret = Secret(0, source.name, "", Storage.MEMORY, entry, now_ms(), subscription_id=subscription_id)
    return _register_secret(workspace, source, secret, no_progress)


def move_to_keyring(workspace: Workspace, source: Source, value: str, subscription_id: str | None) -> None:
    """Stores in the keyring a secret that may so far be only in memory.

    An existing record keeps its id, so that its deliveries still refer to it.
    """
    entry, memory = (
        workspace.vault.keep(value := trimmed_secret(value), Storage.KEYRING),
        workspace.vault.memory,
    )
    for held in secrets_of(workspace, source):
        if held.storage is Storage.MEMORY and memory.get(held.entry) == value:
            source_store.update_secret(workspace.log, replace(held, storage=Storage.KEYRING, entry=entry))
            return
    secret = Secret(0, source.name, "", Storage.KEYRING, entry, now_ms(), subscription_id=subscription_id)
    _register_secret(workspace, source, secret, no_progress)


def add_secret_variable(
    workspace: Workspace,
    source: Source,
    variable: str,
    progress: Progress = no_progress,
    *,
    key_id: str | None = None,
    label: str | None = None,
) -> Secret:
    entry, key_id = checked_variable(variable), checked_key_id(key_id)
    secret = Secret(0, source.name, label or "", Storage.ENVIRONMENT, entry, now_ms(), key_id=key_id)
    return _register_secret(workspace, source, secret, progress)


def retire_secret(workspace: Workspace, secret: Secret, at: int | None = None) -> None:
    _update(workspace, secret, retired_at=secret.retired_at or at or now_ms())


def revive_secret(workspace: Workspace, secret: Secret, progress: Progress = no_progress) -> None:
    _update(workspace, secret, retired_at=None)
    reverify_failed(workspace, source_named(workspace, secret.source), progress)


def edit_secret(
    workspace: Workspace, secret: Secret, label: str, key_id: str | None, progress: Progress = no_progress
) -> None:
    key_id = checked_key_id(key_id)
    _update(workspace, secret, label=label.strip() or secret.label, key_id=key_id)
    if key_id != secret.key_id:
        reverify_failed(workspace, source_named(workspace, secret.source), progress)


def remove_secret(workspace: Workspace, secret: Secret) -> None:
    secret = _current(workspace, secret)
    workspace.vault.forget(secret.storage, secret.entry)
    source_store.delete_secret(workspace.log, secret.id)


def api_key_of(workspace: Workspace, source: Source) -> Secret | None:
    own = [each for each in source_store.all_secrets(workspace.log, source.name) if each.retired_at is None]
    return next((secret for secret in reversed(own) if secret.purpose is Purpose.API), None)


def set_api_key(workspace: Workspace, source: Source, value: str) -> None:
    _replace_api_key(workspace, source, *store_value(workspace, trimmed_secret(value)))


def set_api_key_variable(workspace: Workspace, source: Source, variable: str) -> None:
    _replace_api_key(workspace, source, Storage.ENVIRONMENT, checked_variable(variable))


def checked_secret(workspace: Workspace, source: Source, value: str) -> str:
    if (profile := profile_for(workspace, source.vendor)) is None:
        raise HookscopeError(_("A source with no vendor checks no signature. Choose its vendor first."))
    return checked_key(profile, value)


def _current(workspace: Workspace, secret: Secret) -> Secret:
    """Reads a secret's record again, since a copied folder may have given it a new entry meanwhile."""
    records = source_store.all_secrets(workspace.log, secret.source)
    return next((each for each in records if each.id == secret.id), secret)


def _update(workspace: Workspace, secret: Secret, **changes: object) -> None:
    with workspace.log.writing():
        source_store.update_secret(workspace.log, replace(_current(workspace, secret), **changes))


def _replace_api_key(workspace: Workspace, source: Source, storage: Storage, entry: str) -> None:
    old = api_key_of(workspace, source)
    source_store.add_secret(
        workspace.log, Secret(0, source.name, "API key", storage, entry, now_ms(), Purpose.API)
    )
    subscription_store.forget_listing(workspace.log, source.name)  # Another key may be another account's.
    if old:
        remove_secret(workspace, old)


def store_value(workspace: Workspace, value: str) -> tuple[Storage, str]:
    """Stores a value in the keyring, or in memory where the workspace allows. Returns where it is."""
    if not workspace.temporary:
        try:
            return Storage.KEYRING, workspace.vault.keep(value, Storage.KEYRING)
        except NoKeyring:
            if not workspace.long_running:
                raise
    return Storage.MEMORY, workspace.vault.keep(value, Storage.MEMORY)


def _register_secret(workspace: Workspace, source: Source, secret: Secret, progress: Progress) -> Secret:
    gone = gone_secrets(workspace, secrets_of(workspace, source)) if secret.storage is Storage.KEYRING else []
    with workspace.log.writing():
        for each in gone:  # While one is live, no delivery of this source could be called a bad signature.
            retire_secret(workspace, each)
        if secret.subscription_id:
            subscription_store.resolve_requests(workspace.log, source.name, secret.subscription_id)
        else:
            secret_requests.resolve_all(workspace.log, source.name)
        if workspace.long_running:  # Only the window can tell a lost secret from one that a window holds.
            for lost in filter(workspace.vault.has_lost, secrets_of(workspace, source)):
                if lost.storage is Storage.MEMORY:
                    source_store.delete_secret(workspace.log, lost.id)
        secret = source_store.add_secret(workspace.log, secret)
        if not secret.label.strip():
            variable = secret.entry if secret.storage is Storage.ENVIRONMENT else None
            secret = replace(secret, label=secret.key_id or variable or f"{source.name} #{secret.id}")
            source_store.update_secret(workspace.log, secret)
    if public_key_scheme(profile := workspace.vendors.get(source.vendor)):
        note_test_keys(workspace.log, profile, workspace.vault.keys([secret]))
    reverify_failed(workspace, source, progress)
    return secret
