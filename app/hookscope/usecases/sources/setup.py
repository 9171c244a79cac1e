"""Adding or editing a source together with its secret and API key, as both front ends offer it."""

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import whole_url
from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import Source, Storage
from hookscope.usecases.deliveries.reverify import adopt_from_inbox, reverify_failed
from hookscope.usecases.forwarding.destinations import set_forward_url
from hookscope.usecases.sources.manage import add_source, change_source, profile_for, source_named
from hookscope.usecases.sources.secret_input import checked_variable, trimmed_secret
from hookscope.usecases.sources.secrets import (
    add_secret,
    api_key_of,
    checked_secret,
    remove_secret,
    set_api_key,
    set_api_key_variable,
)
from hookscope.usecases.sources.settings import (
    require_settings,
    set_secret_setting,
    set_secret_setting_variable,
    split_settings,
)
from hookscope.usecases.workspace import Workspace


class Credentials(Struct, frozen=True):
    """What is given along with a source. Whatever is left out stays as it is."""

    secret: str = ""
    key_id: str | None = None
    api_key: str = ""
    api_key_variable: str | None = None
    """An empty name stops the API key being read from a variable."""
    settings: dict[str, str] = {}
    """Values for the profile's `settings`, secret or not. An empty one clears its setting."""
    setting_variables: dict[str, str] = {}
    """The environment variables that hold secret settings, by the setting's name."""

    def __repr__(self) -> str:
        return "Credentials()"


class CredentialsNotSaved(HookscopeError):
    """The source itself was saved, but its secret or API key was not."""


def set_up_source(
    workspace: Workspace,
    source: Source,
    credentials: Credentials,
    progress: Progress = no_progress,
    *,
    new: bool,
    adopt: bool = False,
) -> Source:
    """Checks everything, saves the source, and then stores its credentials.

    With `adopt`, the source takes over what the inbox holds for its path.
    """
    profile = profile_for(workspace, source.vendor)
    plain, secret_settings = split_settings(profile, credentials.settings)
    if split_settings(profile, credentials.setting_variables)[0]:
        raise HookscopeError(_("Only a secret setting can be read from a variable."))
    for variable in credentials.setting_variables.values():
        checked_variable(variable)
    wanted = {name for name, each in profile.settings.items() if not each.secret} if profile else set()
    kept = {name: value for name, value in (source.settings | plain).items() if value and name in wanted}
    source = replace(source, settings=kept)
    require_settings(profile, source)
    if credentials.secret:
        checked_secret(workspace, source, credentials.secret)
    if credentials.api_key:
        trimmed_secret(credentials.api_key)
    if credentials.api_key_variable:
        checked_variable(credentials.api_key_variable)
    source = replace(source, forward_url=whole_url(source.forward_url or "") or None)
    source = add_source(workspace, source) if new else change_source(workspace, source, progress)
    if source.forward_url != source_named(workspace, source.name).forward_url:
        set_forward_url(workspace, source.name, source.forward_url)
    try:
        for name, value in secret_settings.items():
            set_secret_setting(workspace, source, name, value)
        for name, variable in credentials.setting_variables.items():
            set_secret_setting_variable(workspace, source, name, variable)
        if secret_settings or credentials.setting_variables:
            reverify_failed(workspace, source, progress)
        if adopt:
            adopt_from_inbox(workspace, source, progress)
        _save_credentials(workspace, source, credentials, progress)
    except HookscopeError as error:
        raise CredentialsNotSaved(str(error)) from error
    return source


def _save_credentials(
    workspace: Workspace, source: Source, credentials: Credentials, progress: Progress
) -> None:
    if credentials.secret:
        add_secret(workspace, source, credentials.secret, progress, key_id=credentials.key_id)
    if credentials.api_key:
        set_api_key(workspace, source, credentials.api_key)
    elif credentials.api_key_variable:
        set_api_key_variable(workspace, source, credentials.api_key_variable)
    elif credentials.api_key_variable == "":
        key = api_key_of(workspace, source)
        if key and key.storage is Storage.ENVIRONMENT:
            remove_secret(workspace, key)
