"""Test key pairs, which stand in for the private key that a vendor keeps to itself."""

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import Secret, Source
from hookscope.store.own_keys import test_key_ids
from hookscope.usecases.sources.secrets import add_secret, reveal_secret
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.key_kinds import public_key_scheme
from hookscope.vendors.signing.signature import random_secret, read_key


def make_test_key_pair(workspace: Workspace, source: Source) -> Secret:
    """Makes a key pair, and adds it to the source's secrets. Hookscope can then sign as its vendor does."""
    if (scheme := public_key_scheme(workspace.vendors.get(source.vendor))) is None:
        problem = _("The vendor of {source} does not sign with a key pair. Add its secret instead.")
        raise HookscopeError(problem.format(source=source.name))
    return add_secret(workspace, source, random_secret(scheme), label=_("Test key pair"))


def is_test_key(workspace: Workspace, secret: Secret) -> bool:
    return secret.id in test_key_ids(workspace.log)


def handler_key(workspace: Workspace, source: Source, secret: Secret) -> str:
    """Returns what a handler needs to verify with: a secret's value, or a test key pair's public half."""
    value, profile = reveal_secret(workspace, secret), workspace.vendors.get(source.vendor)
    for scheme in profile.schemes if profile and is_test_key(workspace, secret) else ():
        if scheme.uses_public_key and (pair := read_key(scheme, value)) and not isinstance(pair, bytes):
            return pair.public_text(scheme).strip()
    return value
