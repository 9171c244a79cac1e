"""Signing a logged delivery again, and choosing the secret to do it with."""

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.model.source import Key, Secret
from hookscope.sender.compose import as_vendor
from hookscope.store import settings
from hookscope.usecases import keys, typed_secrets
from hookscope.usecases.explaining import proven_secret_id
from hookscope.usecases.inspecting import Inspection
from hookscope.usecases.sources import all_sources, source_named
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.scheme import first_header
from hookscope.vendors.signature import usable_key


class Signer(Struct, frozen=True):
    """Whose secret to sign with. With nothing given, each delivery gets the likeliest."""

    source: str | None = None
    secret_id: int | None = None
    typed: str | None = None
    """It is never saved."""

    def __repr__(self) -> str:
        return f"Signer({self.source!r}, {self.secret_id!r})"


def likely_secrets(workspace: Workspace, inspection: Inspection) -> list[Secret]:
    """Those that a handler of this delivery may hold, the likeliest first."""
    delivery, log = inspection.delivery, workspace.log
    vendors = {source.name: source.vendor for source in settings.sources(log)}
    held = settings.signing_secrets(log)
    proven = inspection.matched
    if proven is None and delivery.source not in vendors and held:
        explained = proven_secret_id(workspace, inspection)
        proven = next((secret for secret in held if secret.id == explained), None)
    home = next((secret.source for secret in (proven, *inspection.secrets) if secret), None)
    scheme = inspection.profile.signature if inspection.profile else None
    named = first_header(inspection.arrival.request, scheme.key_id_header) if scheme else None

    def unlikeliness(secret: Secret) -> tuple[int, ...]:
        other_key_id = (secret.key_id or "").encode() != named
        return secret.source != home, bool(secret.retired_at), secret != proven, other_key_id, -secret.id

    fitting = [
        secret
        for secret in held
        if secret == proven or (not secret.retired_at and delivery.vendor in (None, vendors[secret.source]))
    ]
    return sorted(fitting, key=unlikeliness)


def signing_key(workspace: Workspace, inspection: Inspection, signer: Signer) -> tuple[Profile, Key]:
    """The key has its value, and fits the profile's scheme."""
    delivery, profile = inspection.delivery, inspection.profile
    if signer.source:
        profile = workspace.vendors.require(source_named(workspace, signer.source).vendor)
    if profile is None:
        problem = _("No vendor was recognised in #{id}. Choose a source to sign it as.")
        raise HookscopeError(problem.format(id=delivery.id))
    key = None
    if signer.typed is not None:
        key = typed_secrets.typed_key(signer.typed)
    elif signer.source is None:
        key = _typed_at_import(workspace, inspection)
    if key is None:
        secret = _held_secret(workspace, inspection, signer)
        key = Key(secret, keys.reveal(workspace, secret))
    usable_key(profile.signature, key.value or "")
    return profile, key


def _typed_at_import(workspace: Workspace, inspection: Inspection) -> Key | None:
    """If it is still held, and no source's secret fits better."""
    typed = typed_secrets.held_for(workspace, inspection)
    return typed if typed and proven_secret_id(workspace, inspection) is None else None


def _held_secret(workspace: Workspace, inspection: Inspection, signer: Signer) -> Secret:
    source = source_named(workspace, signer.source) if signer.source else None
    if source and signer.secret_id:
        return keys.secret_numbered(workspace, source, signer.secret_id)
    # A source's own delivery is never signed with another source's secret unasked.
    own = (each for each in all_sources(workspace) if each.name == inspection.delivery.source)
    source = source or next(own, None)
    likely = [
        each for each in likely_secrets(workspace, inspection) if source is None or each.source == source.name
    ]
    for secret in likely:
        if secret.source == likely[0].source and workspace.vault.keys([secret])[0].value:
            return secret
    if likely:
        return likely[0]
    if source:
        return keys.live_keys(workspace, source)[0].secret
    problem = _("No source holds a secret to sign #{id} with. Add one, or give one for this replay.")
    raise HookscopeError(problem.format(id=inspection.delivery.id))


def resigned(profile: Profile, request: Request, key: Key) -> Request:
    """Only the signature changes, and the headers that repeat its timestamp."""
    assert key.value is not None
    dated = {name: text for name, text in profile.transport.headers.items() if "{timestamp}" in text}
    profile = replace(profile, transport=replace(profile.transport, headers=dated))
    return as_vendor(profile, request, key.value, now_ms() // 1000, key.secret.key_id)
