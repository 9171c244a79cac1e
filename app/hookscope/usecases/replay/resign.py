"""Signing a logged delivery again, and choosing the secret to do it with."""

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.model.source import Key, Secret, Source
from hookscope.scenarios.compose import sign_as_vendor
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.causes import proven_secret_id
from hookscope.usecases.replay.addressing import SigningTarget
from hookscope.usecases.replay.signing_target import keys_to_sign_with
from hookscope.usecases.sources.context import arrival_context
from hookscope.usecases.sources.manage import all_sources, source_named
from hookscope.usecases.sources.secrets import reveal_secret, secret_numbered
from hookscope.usecases.sources.typed_secrets import typed_key, typed_secret_for
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.alternatives import scheme_used, with_scheme
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.scheme import first_header
from hookscope.vendors.signing.signature import can_sign, covers_url, usable_key
from hookscope.vendors.signing.timing import on_time

_MARGIN_MS = 3000


class Signer(Struct, frozen=True):
    """Whose secret to sign with. With nothing given, each delivery gets the likeliest."""

    source: str | None = None
    secret_id: int | None = None
    typed: str | None = None
    """It is never saved."""

    def __repr__(self) -> str:
        return f"Signer({self.source!r}, {self.secret_id!r})"


def likely_secrets(workspace: Workspace, inspection: Inspection) -> list[Secret]:
    """Returns the secrets that a handler of this delivery may hold, the likeliest first."""
    delivery, log = inspection.delivery, workspace.log
    vendors = {source.name: source.vendor for source in source_store.all_sources(log)}
    stored = source_store.signing_secrets(log)
    proven = inspection.matched
    if proven is None and delivery.source not in vendors and stored:
        explained = proven_secret_id(workspace, inspection)
        proven = next((secret for secret in stored if secret.id == explained), None)
    own_source = next((secret.source for secret in (proven, *inspection.secrets) if secret), None)
    scheme = inspection.profile.signature if inspection.profile else None
    key_id = first_header(inspection.arrival.request, scheme.key_id_header) if scheme else None

    def unlikeliness(secret: Secret) -> tuple[int, ...]:
        other_key_id = (secret.key_id or "").encode() != key_id
        return (
            secret.source != own_source,
            bool(secret.retired_at),
            secret != proven,
            other_key_id,
            -secret.id,
        )

    fitting = [
        secret
        for secret in stored
        if secret == proven or (not secret.retired_at and delivery.vendor in (None, vendors[secret.source]))
    ]
    return sorted(fitting, key=unlikeliness)


def signing_key(workspace: Workspace, inspection: Inspection, signer: Signer) -> tuple[Profile, Key]:
    """Chooses the profile and key to re-sign with, and raises unless the key is readable and usable."""
    delivery, profile = inspection.delivery, inspection.profile
    if signer.source:
        profile = workspace.vendors.require(source_named(workspace, signer.source).vendor)
    if profile is None:
        problem = _("No vendor was recognised in #{id}. Choose a source to sign it as.")
        raise HookscopeError(problem.format(id=delivery.id))
    key = None
    if signer.typed is not None:
        key = typed_key(signer.typed)
    elif signer.source is None:
        key = _typed_at_import(workspace, inspection)
    if key is None:
        secret = _stored_secret(workspace, inspection, signer)
        key = Key(secret, reveal_secret(workspace, secret))
    if profile.signature.uses_public_key and not can_sign(profile.signature, key.value or ""):
        if not key.secret.id:
            raise HookscopeError(_("A public key can only verify. Make a test key pair to sign with."))
        key = keys_to_sign_with(workspace, source_named(workspace, key.secret.source))[0]
    profile = as_it_was_signed(workspace, inspection, profile, key)
    usable_key(profile.signature, key.value or "")
    return profile, key


def as_it_was_signed(workspace: Workspace, inspection: Inspection, profile: Profile, key: Key) -> Profile:
    """Returns the profile with only the scheme that the delivery used, of those that the vendor has."""
    if not profile.alternatives:
        return profile
    held = workspace.vault.keys([inspection.matched] if inspection.matched else [])
    secrets = [each.value for each in (*held, key) if each.value]
    context = arrival_context(workspace, inspection.source, inspection.arrival)
    return with_scheme(profile, scheme_used(profile, inspection.arrival.request, secrets, context))


def signing_source(workspace: Workspace, inspection: Inspection, key: Key) -> Source:
    """Returns the source whose settings go with a key: the key's own, or else the delivery's."""
    return next(
        (each for each in all_sources(workspace) if each.name == key.secret.source), inspection.source
    )


def _typed_at_import(workspace: Workspace, inspection: Inspection) -> Key | None:
    """Returns the secret typed for an import, if it is still in memory and no stored secret fits."""
    typed = typed_secret_for(workspace, inspection)
    return typed if typed and proven_secret_id(workspace, inspection) is None else None


def _stored_secret(workspace: Workspace, inspection: Inspection, signer: Signer) -> Secret:
    source = source_named(workspace, signer.source) if signer.source else None
    if source and signer.secret_id:
        return secret_numbered(workspace, source, signer.secret_id)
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
        return keys_to_sign_with(workspace, source)[0].secret
    problem = _("No source holds a secret to sign #{id} with. Add one, or give one for this replay.")
    raise HookscopeError(problem.format(id=inspection.delivery.id))


def has_expired(profile: Profile, request: Request) -> bool:
    """Returns whether a handler would refuse the request's timestamp by the time that it checks it."""
    scheme, now = scheme_used(profile, request), now_ms()
    if not scheme.checks_clock or (signature := parse_signature(scheme, request)) is None:
        return False
    soon = now + min(_MARGIN_MS, int(scheme.tolerance * 1000) // 4)
    return not (on_time(scheme, signature, now) and on_time(scheme, signature, soon))


def is_bound_to_url(profile: Profile | None, request: Request) -> bool:
    """Returns whether the request's signature covers its URL, and so fits no other."""
    return profile is not None and covers_url(scheme_used(profile, request), request)


def resigned(profile: Profile, request: Request, key: Key, target: SigningTarget) -> Request:
    """Returns the request signed anew for a URL. Only its signature, timestamp and address change."""
    assert key.value is not None
    dated = {name: text for name, text in profile.transport.headers.items() if "{timestamp}" in text}
    profile = replace(profile, transport=replace(profile.transport, headers=dated))
    request = target.addressed(profile.signature, request)
    return sign_as_vendor(
        profile, request, key.value, now_ms() // 1000, key.secret.key_id, context=target.context
    )
