"""What Hookscope needs to sign as a source's vendor: a key that can sign, and the URL to sign for."""

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import same_endpoint
from hookscope.i18n import _
from hookscope.model.source import Key, Source
from hookscope.receiver.address import saved_address
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.replay.addressing import SigningTarget, called_url
from hookscope.usecases.sources.context import signing_context
from hookscope.usecases.sources.secret_problems import unreadable_text
from hookscope.usecases.sources.secrets import NoSecret, keys_of, live_keys
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.signature import can_sign


class NoTestKeyPair(NoSecret):
    """The vendor signs with a private key that it keeps to itself, and the source has none to stand in."""


def keys_to_sign_with(workspace: Workspace, source: Source) -> list[Key]:
    """Returns the source's live keys that can sign, newest first, and raises if there are none."""
    profile = workspace.vendors.require(source.vendor)
    if not profile.signature.uses_public_key:
        return live_keys(workspace, source)
    live = [key for key in keys_of(workspace, source) if key.secret.retired_at is None]
    if pairs := [key for key in live if key.value and can_sign(profile.signature, key.value)]:
        return pairs
    if any(key.value is None for key in live):
        raise HookscopeError(
            unreadable_text(workspace, next(key.secret for key in live if key.value is None))
        )
    problem = _(
        "Only {vendor} has its private key. Make a test key pair to sign with (hookscope secret test-key "
        "{source}), and give your handler its public key."
    )
    raise NoTestKeyPair(problem.format(vendor=profile.title, source=source.name))


def signing_target(
    workspace: Workspace, source: Source, url: str, host: bytes | None = None
) -> SigningTarget:
    """Returns how to sign for a URL. Hookscope's own receiver checks with the source's signed URL instead."""
    signed = called_url(url, host)
    if source.signed_url:
        listening = saved_address(workspace.folders.data)
        ours = [*subscription_store.public_urls(workspace.log), *([listening.url] if listening else [])]
        if any(same_endpoint(each, url, or_below=True) for each in ours):
            signed = source.url_as_signed(signed)
    return SigningTarget(url, signing_context(workspace, source, signed))
