"""What a source's signatures depend on besides the request and the key: its settings, and a URL."""

from hookscope.model.request import Arrival
from hookscope.model.source import Source
from hookscope.store import sources as source_store
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.signed_bytes import SigningContext


def settings_of(workspace: Workspace, source: Source) -> dict[str, str]:
    """Returns a source's settings, with those secret ones that can be read. It may wait for the keyring."""
    profile = workspace.vendors.get(source.vendor)
    if not profile or not any(setting.secret for setting in profile.settings.values()):
        return source.settings
    keys = workspace.vault.keys(source_store.secret_settings(workspace.log, source.name))
    return source.settings | {key.secret.label: key.value for key in keys if key.value}


def signing_context(workspace: Workspace, source: Source, url: str) -> SigningContext:
    """Returns the context in which to sign a request for `url`, as the source's vendor would."""
    return SigningContext(url, settings_of(workspace, source))


def arrival_context(workspace: Workspace, source: Source, arrival: Arrival) -> SigningContext:
    """Returns the context in which a delivery of this source is verified."""
    return signing_context(workspace, source, source.url_as_signed(arrival.url))
