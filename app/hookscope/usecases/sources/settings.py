"""Checks and stores the values that a vendor's profile asks of each source, such as PayPal's webhook id."""

from collections.abc import Mapping

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.source import Purpose, Secret, Source, Storage
from hookscope.store import sources as source_store
from hookscope.usecases.sources.secret_input import MAX_LENGTH, checked_variable, trimmed_secret
from hookscope.usecases.sources.secrets import remove_secret, store_value
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.verify import missing_settings


def split_settings(
    profile: Profile | None, given: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Checks values against the profile, and returns the plain ones and the secret ones, trimmed."""
    known = profile.settings if profile else {}
    plain: dict[str, str] = {}
    secret: dict[str, str] = {}
    for name, value in given.items():
        if name not in known:  # It is not quoted: a value may have been typed in its place.
            if not known:
                raise HookscopeError(_("This vendor has no settings."))
            raise HookscopeError(_("This vendor's settings are: {names}.").format(names=", ".join(known)))
        if len(value) > MAX_LENGTH or not value.strip().isprintable():
            problem = _("The setting {name} is one line of at most {most} visible characters.")
            raise HookscopeError(problem.format(name=name, most=MAX_LENGTH))
        (secret if known[name].secret else plain)[name] = value.strip()
    return plain, secret


def require_settings(profile: Profile | None, source: Source) -> None:
    """Raises if the source lacks a plain setting without which no signature could be checked."""
    for name in missing_settings(profile, source.settings) if profile else ():
        if profile and not (setting := profile.settings[name]).secret:
            problem = _("This vendor needs the setting {name}. {about}")
            raise HookscopeError(problem.format(name=name, about=_(setting.about)))


def held_secret_settings(workspace: Workspace, source_name: str) -> dict[str, Secret]:
    """Returns the records of a source's secret settings, by name."""
    return {each.label: each for each in source_store.secret_settings(workspace.log, source_name)}


def set_secret_setting(workspace: Workspace, source: Source, name: str, value: str) -> None:
    """Stores a secret setting in the keyring. An empty value removes it."""
    _replace(workspace, source, name, store_value(workspace, trimmed_secret(value)) if value else None)


def set_secret_setting_variable(workspace: Workspace, source: Source, name: str, variable: str) -> None:
    _replace(workspace, source, name, (Storage.ENVIRONMENT, checked_variable(variable)))


def _replace(workspace: Workspace, source: Source, name: str, where: tuple[Storage, str] | None) -> None:
    old = held_secret_settings(workspace, source.name).get(name)
    if where:
        source_store.add_secret(
            workspace.log, Secret(0, source.name, name, *where, now_ms(), Purpose.SETTING)
        )
    if old:
        remove_secret(workspace, old)
