"""Lays a set-up's sources over a workspace's, inside the caller's transaction. It never uses the keyring."""

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.masking.marker import MASK
from hookscope.model.clock import now_ms
from hookscope.model.source import Purpose, Secret, Source, Storage
from hookscope.store import shelved_keys
from hookscope.store import sources as source_store
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.setup_file.schema import SOURCE_FIELDS, Table
from hookscope.usecases.sources.manage import add_source, checked_source, profile_for
from hookscope.usecases.sources.secret_input import checked_key, checked_key_id, checked_variable
from hookscope.usecases.sources.secrets import api_key_of, secrets_of, set_api_key_variable
from hookscope.usecases.sources.settings import (
    held_secret_settings,
    require_settings,
    set_secret_setting_variable,
    split_settings,
)
from hookscope.usecases.subscriptions.api_access import api_origin
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.key_kinds import KeyKind, key_kind


def key_origin(workspace: Workspace, source: Source) -> str | None:
    """Returns the URL that a source's API key is sent to, if it has one."""
    return api_origin(workspace, source) if workspace.vendors.get(source.vendor) else source.api_url


def merge_source(workspace: Workspace, name: str, entry: Table, own: Source | None) -> Source:
    """Adds a source, or changes the settings that the entry gives. One that is redacted is not given."""
    given = {key: value for key, value in entry.items() if key in SOURCE_FIELDS}
    given = {key: value for key, value in given.items() if not (isinstance(value, str) and MASK in value)}
    base = own or Source(name, None)
    if own is None and not given.get("vendor"):
        raise HookscopeError(_('Expected a `vendor`, or `vendor = "none"`.'))
    profile = profile_for(workspace, given["vendor"].strip().lower() if "vendor" in given else base.vendor)
    given["vendor"] = profile.name if profile else None
    if own and (
        own.sandbox != given.get("sandbox", own.sandbox) or (own.sandbox and own.vendor != given["vendor"])
    ):
        raise HookscopeError(_("A sandbox source and another cannot share a name. Rename one of them."))
    if base.vendor != given["vendor"]:
        base = replace(base, api_url=None, settings={})
    plain, secret = split_settings(profile, given.get("settings", {}))
    if secret:
        raise HookscopeError(_("A set-up file holds no secret. Name a variable under `settings_env`."))
    settings = base.settings | {key: value for key, value in plain.items() if MASK not in value}
    source = replace(base, **given | {"settings": {key: value for key, value in settings.items() if value}})
    if own is None:
        require_settings(profile, replace(source, settings=plain))
        return add_source(workspace, source)
    source = checked_source(workspace, source)
    source_store.save_source(workspace.log, source)
    return source


def guard_api_key(workspace: Workspace, before: Source, origin_before: str | None, after: Source) -> bool:
    """Sets a source's API key aside if its vendor or API URL changed, and returns whether it did.

    A key that was once set aside for the new vendor and URL comes back.
    """
    origin = key_origin(workspace, after)
    if (before.vendor, origin_before) == (after.vendor, origin):
        return False
    had_key = api_key_of(workspace, before) is not None
    shelved_keys.shelve(workspace.log, replace(before, api_url=origin_before), now_ms())
    if origin:
        shelved_keys.take_up(workspace.log, replace(after, api_url=origin))
    subscription_store.forget_listing(workspace.log, after.name)
    return had_key


def merge_secrets(workspace: Workspace, source: Source, entry: Table) -> list[str]:
    """Adds the entry's variables and public keys, and returns any that a stored secret overrides."""
    profile, unused = profile_for(workspace, source.vendor), []
    for each in entry.get("secrets", ()):
        _merge_signing_key(workspace, source, each)
    if variable := entry.get("api_key_env"):
        variable, key = checked_variable(variable), api_key_of(workspace, source)
        if is_stored(key):
            unused.append(variable)
        elif key is None or key.entry != variable:
            set_api_key_variable(workspace, source, variable)
    if split_settings(profile, entry.get("settings_env", {}))[0]:
        raise HookscopeError(_("Only a secret setting can be read from a variable."))
    for name, variable in entry.get("settings_env", {}).items():
        variable, held = checked_variable(variable), held_secret_settings(workspace, source.name).get(name)
        if is_stored(held):
            unused.append(variable)
        elif held is None or held.entry != variable:
            set_secret_setting_variable(workspace, source, name, variable)
    return unused


def is_stored(secret: Secret | None) -> bool:
    """Returns whether Hookscope holds the secret itself, so that replacing it would lose it."""
    return secret is not None and secret.storage is not Storage.ENVIRONMENT


def _merge_signing_key(workspace: Workspace, source: Source, given: Table) -> None:
    if (profile := profile_for(workspace, source.vendor)) is None:
        raise HookscopeError(_("A source with no vendor checks no signature. Choose its vendor first."))
    if "env" in given:
        storage, entry = Storage.ENVIRONMENT, checked_variable(given["env"])
    elif key_kind(profile, given["public_key"].strip()) is KeyKind.PUBLIC:
        storage, entry = Storage.LOG, checked_key(profile, given["public_key"])
    else:
        raise HookscopeError(_("`public_key` is not a public key or a certificate of this vendor's kind."))
    key_id = checked_key_id(given.get("key_id"))
    held = [each for each in secrets_of(workspace, source) if (each.storage, each.entry) == (storage, entry)]
    if not any(key_id in (None, each.key_id) for each in held):  # One that was retired here stays retired.
        label = key_id or (entry if storage is Storage.ENVIRONMENT else _("Public key"))
        secret = Secret(0, source.name, label, storage, entry, now_ms(), Purpose.SIGNING, key_id)
        source_store.add_secret(workspace.log, secret)
